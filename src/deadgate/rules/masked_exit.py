from deadgate.rules.rule import Rule, brief
from deadgate.rules.swallowed import Loss, Swallowed, swallowed_rule
from deadgate.shell.host import Guard


def _describe(found: Swallowed) -> tuple[str, str, str]:
    how, advice = _how(found)
    return f"{found.subject} cannot fail the job: its exit status is lost", how, advice


def _how(found: Swallowed) -> tuple[str, str]:
    if found.language == "powershell":
        return (
            "PowerShell carries on, and only the last program's code counts",
            "follow it with `if ($LASTEXITCODE) { exit $LASTEXITCODE }`",
        )
    if found.language == "cmd":
        return "cmd carries on, and only the last error level counts", "end the line with `|| exit /b 1`"
    for frame in reversed(found.frames):
        if frame.guard in _BY_GUARD:
            how, advice = _BY_GUARD[frame.guard]
            return how.format(brief(frame.detail, 30) or "the command"), advice
    if not found.errexit:
        return (
            "errexit is off, so the script carries on and a later status replaces it",
            "turn on `set -e`, or exit with the saved status",
        )
    return "a later command replaces its status", "exit with the saved status"


_BY_GUARD = {
    Guard.OR: ("`{}` runs instead, and nothing after it fails", "end the fallback with `exit 1` in the same shell"),
    Guard.AND: ("errexit ignores a failure on the left of `&&`", "put it on a line of its own"),
    Guard.CONDITION: ("it is only a condition, and no branch fails", "exit 1 when it has failed"),
    Guard.NEGATION: ("errexit ignores a command under `!`, and nothing acts on it", "write `if ...; then exit 1; fi`"),
    Guard.ARGUMENT: (
        "the status of `{}` replaces that of the substitution",
        "assign the output to a variable first, on a line of its own",
    ),
    Guard.BACKGROUND: (
        "it runs in the background, and no `wait` returns its status",
        "`wait` for each process id on its own",
    ),
    Guard.FIND: ("`find -exec ... ;` does not pass the status on", "end `-exec` with `+`, or use xargs"),
}


RULE = Rule(
    "masked-exit",
    "The shell loses a check's status in some other accidental way.",
    """`errexit` is off under a custom shell such as `bash -l {0}`, in nested scripts, and in PowerShell and cmd, where
    only the last program counts. Where it is on, it ignores the left side of `&&`, conditions, `!`, background
    jobs, and substitutions that are arguments. A login shell after setup-miniconda has `errexit` on.""",
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: |
              npm test && echo passed
              echo done
    """,
    """
    on: pull_request
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: |
              npm test
              echo passed
    """,
    swallowed_rule(Loss.EXIT, _describe),
)
