"""Mutation testing of the evaluator, the interpreters, the simulator and the rules: mutate.py COUNT [SEED]

It tries a seeded random sample of all mutants, each in a copy of the source, and prints those that no test kills.
`mutate.py transitive` tries the one that matters most: crediting a gate with every job above it.
"""

import ast
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LEAST = 0.90
# For each layer, the tests that are likeliest to kill its mutants, which run first.
LAYERS = {
    "expressions": ["expressions", "condition_rules", "gate_rules"],
    "shell": ["interpreters", "step_rules", "gate_rules"],
    "simulate": ["gate_rules", "step_rules", "corpus", "condition_rules", "merging_rules"],
    "rules": ["corpus", "condition_rules", "step_rules", "gate_rules", "merging_rules"],
}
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
TRANSITIVE = (
    "simulate/run.py",
    "job.needs if needs is None else needs",
    "sorted(self.workflow.graph.ancestors([job.key]))",
)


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
            return ast.Call(ast.Name("all" if node.func.id == "any" else "any"), node.args, [])
    return None


def mutants():
    for path in sorted(path for layer in LAYERS for path in (ROOT / "src/deadgate" / layer).rglob("*.py")):
        source = path.read_text()
        lines = source.encode().splitlines(keepends=True)
        functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
        nodes = dict.fromkeys(
            node for function in functions for statement in function.body for node in ast.walk(statement)
        )
        in_strings = {inner for node in nodes if isinstance(node, ast.JoinedStr) for inner in ast.walk(node)}
        for node in nodes:
            if node not in in_strings and (new := changed(node)):
                before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
                after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
                name = path.relative_to(ROOT / "src/deadgate").as_posix()
                yield (
                    name,
                    before + f"({ast.unparse(new)})".encode() + after,
                    f"{name}:{node.lineno}: {ast.unparse(node)[:90]} -> {ast.unparse(new)[:90]}",
                )


def survives(snapshot, name, mutated):
    first = [f"tests/test_{each}.py" for each in LAYERS[name.partition("/")[0]]]
    rest = sorted(
        {f"tests/{path.name}" for path in (snapshot / "tests").glob("test_*.py")}
        - {*first, "tests/test_github_api.py", "tests/test_project.py"}
    )
    with tempfile.TemporaryDirectory() as folder:
        for part in ("src", "grammar"):
            shutil.copytree(snapshot / part, Path(folder, part))
        Path(folder, "src/deadgate", name).write_bytes(mutated)
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-x",
            "-q",
            "-p",
            "no:cacheprovider",
            "--tb=no",
            f"--basetemp={folder}/tmp",
            *first,
            *rest,
        ]
        environment = os.environ | {
            "PYTHONPATH": f"{folder}/src",
            "DEADGATE_EXAMPLES": "30",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        process = subprocess.Popen(
            command,
            cwd=snapshot,
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            return process.wait(timeout=90) == 0
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return False


def main(count, seed="1"):
    everything = list(mutants())
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder)
        for part in ("src", "grammar", "tests", "scripts", "corpus"):
            shutil.copytree(ROOT / part, snapshot / part)
        shutil.copy(ROOT / "pyproject.toml", snapshot)
        name, old, new = TRANSITIVE
        source = (snapshot / "src/deadgate" / name).read_text()
        assert old in source
        assert survives(snapshot, name, source.encode()), "the tests fail with no mutation"
        if count == "transitive":
            alive = survives(snapshot, name, source.replace(old, new).encode())
            print("crediting coverage transitively", "survives" if alive else "turns a test red")
            return int(alive)
        sample = random.Random(int(seed)).sample(everything, min(int(count), len(everything)))
        killed = 0
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for mutant, alive in zip(
                sample, pool.map(lambda mutant: survives(snapshot, *mutant[:2]), sample), strict=True
            ):
                killed += not alive
                if alive:
                    print("survived:", mutant[2], flush=True)
    print(
        f"killed {killed} of a sample of {len(sample)} ({killed / len(sample):.1%}), out of {len(everything)} mutants"
    )
    return int(killed < LEAST * len(sample))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
