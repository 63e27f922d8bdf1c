"""Operands that have only one value, and the proof of that in words."""

from dataclasses import dataclass

from deadgate.expressions.syntax import (
    Constant,
    Expression,
    Index,
    Operation,
    references,
    unparse,
    walk,
)
from deadgate.expressions.unknowns import MARKER, readable
from deadgate.expressions.values import Lazy, Unknown, Value, to_string
from deadgate.rules.rule import brief, listed
from deadgate.simulate.conditions import Setting
from deadgate.simulate.events import CALLED, EVENT_NAMES
from deadgate.spelling import nearest
from deadgate.workflow.model import Action


@dataclass(slots=True)
class Fixed:
    """An operand with only one value."""

    node: Expression
    value: bool
    # It has that value whatever the triggers and the matrix are.
    inherent: bool
    proof: str
    advice: str


def _is_plainly_open(leaf: Expression) -> bool:
    """A comparison of free text with a string needs no search."""
    if not (isinstance(leaf, Operation) and leaf.name in ("==", "!=") and isinstance(leaf.operands[0], Index)):
        return False
    other, read = leaf.operands[1], next(references(leaf), ("",))
    if not (isinstance(other, Constant) and isinstance(other.value, str)) or "*" in read:
        return False
    is_step_flag = read[0] == "steps" and read[2:3] == ("outputs",) and other.value == "true"
    return (
        is_step_flag or read[0] in ("env", "vars") or read[1:] in (("repository",), ("repository_owner",), ("actor",))
    )


def fixed_operand(setting: Setting, leaf: Expression) -> Fixed | None:
    if isinstance(leaf, Index) and is_flag_as_text(setting, leaf):
        proof = f"`{unparse(leaf)}` is text, and 'false' is a non-empty string, so this is true for both values"
        return Fixed(leaf, True, True, proof, "compare it with `== 'true'`")
    value = None if _is_plainly_open(leaf) else setting.constant(leaf)
    if value is None:
        return None
    subject, literal = _sides(leaf)
    values = setting.values(subject)
    mismatched = isinstance(literal, str) and any(_is_mistaken_for(literal, each) for each in values)
    inherent = mismatched or (setting.constant(leaf, loose=True) == value and not _only_stale_choice(leaf))
    reason, advice = _reason(subject, literal, [_shown(each) for each in values], mismatched)
    proof = f"{reason}, so `{brief(unparse(leaf))}` is always {to_string(value)}"
    return Fixed(leaf, value, inherent, proof, advice)


def _is_mistaken_for(text: str, value: Value) -> bool:
    return (
        value.kind == "boolean" if isinstance(value, Unknown) else isinstance(value, bool) and to_string(value) == text
    )


def _sides(leaf: Expression) -> tuple[Expression, Value]:
    """What an operand looks at, and the literal that it holds that against."""
    sides = leaf.operands if isinstance(leaf, Operation) else (leaf,)
    subject = next((side for side in sides if not isinstance(side, Constant)), leaf)
    return subject, next((side.value for side in sides if isinstance(side, Constant)), None)


def _only_stale_choice(leaf: Expression) -> bool:
    """A comparison with an output or a choice that this workflow happens never to give."""
    reads = list(references(leaf))
    compares_text = any(
        isinstance(node, Constant) and isinstance(node.value, str) and node.value not in ("true", "false")
        for node in (leaf.operands if isinstance(leaf, Operation) else ())
    )
    from_outputs = any("outputs" in read for read in reads) and not any(
        isinstance(node, Constant) and isinstance(node.value, bool) for node in walk(leaf)
    )
    return bool(reads) and (
        from_outputs or isinstance(leaf, Index) or (compares_text and any(read[0] == "inputs" for read in reads))
    )


def is_flag_as_text(setting: Setting, leaf: Index) -> bool:
    read = next(references(leaf), ("",))
    if isinstance(setting.owner, Action) and read[0] == "inputs" and len(read) == 2:
        return read[1] in setting.owner.inputs and setting.owner.inputs[read[1]].text("default") == "false"
    return ("outputs" in read or "inputs" in read) and setting.is_boolean_text(leaf)


def _shown(value: Value) -> str:
    if isinstance(value, Unknown):
        return {"boolean": "a boolean", "number": "a number", "any": "unknown"}[value.kind]
    if isinstance(value, Lazy | dict | list):
        return "an array" if isinstance(value, list) else "an object"
    if isinstance(value, str):
        return "a string" if MARKER.fullmatch(value) else f"'{readable(value)}'"
    return to_string(value) or "null"


def _reason(subject: Expression, literal: Value, values: list[str], mismatched: bool) -> tuple[str, str]:
    """Why an operand has only one value, and what to do about it."""
    name, text = f"`{brief(unparse(subject))}`", to_string(literal)
    if isinstance(subject, Constant):
        return f"{unparse(subject)} is text on its own", "repeat the comparison for each value"
    if mismatched:
        return f"{name} is a boolean, which never equals a string", "test it directly, without the comparison"
    if isinstance(literal, bool):
        return (
            f"{name} is a string, which is compared with a boolean as a number",
            f"compare it with '{text}', in quotes",
        )
    if text == CALLED:
        return (
            f"a called workflow sees its caller's event, never '{CALLED}'",
            "test one of the workflow's inputs instead",
        )
    if list(references(subject)) == [("github", "event_name")] and text.lower() not in EVENT_NAMES:
        return f"no event is called '{text}'", "use the event's name" + nearest(text, EVENT_NAMES)
    reads_ending = any(read[-1] in ("result", "outcome", "conclusion") for read in references(subject))
    if reads_ending and text in ("failure", "cancelled", "skipped"):
        advice = "add `always() &&` or `!cancelled() &&` to the condition that is skipped first"
        return f"{name} can only be {listed(values, quote='', joiner='or')} here", advice
    advice = "compare it with a value that it can have, or remove the test"
    return f"{name} can only be {listed(values, quote='', most=6, joiner='or')}", advice
