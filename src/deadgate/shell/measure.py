"""Makes an embedded program pay for the size of the data it builds, so that none can exhaust memory."""

from typing import Any, TypeVar

from deadgate.shell.host import Host

T = TypeVar("T")
_ITEMS_PER_STEP = 32


def charge(host: Host, value: T, times: int = 1) -> T:
    """Shared parts count each time that they appear, as they would when printed; so a cycle runs out of fuel."""
    waiting: list[Any] = [value]
    size = 0
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            size += len(item) // 32
        elif isinstance(item, int):
            size += item.bit_length() // 64
        elif isinstance(item, list | tuple | set | frozenset | dict):
            size += len(item) * max(times, 1)
            waiting += item.values() if isinstance(item, dict) else item
        if size >= _ITEMS_PER_STEP:
            host.spend(size // _ITEMS_PER_STEP)
            size = 0
    return value
