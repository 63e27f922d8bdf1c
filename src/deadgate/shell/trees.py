"""What the readers of tree-sitter's trees share."""

from collections.abc import Callable, Iterator
from functools import cache

from tree_sitter import Language, Node, Parser


@cache
def parser_for(grammar: Callable[[], object]) -> Parser:
    return Parser(Language(grammar()))


def descendants(node: Node) -> Iterator[Node]:
    """The node and the named nodes below it, as written."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children)
