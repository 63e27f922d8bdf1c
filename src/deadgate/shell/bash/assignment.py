"""`name=value`, in all its forms."""

import re
from typing import TYPE_CHECKING

from deadgate.errors import Undecided
from deadgate.shell.bash import expansion
from deadgate.shell.bash import syntax as sh
from deadgate.shell.bash.arithmetic import calculate
from deadgate.shell.bash.variables import Array

if TYPE_CHECKING:
    from deadgate.shell.bash.interpreter import Shell

_KEYED = re.compile(r"\[([^\]]*)\]=(.*)", re.DOTALL)


def assign(shell: "Shell", assignment: sh.Assignment) -> None:
    name, variables = assignment.name, shell.variables
    if assignment.append or assignment.items is not None or assignment.subscript is not None:
        shell.require_bash()
    if assignment.items is not None:
        _assign_list(shell, assignment, assignment.items)
        return
    value = expansion.text(shell, assignment.value)
    if assignment.subscript is not None:
        array = variables.array(name)
        key = expansion.key_of(shell, name, assignment.subscript)
        shell.host.spend(len(array.items) // 256)
        value = array.items.get(key, "") + value if assignment.append else value
        variables.values[name] = Array({**array.items, key: value}, array.associative)
        return
    old = (variables.get(name) or "") if assignment.append else ""
    variables.set(
        name,
        calculate(f"{old or 0}+({value or 0})", variables)
        if name in variables.integers
        else shell.host.sized(old + value),
    )
    if "allexport" in shell.options:
        variables.exported |= {name}


def _assign_list(shell: "Shell", assignment: sh.Assignment, words: tuple[sh.Word, ...]) -> None:
    old = shell.variables.array(assignment.name)
    items = dict(old.items) if assignment.append else {}
    shell.host.spend(len(items) // 256)
    for word in words:
        first = word if isinstance(word, str) else word[0]
        if isinstance(first, sh.Text) and not first.quoted and first.text.startswith("["):
            keyed = _KEYED.fullmatch(expansion.text(shell, word))
            if not keyed:
                raise Undecided("the script builds an array in a way that is not modelled")
            items[keyed[1]] = keyed[2]
        else:
            for item in expansion.fields(shell, (word,)):
                last = next(reversed(items), "-1")
                items[str(int(last) + 1 if last.lstrip("-").isdecimal() else len(items))] = item
    shell.variables.values[assignment.name] = Array(items, old.associative)
