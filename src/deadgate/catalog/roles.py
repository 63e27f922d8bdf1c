"""What a command or action is for."""

from enum import StrEnum


class Role(StrEnum):
    VERDICT = "verdict"
    BUILD = "build"
    PUBLISH = "publish"
    WORK = "work"
    REQUEST = "request"
    SCRIPT = "script"  # the project's own, of unknown purpose
    UNKNOWN = "unknown"
    PROBE = "probe"
    FILTER = "filter"
    CHORE = "chore"
    POLL = "poll"
    POLL_ALL = "poll-all"
    NOTIFY = "notify"
    WORKTREE = "worktree"
    CHECKOUT = "checkout"
    UPLOAD = "upload"
    DOWNLOAD = "download"
    PATHS = "paths"
    REPORT = "report"
    GATE = "gate"
    # These two are found in scripts, not listed in the catalog.
    ASSERTION = "assertion"  # code whose purpose is to fail the step: `exit 1`, a bare test, `setFailed`
    OUTPUT = "output"  # code that only prints


VERIFYING = frozenset({Role.VERDICT, Role.BUILD})
# Nothing is known about when these fail.
OPAQUE = frozenset({Role.SCRIPT, Role.UNKNOWN, Role.WORK})
POLLING = frozenset({Role.POLL, Role.POLL_ALL})
