from deadgate.findings import Place
from deadgate.rules.leaks import Cause, Leak, leak_rule
from deadgate.rules.rule import Rule, listed


def _describe(leak: Leak) -> tuple[str, Place, str, str]:
    gate, job = leak.gate, leak.jobs[0]
    message = f"`{gate.id}` passes when {leak.names} fails"
    if job.key in gate.needs:
        advice = f"make `{gate.id}` fail unless `needs.{job.id}.result` is 'success'"
        return message, gate.place_of_need(job.key), "only the skips that follow its failure are looked at", advice
    label = f"`{job.id}` is not listed, so its result is not in `needs.*`"
    return (
        message,
        gate.place_of_key("needs"),
        label,
        f"add {listed([each.id for each in leak.jobs])} to the needs of `{gate.id}`",
    )


RULE = Rule(
    "gate-hidden-failure",
    "A job further up fails, and the gate sees only skips or successes.",
    """`needs` holds direct dependencies only. When a job above them fails, they are skipped, and a gate that accepts
    skips passes. The usual victim is the job that detects changed paths.""",
    """
    on: pull_request
    jobs:
      build:
        runs-on: ubuntu-latest
        steps:
          - run: make build
      test:
        needs: [build]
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
    """
    on: pull_request
    jobs:
      build:
        runs-on: ubuntu-latest
        steps:
          - run: make build
      test:
        needs: [build]
        runs-on: ubuntu-latest
        steps:
          - run: make test
      gate:
        needs: [build, test]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')
            run: exit 1
    """,
    leak_rule(Cause.HIDDEN, _describe),
)
