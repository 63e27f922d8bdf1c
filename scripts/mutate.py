"""Mutation testing of the evaluator, the interpreters, the simulator and the rules. Needs a system with fork.

mutate.py [TEXT...]   tries every mutant, or those whose name holds one of the texts, and prints the survivors
mutate.py survivors   tries only those that no test has killed yet; texts may follow
mutate.py transitive  tries the one that matters most: crediting a gate with every job above it

Each mutant meets only the tests that reach its line. The test that killed it is kept in .mutation.json, and goes first
the next time. The run fails if too few are killed, or if corpus/survivors.txt has no verdict on a survivor.
"""

import ast
import gc
import importlib
import json
import multiprocessing
import multiprocessing.connection
import os
import pkgutil
import resource
import signal
import sys
import time
from collections import defaultdict
from pathlib import Path

import coverage
import pytest
from _pytest.runner import runtestprotocol
from mutants import LAYERS, PACKAGE, Mutant, every_mutant, live_functions, tree_of

from deadgate.catalog.catalog import built_in

ROOT = Path(__file__).resolve().parent.parent
KILLERS = ROOT / ".mutation.json"
VERDICTS = ROOT / "corpus/survivors.txt"
LEAST = 0.90
MEMORY = 4 << 30
# These start servers and other programs, which a mutant in this process does not reach.
LEFT_OUT = ["tests/test_github_api.py", "tests/test_project.py"]


def transitive():
    for statement in ast.walk(tree_of("simulate/run.py")):
        for node in ast.walk(statement) if isinstance(statement, ast.Assign | ast.Return) else ():
            if ast.unparse(node) == "job.needs if needs is None else needs":
                new = ast.parse("sorted(self.workflow.graph.ancestors([job.key]))", mode="eval").body
                return Mutant("simulate/run.py", "transitive", statement, node, new)
    raise LookupError("the line that builds `needs` has changed")


def start(work, *arguments):
    """Runs the work in a copy of this process, and returns the end of a pipe that it sends its answers to."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    multiprocessing.get_context("fork").Process(target=work, args=(theirs.send, *arguments)).start()
    theirs.close()
    return ours


def passes(test, following):
    return not any(report.failed for report in runtestprotocol(test, log=False, nextitem=following))


def trace(send, tests):
    caches = [
        each
        for each in gc.get_objects()
        if type(each) is type(built_in) and each.__module__.startswith(tuple(f"deadgate.{name}" for name in LAYERS))
    ]
    tracer = coverage.Coverage(data_file=None, include=[f"{PACKAGE / layer}/*" for layer in LAYERS])
    seconds = {}
    with tracer.collect():
        for test, following in zip(tests, [*tests[1:], None], strict=True):
            for cache in caches:
                cache.cache_clear()
            tracer.switch_context(test.nodeid)
            began = time.perf_counter()
            assert passes(test, following), f"{test.nodeid} fails with no mutation"
            seconds[test.nodeid] = time.perf_counter() - began
    data = tracer.get_data()
    send((seconds, {file: data.contexts_by_lineno(file) for file in data.measured_files()}))


def attempt(send, mutant, tests, seconds):
    """Sends the name of each test before it runs, so that a crash or a hang has a killer too; then None."""
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    mutant.apply()
    for test, following in zip(tests, [*tests[1:], None], strict=False):
        send(test.nodeid)
        signal.setitimer(signal.ITIMER_PROF, 2 + 5 * seconds[test.nodeid])
        signal.alarm(120)
        if not passes(test, following):
            return
    send(None)


class Trial:
    """A pytest plugin that takes over once the tests are collected."""

    def __init__(self, mutants, killers):
        self.mutants = mutants
        self.killers = killers
        self.killers_nearby = defaultdict(set)

    def pytest_runtestloop(self, session):
        self.tests = {test.nodeid: test for test in session.items}
        live_functions()
        gc.freeze()
        self.seconds, self.reached = start(trace, session.items).recv()
        waiting, running = self.mutants[::-1], {}
        while waiting or running:
            while waiting and len(running) < os.cpu_count():
                mutant = waiting.pop()
                running[start(attempt, mutant, self.tests_for(mutant), self.seconds)] = mutant
            for pipe in multiprocessing.connection.wait(running):
                mutant = running[pipe]
                try:
                    self.killers[mutant.name] = pipe.recv()
                except EOFError:
                    self.finished(running.pop(pipe))
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Spares each failure the time that a traceback takes to format."""
        outcome = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)

    def tests_for(self, mutant):
        by_line = self.reached.get(str(PACKAGE / mutant.file), {})
        own, wider = (
            {name for line in range(node.lineno, node.end_lineno + 1) for name in by_line.get(line, ()) if name}
            for node in (mutant.old, mutant.statement)
        )
        last, nearby = self.killers.get(mutant.name), self.killers_nearby[mutant.file]
        names = sorted(own or wider, key=lambda name: (name != last, name not in nearby, self.seconds[name]))
        return [self.tests[name] for name in names]

    def finished(self, mutant):
        if killer := self.killers[mutant.name]:
            self.killers_nearby[mutant.file].add(killer)
        else:
            print(f"survived, line {mutant.old.lineno}: {mutant.name}", flush=True)


def chosen(texts, killers):
    if texts == ("transitive",):
        return [transitive()]
    if texts[:1] == ("survivors",):
        return [each for each in chosen(texts[1:], killers) if not killers.get(each.name)]
    return [each for each in every_mutant() if not texts or any(text in each.name for text in texts)]


def main(*texts):
    for module in pkgutil.walk_packages([str(PACKAGE)], "deadgate."):
        if module.name != "deadgate.__main__":
            importlib.import_module(module.name)
    built_in()
    killers = json.loads(KILLERS.read_text()) if KILLERS.exists() else {}
    trial = Trial(chosen(texts, killers), killers)
    os.chdir(ROOT)
    os.environ |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "DEADGATE_MUTATING": "1"}
    options = ["-s", "--assert=plain", "-o", "tmp_path_retention_policy=none", "-p", "no:cacheprovider"]
    if status := pytest.main([*options, *(f"--ignore={path}" for path in LEFT_OUT), "tests"], plugins=[trial]):
        return status
    KILLERS.write_text(json.dumps(trial.killers, indent=0))
    survivors = [each.name for each in trial.mutants if not trial.killers[each.name]]
    judged = set(VERDICTS.read_text("utf-8").splitlines())
    unjudged = [name for name in survivors if name.rpartition(" -> ")[0] not in judged]
    for name in unjudged:
        print(f"no verdict: {name}")
    killed = len(trial.mutants) - len(survivors)
    print(f"killed {killed} of {len(trial.mutants)} ({killed / len(trial.mutants):.1%})")
    too_few = not texts and killed < LEAST * len(trial.mutants)
    return int(too_few or bool(unjudged))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
