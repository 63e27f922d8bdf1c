"""Lists the commands that a script could run, without running it."""

from collections.abc import Iterator

from deadgate.expressions.unknowns import opaque
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.parser import parse
from deadgate.shell.invocation import embedded_language, language_of

_UNKNOWN = opaque("expansion")
# A command, and whether a failure of it is let stand rather than merely branched on.
Listed = tuple[list[str], bool]


def outline(script: str) -> list[Listed]:
    functions: set[str] = set()
    listed = list(_walk(parse(script), True, functions))
    return [(argv, decisive) for argv, decisive in listed if argv[0] not in functions]


def _walk(statement: sh.Statement, decisive: bool, functions: set[str]) -> Iterator[Listed]:
    words: list[sh.Word] = []
    inner: list[tuple[sh.Statement, bool]] = []
    if isinstance(statement, sh.Command):
        words = [*statement.words, *(each.value for each in statement.assignments)]
        words += [item for each in statement.assignments for item in each.items or ()]
        words += [each.target for each in statement.redirects]
        if statement.words:
            argv = [_static(word) for word in statement.words]
            documents = [_static(each.target) for each in statement.redirects if each.operator.startswith("<<")]
            flag = embedded_language(argv[0])[1] or ("-c" if language_of(argv[0]) else "")
            is_program = flag and argv[1:] in ([], ["-"]) and documents
            yield [argv[0], flag, *documents] if is_program else argv, decisive
    elif isinstance(statement, sh.Test | sh.Calculation):
        words = list(statement.words) if isinstance(statement, sh.Test) else []
        yield ["test"], decisive
    elif isinstance(statement, sh.Block | sh.Pipeline):
        inner = [(each, decisive) for each in statement.parts]
    elif isinstance(statement, sh.AndOr):
        inner = [(each, decisive and each is statement.parts[-1]) for each in statement.parts]
    elif isinstance(statement, sh.If):
        inner = [pair for condition, body in statement.branches for pair in ((condition, False), (body, decisive))]
        inner += [(statement.otherwise, decisive)] if statement.otherwise else []
    elif isinstance(statement, sh.Case):
        words, inner = [statement.subject], [(body, decisive) for _, body, _ in statement.arms]
    else:
        inner = [(statement.body, decisive)]
        if isinstance(statement, sh.While):
            inner.append((statement.condition, False))
        elif isinstance(statement, sh.For):
            words = list(statement.words)
        elif isinstance(statement, sh.Redirected):
            words = [each.target for each in statement.redirects]
        elif isinstance(statement, sh.Function):
            functions.add(statement.name)
    pieces = [piece for word in words if not isinstance(word, str) for piece in word]
    inner += [(piece.body, False) for piece in pieces if isinstance(piece, sh.Substitution)]
    for each, stands in inner:
        yield from _walk(each, stands, functions)


def _static(word: sh.Word) -> str:
    if isinstance(word, str):
        return word
    return "".join([piece.text if isinstance(piece, sh.Text) else _UNKNOWN for piece in word])
