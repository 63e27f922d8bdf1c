from deadgate.rules.rule import Rule
from deadgate.rules.swallowed import Loss, Swallowed, swallowed_rule
from deadgate.shell.host import Guard


def _describe(found: Swallowed) -> tuple[str, str, str]:
    reader = found.frame(Guard.PIPE).split()
    name = f"`{reader[0]}`" if reader else "its last command"
    advice = "put `set -o pipefail` before it, or give the step `shell: bash`"
    if found.language != "bash":
        advice = "write the output to a file instead of a pipe, or run it under bash with `set -o pipefail`"
    return (
        f"{found.subject} cannot fail the job: the pipe ends with the status of {name}",
        f"the pipeline has the status of {name}, since pipefail is off",
        advice,
    )


RULE = Rule(
    "masked-pipe",
    "A check's status is replaced by that of the end of a pipeline.",
    """A pipeline has the status of its last command unless `pipefail` is on. GitHub's default shell is `bash -e`,
    without it; only an explicit `shell: bash` turns it on. A job's `defaults.run` replaces the workflow's whole
    block, shell included.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pytest | tee test.log
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: pytest | tee test.log
            shell: bash
    """,
    swallowed_rule(Loss.PIPE, _describe),
)
