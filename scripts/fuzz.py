"""Fuzz with atheris (pip install atheris): fuzz.py loader|expressions|interpreters SECONDS

A crash, an internal error, or an input that takes over 20 seconds stops the run and is saved as crash-* or timeout-*.
"""

import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["deadgate"]):
    from deadgate.catalog.catalog import built_in
    from deadgate.check.examine import examine
    from deadgate.check.loading import Options
    from deadgate.errors import ExpressionError, Undecided
    from deadgate.expressions.evaluator import Scope
    from deadgate.expressions.template import parse_condition
    from deadgate.expressions.unknowns import marker
    from deadgate.expressions.values import Unknown
    from deadgate.expressions.world import World
    from deadgate.shell import cmd, python  # noqa: F401  (imported here to be instrumented)
    from deadgate.shell.host import Call, Host, Site
    from deadgate.shell.invocation import from_shell_key
    from deadgate.shell.javascript import interpreter  # noqa: F401
    from deadgate.shell.outline import tools_in
    from deadgate.shell.powershell import interpreter as powershell  # noqa: F401
    from deadgate.shell.programs import run_script
    from deadgate.workflow.discovery import Target
    from deadgate.workflow.repository import Repository

ROOT = Path(__file__).resolve().parent.parent
SHELLS = ["bash", "dash {0}", "pwsh", "cmd", "python", "github-script {0}"]
CONTEXTS = {
    "matrix": {"list": [1.0, "b", {"k": "v"}]},
    "env": {"two": marker("two", ("a", "b"))},
    "vars": Unknown("vars"),
    "inputs": {"flag": Unknown("f", "boolean"), "count": Unknown("n", "number")},
}
EMPTY = Repository("no-such-folder")


def loader(data):
    report = examine(Target(EMPTY.root, {"ci.yml": True}, {"ci.yml": data}), Options()).report
    assert not any("internal error" in error.message for error in report.errors), report.errors


def expressions(data):
    scope = Scope(World(), CONTEXTS.get)
    with suppress(ExpressionError, Undecided):
        condition = parse_condition(data.decode(errors="replace"))
        list(scope.world.paths(lambda: condition.holds(scope)))


def interpreters(data):
    shell, script = from_shell_key(SHELLS[sum(data[:1]) % len(SHELLS)]), data[1:].decode(errors="replace")
    world = World()

    def play():
        call = Call(["script"], {"U": marker("U"), "A": "success", "NEEDS": '{"a": {"result": "success"}}'}.get, shell)
        return run_script(Host(world, built_in(), EMPTY), shell, script, call, Site("", 0, ""))

    list(tools_in(shell.language, script, built_in()))
    with suppress(Undecided):
        list(world.paths(play, budget=4))


def seeds(target):
    if target is loader:
        return [path.read_bytes() for path in (ROOT / "corpus/cases").rglob("*.yml")]
    import ast

    names = (
        ["test_expressions.py", "test_condition_rules.py"]
        if target is expressions
        else ["test_interpreters.py", "test_step_rules.py", "test_gate_rules.py"]
    )
    nodes = [node for name in names for node in ast.walk(ast.parse((ROOT / "tests" / name).read_text()))]
    texts = [
        node.value.encode()
        for node in nodes
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and re.search(r"\W", node.value)
    ]
    if target is expressions:
        return texts
    for path in (ROOT / "tests/scripts").glob("*.txt"):
        texts += [line.partition(b" ==> ")[0] for line in path.read_bytes().splitlines()]
    return [bytes([shell]) + text for text in texts for shell in range(len(SHELLS))]


def main(name, seconds, *options):
    target = {each.__name__: each for each in (loader, expressions, interpreters)}[name]
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds(target)):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup(
            [sys.argv[0], corpus, f"-max_total_time={seconds}", "-timeout=20", "-max_len=2000", *options], target
        )
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
