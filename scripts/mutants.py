"""Lists the small changes that mutate.py tries, and makes one of them in the running program."""

import ast
import gc
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType

import deadgate

PACKAGE = Path(deadgate.__file__).parent
LAYERS = ["expressions", "shell", "simulate", "rules"]
OPPOSITES = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
}


@dataclass
class Mutant:
    file: str
    function: str
    statement: ast.stmt
    old: ast.expr
    new: ast.expr
    # Tells apart equal changes in one function, with no line number to go stale.
    ordinal: int = 0

    @property
    def name(self):
        return f"{self.file} {self.function} #{self.ordinal}: {ast.unparse(self.old)} -> {ast.unparse(self.new)}"

    def apply(self):
        """Swaps the code of the live functions, which spares each mutant an import of the whole program."""
        swap = ast.NodeTransformer()
        swap.visit = lambda node: ast.copy_location(self.new, node) if node is self.old else swap.generic_visit(node)
        swap.generic_visit(self.statement)
        ast.fix_missing_locations(self.statement)
        path = str(PACKAGE / self.file)
        for code in inner_code(compile(tree_of(self.file), path, "exec")):
            if code.co_name != "<lambda>":
                for function in live_functions().get((path, code.co_qualname, code.co_firstlineno), ()):
                    function.__code__ = code


def changed(node):
    """The node with one small change, if it is of a kind that is mutated."""
    match node:
        case ast.Compare(ops=[op]) if type(op) in OPPOSITES:
            return ast.Compare(node.left, [OPPOSITES[type(op)]()], node.comparators)
        case ast.BoolOp():
            return ast.BoolOp(OPPOSITES[type(node.op)](), node.values)
        case ast.BinOp(op=ast.Add() | ast.Sub()):
            return ast.BinOp(node.left, OPPOSITES[type(node.op)](), node.right)
        case ast.UnaryOp(op=ast.Not()):
            return node.operand
        case ast.Constant(value=bool() | int()):
            return ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
        case ast.IfExp():
            return ast.IfExp(node.test, node.orelse, node.body)
        case ast.Call(func=ast.Name(id="any" | "all")):
            return ast.Call(ast.Name("all" if node.func.id == "any" else "any", ast.Load()), node.args, [])
    return None


def every_mutant():
    seen = Counter()
    for path in sorted(path for layer in LAYERS for path in (PACKAGE / layer).rglob("*.py")):
        file = path.relative_to(PACKAGE).as_posix()
        for mutant in within(file, tree_of(file), "", None):
            name = mutant.name
            mutant.ordinal = seen[name]
            seen[name] += 1
            yield mutant


def within(file, node, function, statement):
    if isinstance(node, ast.FunctionDef):
        for each in node.body:
            yield from within(file, each, function or node.name, each)
    elif not isinstance(node, ast.JoinedStr):
        if function and (new := changed(node)):
            yield Mutant(file, function, statement, node, new)
        for child in ast.iter_child_nodes(node):
            yield from within(file, child, function, child if isinstance(child, ast.stmt) else statement)


@cache
def tree_of(file):
    return ast.parse((PACKAGE / file).read_text())


def inner_code(code):
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from inner_code(constant)


@cache
def live_functions():
    found = {}
    for each in gc.get_objects():
        if type(each) is FunctionType:
            code = each.__code__
            found.setdefault((code.co_filename, code.co_qualname, code.co_firstlineno), []).append(each)
    return found
