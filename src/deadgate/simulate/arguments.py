"""What the arguments of a check say: what it looks at, and which files it writes."""

import itertools
import re

from deadgate.catalog.catalog import Argv

_OUTPUT_FLAG = re.compile(r"(?i)-+(o|.*(out|report|result|junit|log|json|xml).*)")
_PRESENTATION = re.compile(
    r"(?i)-(v+|q+|[xfo])|--lf|--cov.*|json|sarif|checkstyle|-+.*(out|report|junit|log|json|xml|format|colou?r|verbose|quiet|failed|failures|retr|rerun).*"
)
FILE_NAME = re.compile(r"[\w./-]*\w\.[a-z]{2,5}")


def has_same_targets(first: Argv, second: Argv) -> bool:
    one, other = ({word for word in argv[1:] if not word.startswith("-")} for argv in (first, second))
    return one <= other or other <= one or "." in other


def selection(argv: Argv) -> list[str]:
    """The arguments that choose what is checked, rather than how it is reported or retried."""
    pairs = itertools.pairwise(argv)
    return [
        word
        for before, word in pairs
        if not _PRESENTATION.fullmatch(word)
        and (word[:1] == "-" or "=" in before or not _OUTPUT_FLAG.fullmatch(before))
    ]


def files_written(argv: Argv) -> set[str]:
    values = [value for flag, value in itertools.pairwise(argv) if _OUTPUT_FLAG.fullmatch(flag)]
    values += [word.partition("=")[2] for word in argv if word.startswith("-")]
    return set(filter(FILE_NAME.fullmatch, values))
