"""Parses PowerShell with tree-sitter, and answers what needs no evaluation."""

import re
from functools import lru_cache

import tree_sitter_powershell
from tree_sitter import Node

from deadgate.errors import UNPARSED, Undecided
from deadgate.expressions.unknowns import opaque
from deadgate.shell.trees import descendants, parser_for

# The grammar stumbles over the arguments of native programs and over anything but ASCII, so it is shown a plain
# word in their place. Text is always read from the script as written.
_COMMAND = re.compile(
    rb"""(?mx) ((?:^|&&|\|\||[;{|])[ \t]*+(?:&[ \t]++)?) ([\w./\\\x80-\xff][^\s(){};|&"'`=]*+) (?![ \t]*+[=(])
    (?: "(?:`.|[^"`])*" | '[^']*+' | \$\{[^}\n]*+\} | \((?:[^()\n]|\([^()\n]*+\))*\) | `\r?\n | \d>&\d
      | [^\n|;&{}()"'`\#] )*"""
)
_KEYWORDS = re.compile(
    rb"(?i)\d+|if|else|elseif|for|foreach|while|do|until|switch|try|catch|finally|trap|function|param|return|exit|throw"
    rb"|break|continue|default|class|enum|using|begin|process|end"
)
_AWKWARD = re.compile(rb"(?<=[ \t])--[^\s\"'$;|()]*|[\x80-\xff]")
_ARGUMENT = re.compile(r"""(?:"(?:`.|[^"`])*"|'[^']*'|\$?\([^()]*\)|`[^\r\n]|[^\s`])+""", re.DOTALL)
_CMDLET = re.compile(
    r"(?i)(?:add|assert|clear|compare|compress|convert\w*|copy|disable|enable|enter|expand|export|foreach|format|get|group"
    r"|import|install|invoke|join|measure|move|new|out|pop|push|register|remove|rename|resolve|restart|save|select|set"
    r"|sort|split|start|stop|tee|test|uninstall|update|wait|where|write)-[a-z]+"
)
_ALIASES = {
    "echo": "write-output",
    "cd": "set-location",
    "?": "where-object",
    "where": "where-object",
    "%": "foreach-object",
    "foreach": "foreach-object",
    "tee": "tee-object",
    "iex": "invoke-expression",
    **{
        name: name
        for name in ("ls", "dir", "cp", "copy", "mv", "move", "rm", "del", "rmdir", "mkdir", "md", "cat", "type")
    },
    **{
        name: name
        for name in ("pwd", "pushd", "popd", "sleep", "select", "sort", "gci", "gc", "ni", "iwr", "irm", "set")
    },
}
_LEAVES = frozenset({"command", "variable", "string_literal", "flow_control_statement", "statement_block"})


def _masked(command: re.Match[bytes]) -> bytes:
    if _KEYWORDS.fullmatch(command[2]) or cmdlet_name(command[2].decode(errors="replace")):
        return command[0]
    return command[1] + b"x" * (len(command[0]) - len(command[1]))


class Script:
    def __init__(self, text: str) -> None:
        self._source = text.encode(errors="replace") + b"\n"
        masked = _AWKWARD.sub(lambda found: b"x" * len(found[0]), _COMMAND.sub(_masked, self._source))
        self.root = parser_for(tree_sitter_powershell.language).parse(masked).root_node
        if self.root.has_error and any(line.strip()[:1] not in ("", "#") for line in text.splitlines()):
            raise Undecided(UNPARSED)

    def text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def line(self, node: Node) -> int:
        return self._source.count(b"\n", 0, node.start_byte)

    def words(self, command: Node) -> list[str]:
        """A command's name and arguments, as written."""
        words: list[str] = _ARGUMENT.findall(self.text(command))
        return words[1:] if len(words) > 1 and words[0] in ("&", ".") else words


parse = lru_cache(maxsize=256)(Script)


def core(node: Node) -> Node:
    """The grammar wraps a value in one node for each level of precedence."""
    while node.child_count == 1 and node.type not in _LEAVES:
        node = node.children[0]
    return node


def cmdlet_name(word: str) -> str | None:
    """The cmdlet that a word names, in lower case; None for a native program."""
    return _ALIASES.get(word.lower()) or (word.lower() if _CMDLET.fullmatch(word) else None)


def outline(text: str) -> list[tuple[list[str], bool]]:
    script = parse(text)
    listed = []
    for node in descendants(script.root):
        if node.type == "flow_control_statement":
            keyword, _, rest = script.text(node).lower().partition(" ")
            listed += (
                [["exit", rest.strip() or "0"]] if keyword == "exit" else [["false"]] if keyword == "throw" else []
            )
        elif node.type == "command" and (words := script.words(node)):
            words = [opaque("expansion") if "$" in word else word.strip("'\"") for word in words]
            cmdlet = cmdlet_name(words[0])
            listed.append(words if cmdlet is None else ["false"] if cmdlet == "write-error" else ["echo"])
    return [(argv, True) for argv in listed]
