from deadgate.rules.constants import defect_rule
from deadgate.rules.defects import Flaw
from deadgate.rules.rule import Rule

RULE = Rule(
    "constant-condition",
    "An `if` has the same value whatever happens, against its evident intent.",
    """Text outside `${{ }}` turns a condition into a string, which is true. Outputs are strings, so `'false'` is true
    too. A boolean never equals `'true'`, and a string never equals `true`. A plain `if: false` is not reported.""",
    """
    on: pull_request
    jobs:
      test:
        if: ${{ github.base_ref }} == 'main'
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    """
    on: pull_request
    jobs:
      test:
        if: github.base_ref == 'main'
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    defect_rule(Flaw.CONSTANT),
)
