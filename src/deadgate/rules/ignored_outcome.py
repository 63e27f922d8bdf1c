from deadgate.rules.rule import Rule, brief
from deadgate.rules.swallowed import Loss, Swallowed, swallowed_rule


def _describe(found: Swallowed) -> tuple[str, str, str]:
    reader = found.escape.faulty.readers[0]
    step = found.escape.faulty.tolerated_by or found.escape.target.trail[-1]
    advice = f"add a last step that fails when `steps.{step.node.text('id')}.outcome == 'failure'`"
    if any(read[-1] == "conclusion" for read in reader.references):
        advice = "read `outcome`: after `continue-on-error`, `conclusion` is always 'success'"
    return (
        f"the failure of {found.subject} is put off and never raised",
        f"the step `{brief(reader.title)}` looks at it, but does not fail",
        advice,
    )


RULE = Rule(
    "ignored-outcome",
    "A tolerated step's failure is meant to be raised later, and never is.",
    """After `continue-on-error`, a step's `conclusion` is `success`; only `outcome` keeps the failure. An output that
    the failed step never got to write is empty, and empty equals `0`.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - id: unit
            run: pytest
            continue-on-error: true
          - if: steps.unit.conclusion == 'failure'
            run: exit 1
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - id: unit
            run: pytest
            continue-on-error: true
          - if: steps.unit.outcome == 'failure'
            run: exit 1
    """,
    swallowed_rule(Loss.OUTCOME, _describe),
)
