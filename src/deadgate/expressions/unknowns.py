"""Unknown text, carried inside ordinary strings.

A *marker* spells an unknown's name in private-use characters. It survives concatenation, JSON and the shell's
parser, so `refs/pull/<number>/merge` is one `str` whichever layer holds it.
"""

import re
import zlib
from functools import lru_cache

_SHIFT = 0xF0000
_END = "\U000ffffd"
_HIDE = {code: _SHIFT + code for code in range(128)}
_SHOW = {hidden: code for code, hidden in _HIDE.items()}
_ESCAPED = r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})"
_FIELD = "\x1f"
_NUMERIC = "#"
_OPAQUE = "~"
_FAULTY = "\x1e"
MARKER = re.compile(f"[\U000f0000-\U000f007f]*{_END}")


def _encode(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode().translate(_HIDE)


_OPAQUE_SIGN = _encode(_OPAQUE)
_FAULTY_SIGN = _encode(_FAULTY)


@lru_cache(maxsize=8192)
def marker(name: str, options: tuple[str, ...] = ()) -> str:
    """An unknown string; one of `options`, if any are given."""
    return _encode(_FIELD.join((name, *options))) + _END


def numeric(name: str) -> str:
    return marker(_NUMERIC + name)


def opaque(*sources: str) -> str:
    """The result of work that is not modelled. The same sources give the same unknown."""
    joined = "\0".join(sources)
    digest = zlib.crc32(joined.encode(errors="replace"))
    return _encode(f"{_OPAQUE}{digest:x}{_FAULTY if _FAULTY_SIGN in joined else ''}") + _END


FAULT_OUTPUT = marker(_OPAQUE + _FAULTY)


def is_known(text: str) -> bool:
    return _END not in text


def is_opaque(text: str) -> bool:
    return _OPAQUE_SIGN in text


def carries_fault(text: str) -> bool:
    """Whether the text derives from what a planted fault printed."""
    return _FAULTY_SIGN in text


@lru_cache(maxsize=8192)
def _fields(mark: str) -> list[str]:
    return re.sub(_ESCAPED, lambda found: chr(int(found[0][2:], 16) % 0x110000), mark[:-1].translate(_SHOW)).split(
        _FIELD
    )


def options_of(mark: str) -> tuple[str, ...]:
    return tuple(_fields(mark)[1:])


def is_numeric(mark: str) -> bool:
    return _fields(mark)[0].startswith(_NUMERIC)


def name_of(mark: str) -> str:
    return "..." if is_opaque(mark) else _fields(mark)[0].removeprefix(_NUMERIC)


def readable(text: str) -> str:
    return text if is_known(text) else MARKER.sub(lambda found: f"<{name_of(found[0])}>", text)
