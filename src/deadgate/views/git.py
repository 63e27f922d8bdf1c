"""The two questions that are put to git."""

import os
import subprocess

from deadgate.errors import InputError


def _git(root: str, *arguments: str) -> list[str]:
    # A checkout's own configuration could name a program for git to run.
    command = ["git", "-C", root, "-c", "core.fsmonitor=false", *arguments]
    try:
        done = subprocess.run(command, capture_output=True, check=False, stdin=subprocess.DEVNULL)
    except OSError as error:
        raise InputError(f"cannot run git: {error.strerror}") from None
    if done.returncode:
        raise InputError(
            f"git: {os.fsdecode(done.stderr).strip().splitlines()[0] if done.stderr.strip() else 'failed'}"
        )
    return [os.fsdecode(name) for name in done.stdout.split(b"\0") if name]


def changed_since(root: str, ref: str) -> list[str]:
    """What a pull request into `ref` would change, with uncommitted edits."""
    if ref.startswith("-"):
        raise InputError(f"--since takes a branch, tag or commit, not `{ref}`")
    return _git(
        root, "diff", "--name-only", "--no-renames", "--no-ext-diff", "--relative", "-z", "--merge-base", ref, "--"
    )


def tracked_files(root: str) -> list[str]:
    return _git(root, "ls-files", "-z") if os.path.lexists(os.path.join(root, ".git")) else []
