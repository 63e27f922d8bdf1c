from deadgate.findings import Place
from deadgate.rules.leaks import Cause, Leak, leak_rule
from deadgate.rules.rule import Rule


def _describe(leak: Leak) -> tuple[str, Place, str, str]:
    gate = leak.gate
    message = f"`{gate.id}` is skipped, and so passes, when {leak.names} fails"
    if gate.condition.status_functions - {"success"}:
        advice = "let the job run whatever happens, with `if: always()`, and test the results in a step"
        return message, gate.place_of_value("if"), "this is false after the failure", advice
    place = gate.place_of_value("if") if "if" in gate.node else gate.place_of_key("needs")
    advice = "add `if: always()` together with a step that fails unless every need succeeded"
    return message, place, "without `always()`, a failed need skips this job", advice


RULE = Rule(
    "gate-skipped",
    "A need fails, so the gate is skipped, which GitHub counts as passing.",
    """A job runs only if everything above it succeeded, unless its `if` calls a status function. A skipped job
    satisfies branch protection, so a gate without `always()` passes exactly when something failed. Adding
    `always()` alone makes it worse: the gate must also test the results.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      gate:
        needs: [test]
        runs-on: ubuntu-latest
        steps:
          - run: echo "Ready to merge"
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
          - run: test "${{ needs.test.result }}" = success
    """,
    leak_rule(Cause.SKIPPED, _describe),
)
