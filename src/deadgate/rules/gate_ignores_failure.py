from deadgate.findings import Place
from deadgate.rules.leaks import Cause, Leak, leak_rule
from deadgate.rules.rule import Rule


def _describe(leak: Leak) -> tuple[str, Place, str, str]:
    gate, job = leak.gate, leak.jobs[0]
    return (
        f"`{gate.id}` passes when {leak.names} fails",
        gate.place_of_need(job.key),
        "waited for, but its failure does not fail the gate",
        f"make a step of `{gate.id}` fail when `needs.{job.id}.result` is 'failure' or 'cancelled'",
    )


RULE = Rule(
    "gate-ignores-failure",
    "A direct need fails, and the gate runs and succeeds.",
    """`needs` only makes a job wait. With `always()`, the gate fails only if one of its own steps does. Common causes
    are a need that no step tests, `failure()` or `job.status` in a step (they describe the gate's own steps),
    `jq` without `-e`, and a misspelt result.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      lint:
        runs-on: ubuntu-latest
        steps:
          - run: make lint
      gate:
        needs: [test, lint]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - run: test "${{ needs.test.result }}" = success
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      lint:
        runs-on: ubuntu-latest
        steps:
          - run: make lint
      gate:
        needs: [test, lint]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
            run: exit 1
    """,
    leak_rule(Cause.IGNORES_FAILURE, _describe),
)
