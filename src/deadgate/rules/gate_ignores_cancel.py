from deadgate.findings import Place
from deadgate.rules.leaks import Cause, Leak, leak_rule
from deadgate.rules.rule import Rule


def _describe(leak: Leak) -> tuple[str, Place, str, str]:
    gate = leak.gate
    advice = "reject 'cancelled' as well as 'failure', or accept only 'success' and 'skipped'"
    if leak.trial.endings[0].run.states[gate.key].result == "skipped":
        place, label = gate.place_of_value("if"), "this is false after a need is cancelled"
        advice = f"use `if: always()`, and in a step {advice}"
    else:
        place, label = gate.place_of_key("needs"), "a need that times out ends as 'cancelled', not 'failure'"
    return f"`{gate.id}` passes when {leak.names} is cancelled or times out", place, label, advice


RULE = Rule(
    "gate-ignores-cancel",
    "A need is cancelled or times out, and the gate passes.",
    """A job that reaches `timeout-minutes` ends as `cancelled`, not `failure`, and neither `failure()` nor
    `cancelled()` is true after it. A gate that looks only for `failure` lets a hanging test merge.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      gate:
        needs: [test]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: contains(needs.*.result, 'failure')
            run: exit 1
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      gate:
        needs: [test]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
            run: exit 1
    """,
    leak_rule(Cause.IGNORES_CANCEL, _describe),
)
