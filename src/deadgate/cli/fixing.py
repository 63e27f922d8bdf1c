"""`--fix` and `--diff`."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from deadgate.check.batch import spread
from deadgate.cli.common import Invocation, crash_report, echo, with_progress
from deadgate.cli.writing import write_atomically
from deadgate.findings import Problem
from deadgate.fix.diff import patch
from deadgate.fix.fixer import Change, plan_fixes
from deadgate.report.safe import counted, plain
from deadgate.settings.baseline import apply_baseline


def run_fixes(
    invocation: Invocation, accepted: list[dict[str, Any]], *, write: bool, pedantic: bool, quiet: bool
) -> str:
    """Write the proven fixes, or return them as a patch."""
    work = partial(
        plan_fixes, options=invocation.options, accepts=partial(apply_baseline, entries=accepted), pedantic=pedantic
    )
    plans = with_progress(
        spread(
            work, invocation.targets, processes=invocation.processes, on_crash=lambda target: ([], crash_report(target))
        ),
        quiet=quiet,
    )
    invocation.problems += [error for _, report in plans for error in report.errors]
    changes = [change for planned, _ in plans for change in planned]
    done = [change for change in changes if not write or _write(change, invocation)]
    if not quiet:
        fixes = counted(sum(len(change.fixed) for change in done), "finding")
        lines = [f"fixed: {plain(change.shown)}: {', '.join(change.fixed)}\n" for change in done if write]
        echo(
            "".join(lines) + f"{'Fixed' if write else 'Would fix'} {fixes} in {counted(len(done), 'file')}.\n", err=True
        )
    return "" if write else "".join(map(patch, changes))


def _write(change: Change, invocation: Invocation) -> bool:
    path = os.path.join(change.root, change.path)
    try:
        if Path(path).read_bytes() == change.before:
            write_atomically(path, change.after)
            return True
        cause = "it changed while it was being checked"
    except OSError as error:
        cause = str(error.strerror)
    invocation.problems.append(Problem(change.shown, 0, f"not fixed: {cause}"))
    return False
