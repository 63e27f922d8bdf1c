"""The text tools that gates are written with. Each gives the exact answer or raises UnmodelledUse."""

import re
from collections.abc import Callable, Sequence

from deadgate import limits
from deadgate.expressions.unknowns import is_known, is_opaque
from deadgate.patterns import find_all, search
from deadgate.shell.bash.matching import posix_to_regex
from deadgate.shell.bash.words import unescape
from deadgate.shell.host import Call, Host, Reply
from deadgate.shell.options import UnmodelledUse, parse_options

_GREP_LONG = {
    "quiet": "q",
    "silent": "q",
    "invert-match": "v",
    "extended-regexp": "E",
    "fixed-strings": "F",
    "ignore-case": "i",
    "count": "c",
    "line-regexp": "x",
    "word-regexp": "w",
    "only-matching": "o",
    "regexp": "e",
}
_CLASSES = {"[:space:]": " \t\n\r\v\f", "[:blank:]": " \t", "[:upper:]": "A-Z", "[:lower:]": "a-z"}


def _unless(condition: object) -> None:
    if condition:
        raise UnmodelledUse("a text tool is used in a way that is not modelled")


def is_readable(text: str) -> bool:
    """Known text, or the JSON of `needs`, where only the values of outputs are unknown."""
    return is_known(text) or (not is_opaque(text) and '"result"' in text)


def _raw_input(host: Host, call: Call, files: Sequence[str]) -> str:
    return host.sized("".join([call.stdin if name == "-" else host.read(name) for name in files or ["-"]]))


def read_input(host: Host, call: Call, files: Sequence[str]) -> str:
    text = host.world.resolve(_raw_input(host, call, files))
    _unless(not is_readable(text) or not is_known("".join(call.argv)))
    return text


def _lines(host: Host, call: Call, files: Sequence[str]) -> list[str]:
    text = read_input(host, call, files)
    host.spend(text.count("\n") // 16)
    return text.removesuffix("\n").split("\n") if text else []


def _printed(lines: Sequence[str], status: int = 0) -> Reply:
    return Reply(status, "".join([line + "\n" for line in lines]))


def _count(text: str) -> int:
    _unless(not re.fullmatch("[1-9][0-9]{0,8}", text))
    return int(text)


def _cat(host: Host, call: Call) -> Reply:
    return Reply(0, _raw_input(host, call, parse_options(call.argv[1:], "")[1]))


def _tee(host: Host, call: Call) -> Reply:
    flags, files = parse_options(call.argv[1:], "ai", {"append": "a"})
    for name in files:
        host.open(name, append="a" in flags).append(call.stdin)
    return Reply(0, call.stdin)


def _grep(host: Host, call: Call) -> Reply:
    flags, files = parse_options(call.argv[1:], "qvEFicxwonse:m:", _GREP_LONG)
    _unless(len(files) - ("e" not in flags) not in (0, 1))
    expressions = (flags["e"] if "e" in flags else files.pop(0)).split("\n")
    lines = _lines(host, call, files)
    extended = "E" in flags or call.argv[0] == "egrep"
    pattern = "|".join(
        re.escape(each) if "F" in flags else posix_to_regex(each, extended=extended) for each in expressions
    )
    pattern = rf"\A(?:{pattern})\Z" if "x" in flags else rf"(?<!\w)(?:{pattern})(?!\w)" if "w" in flags else pattern
    pattern = "(?i)" + pattern if "i" in flags else pattern
    answers = {line: search(pattern, line) is None for line in set(lines)}
    most = _count(flags["m"]) if "m" in flags else None
    chosen = [(number, line) for number, line in enumerate(lines, 1) if answers[line] == ("v" in flags)][:most]
    status = int(not chosen)
    if "q" in flags or "c" in flags:
        return _printed([] if "q" in flags else [str(len(chosen))], status)
    if "o" in flags:
        chosen = [
            (number, found[0]) for number, line in chosen for found in find_all(f"(?p){pattern}", line) if found[0]
        ]
    return _printed([f"{number}:{line}" if "n" in flags else line for number, line in chosen], status)


def _characters(spelt: str) -> str:
    for name, members in _CLASSES.items():
        spelt = spelt.replace(name, members)
    _unless("[:" in spelt or "*]" in spelt or not spelt.isascii())
    return re.sub(r"(.)-(.)", lambda span: "".join(map(chr, range(ord(span[1]), ord(span[2]) + 1))), unescape(spelt))


def _tr(host: Host, call: Call) -> Reply:
    flags, sets = parse_options(call.argv[1:], "d", {"delete": "d"})
    _unless(len(sets) != (1 if flags else 2) or not all(sets))
    text, old = read_input(host, call, ()), _characters(sets[0])
    if flags:
        return Reply(0, text.translate(dict.fromkeys(map(ord, old))))
    new = _characters(sets[1])
    _unless(not new)
    return Reply(0, text.translate(str.maketrans(old, new.ljust(len(old), new[-1])[: len(old)])))


def _wc(host: Host, call: Call) -> Reply:
    flags, files = parse_options(call.argv[1:], "lw", {"lines": "l", "words": "w"})
    _unless(len(flags) != 1 or files)
    text = read_input(host, call, ())
    return _printed([str(text.count("\n") if "l" in flags else len(text.split()))])


def _sort(host: Host, call: Call) -> Reply:
    flags, files = parse_options(call.argv[1:], "ur", {"unique": "u"})
    lines = _lines(host, call, files)
    return _printed(sorted(set(lines) if "u" in flags else lines, reverse="r" in flags))


def _uniq(host: Host, call: Call) -> Reply:
    lines = _lines(host, call, parse_options(call.argv[1:], "")[1])
    return _printed([line for position, line in enumerate(lines) if not position or line != lines[position - 1]])


def _head_or_tail(host: Host, call: Call) -> Reply:
    flags, files = parse_options([re.sub(r"^-(?=\d)", "-n", word) for word in call.argv[1:]], "n:")
    _unless(len(files) > 1)
    lines, count = re.findall(r".*\n|.+", read_input(host, call, files)), _count(flags.get("n", "10"))
    return Reply(0, "".join(lines[:count] if call.argv[0] == "head" else lines[-count:]))


def _cut(host: Host, call: Call) -> Reply:
    flags, files = parse_options(call.argv[1:], "d:f:")
    delimiter = flags.get("d", "\t")
    _unless(len(delimiter) != 1)
    field = _count(flags.get("f", ""))
    lines = _lines(host, call, files)
    return _printed(
        ["".join(line.split(delimiter)[field - 1 : field]) if delimiter in line else line for line in lines]
    )


def _paste(host: Host, call: Call) -> Reply:
    flags, files = parse_options(call.argv[1:], "sd:")
    delimiter = flags.get("d", "\t")
    _unless("s" not in flags or len(files) > 1 or len(delimiter) != 1)
    return _printed([delimiter.join(_lines(host, call, files))])


def _sed(host: Host, call: Call) -> Reply:
    flags, operands = parse_options(call.argv[1:], "Er")
    edit = re.fullmatch(r"s/((?:[^/\\]|\\.)+)/((?:[^/\\&]|\\n)*)/(g?)", operands[0]) if operands else None
    if not edit:
        raise UnmodelledUse("sed is used in a way that is not modelled")
    lines = _lines(host, call, operands[1:])
    pattern = "(?p)" + posix_to_regex(edit[1], extended=bool(flags))
    for position, line in enumerate(lines):
        for found in reversed(find_all(pattern, line)[: None if edit[3] else 1]):
            _unless(not found[0])
            lines[position] = line = host.sized(line[: found.start()] + unescape(edit[2]) + line[found.end() :])
    ends_line = read_input(host, call, operands[1:]).endswith("\n")
    return Reply(0, "\n".join(lines) + "\n" * ends_line)


def _seq(_: Host, call: Call) -> Reply:
    bounds = call.argv[1:]
    _unless(len(bounds) not in (1, 2) or not all(re.fullmatch("[0-9]{1,9}", bound) for bound in bounds))
    numbers = range(int(bounds[0]) if len(bounds) == 2 else 1, int(bounds[-1]) + 1)
    _unless(len(numbers) > limits.LOOP_TURNS)
    return _printed([str(number) for number in numbers])


def _printenv(_: Host, call: Call) -> Reply:
    _unless(len(call.argv) != 2)
    value = call.environ(call.argv[1])
    return Reply(1) if value is None else _printed([value])


UTILITIES: dict[str, Callable[[Host, Call], Reply]] = {
    "cat": _cat,
    "tee": _tee,
    "grep": _grep,
    "egrep": _grep,
    "tr": _tr,
    "wc": _wc,
    "sort": _sort,
    "uniq": _uniq,
    "head": _head_or_tail,
    "tail": _head_or_tail,
    "cut": _cut,
    "paste": _paste,
    "sed": _sed,
    "seq": _seq,
    "printenv": _printenv,
}
