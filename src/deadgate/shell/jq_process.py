"""Keeps libjq in a process of its own, since a filter can loop for ever and libjq cannot be interrupted."""

import atexit
import json
import os
import subprocess
import sys
from functools import lru_cache
from pathlib import Path
from typing import Any

from deadgate import limits
from deadgate.errors import Undecided

# By process id: a forked pool worker must not share its parent's pipes.
_workers: dict[int, subprocess.Popen[bytes]] = {}
_runaways: set[str] = set()


def _worker() -> subprocess.Popen[bytes]:
    if os.getpid() not in _workers:
        script = str(Path(__file__).with_name("jq_worker.py"))
        needed = {name: os.environ[name] for name in ("SYSTEMROOT", "LD_LIBRARY_PATH") if name in os.environ}
        _workers[os.getpid()] = subprocess.Popen(
            [
                sys.executable,
                "-I",
                "-S",
                script,
                str(limits.JQ_BYTES),
                str(limits.JQ_SECONDS),
                json.dumps([path for path in sys.path if path not in ("", os.getcwd())]),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**needed, "HOME": os.devnull},  # libjq would read ~/.jq
        )
    return _workers[os.getpid()]


@atexit.register
def _stop() -> None:
    if worker := _workers.pop(os.getpid(), None):
        worker.kill()
        worker.communicate()


@lru_cache(maxsize=64)
def run_filter(source: str, variables: str, text: str, slurp: bool) -> tuple[list[Any], list[str] | None]:
    """The filter's results, and the stage and message of the error that ended it, if any. `variables` is JSON."""
    if source not in _runaways:
        worker = _worker()
        assert worker.stdin
        assert worker.stdout
        try:
            worker.stdin.write(json.dumps([source, json.loads(variables), text, slurp]).encode() + b"\n")
            worker.stdin.flush()
            results, failure = json.loads(worker.stdout.readline(4 * limits.VALUE_LENGTH))
        except (OSError, ValueError, RecursionError):
            _runaways.add(source)
            _stop()
        else:
            return results, failure
    raise Undecided("a jq filter takes too long or too much memory")
