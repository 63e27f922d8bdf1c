from deadgate.rules.constants import defect_rule
from deadgate.rules.defects import Flaw
from deadgate.rules.rule import Rule

RULE = Rule(
    "dead-operand",
    "Part of a condition can never decide it.",
    """The operand is evaluated, but has one value on every run that reaches it. It is a warning when that keeps a
    check from running as its author meant, and a note when it is only left over from an old trigger or matrix
    value.""",
    """
    on: [push, pull_request]
    jobs:
      plan:
        if: github.event_name == 'pull_request'
        runs-on: ubuntu-latest
        steps:
          - run: ./plan.sh
      test:
        needs: plan
        if: needs.plan.result == 'success' || needs.plan.result == 'skipped'
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    """
    on: [push, pull_request]
    jobs:
      plan:
        if: github.event_name == 'pull_request'
        runs-on: ubuntu-latest
        steps:
          - run: ./plan.sh
      test:
        needs: plan
        if: always() && (needs.plan.result == 'success' || needs.plan.result == 'skipped')
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    defect_rule(Flaw.DEAD),
)
