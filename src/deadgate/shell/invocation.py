"""How an interpreter is started: the value of `shell:`, a shebang, or `bash -ec ...` inside a script."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from deadgate.catalog.catalog import program_of

# "sh" is a shell that may be dash, ash or bash: its bashisms are taken to work, since their author saw them work.
POSIX = frozenset({"bash", "sh", "dash"})
_LANGUAGES = {
    **{name: name for name in (*POSIX, "cmd", "python", "github-script")},
    "ash": "sh",
    "pwsh": "powershell",
    "powershell": "powershell",
}
_EMBEDDED = {"python": ("python", "-c"), "node": ("github-script", "-e")}
SHORT_OPTIONS = {"e": "errexit", "u": "nounset", "f": "noglob", "a": "allexport", "E": "errtrace", "n": "noexec"}
_GITHUB_SHELLS = {
    "bash": "bash --noprofile --norc -e -o pipefail {0}",
    "sh": "sh -e {0}",
}


class Interpreter(NamedTuple):
    language: str  # "" for one that is not modelled
    options: frozenset[str]
    # For witnesses: the command line, and why it applies.
    description: str
    program: str = ""


def language_of(word: str) -> str:
    return _LANGUAGES.get(program_of(word), "")


def embedded_language(word: str) -> tuple[str, str]:
    """For a program that can be given its script on the command line: the language, and the flag for that."""
    return _EMBEDDED.get(program_of(word), ("", ""))


def split_options(words: Sequence[str]) -> tuple[dict[str, bool], Sequence[str]]:
    """The options that `set` or a shell's command line turns on and off, and the words after them."""
    changes = {}
    position = 0
    while position < len(words) and words[position].startswith(("-", "+")):
        word = words[position]
        position += 1
        if word in ("--", "-"):
            break
        if word.startswith("--"):
            changes[word[2:]] = True
            position += word in ("--rcfile", "--init-file")
            continue
        for letter in word[1:]:
            name = SHORT_OPTIONS.get(letter, letter)
            if letter in "oO" and position < len(words):
                name = words[position]
                position += 1
            changes[name] = word[0] == "-"
    return changes, words[position:]


def started_as(words: Sequence[str], description: str) -> Interpreter:
    language = language_of(words[0])
    changes = split_options(words[1:])[0] if language in POSIX else {}
    return Interpreter(
        language, frozenset(name for name, on in changes.items() if on), description, program_of(words[0])
    )


@lru_cache(maxsize=256)
def from_shell_key(value: str, why: str = "") -> Interpreter:
    """The interpreter for a step's `shell`. Wrappers in front of it, such as `arch -x86_64`, are passed over."""
    line = _GITHUB_SHELLS.get(value.strip().lower(), value.strip())
    words = [word.strip("'\"") for word in line.split()]
    start = max((position for position, word in enumerate(words) if language_of(word)), default=None)
    description = f"`{line}`{why}"
    if start is None or _runs_other_code_first(words[start:]):
        return Interpreter("", frozenset(), description)
    return started_as(words[start:], description)


def _runs_other_code_first(words: Sequence[str]) -> bool:
    """`bash wrap.sh {0}` and `bash -c "set -e; . {0}"` may run the script with any options."""
    if language_of(words[0]) in POSIX:
        return any("{0}" not in word for word in split_options(words[1:])[1][:1])
    return any(word.startswith("$") for word in words)
