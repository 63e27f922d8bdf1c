"""Runs one script in our interpreter and in a real shell, with the same stub commands."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from deadgate.catalog.catalog import built_in
from deadgate.errors import Undecided
from deadgate.expressions.world import World
from deadgate.shell.host import Call, Host, Reply, Site
from deadgate.shell.invocation import from_shell_key
from deadgate.shell.programs import run_script
from deadgate.workflow.repository import Repository

STUBS = {"ok": (0, ""), "bad": (3, ""), "say": (0, "word\n"), "cry": (2, "tears\n")}


class StubHost(Host):
    def execute(self, call, tool):
        if call.argv[0] not in STUBS:
            raise Undecided(f"{call.argv[0]} is not a stub")
        return Reply(*STUBS[call.argv[0]])


def played(host, script, shell, env=None, captured=True):
    interpreter = from_shell_key(shell)
    call = Call(["script"], (env or {}).get, interpreter, captured=captured)
    return run_script(host, interpreter, script, call, Site("", 0, ""))


def endings(script, shell, env=None, root="no-such-folder"):
    """Each reply, with whether it rests on a guess; none where the interpreter gives up."""
    world = World()
    search = world.paths(lambda: played(StubHost(world, built_in(), Repository(str(root))), script, shell, env))
    try:
        return {(reply, world.guessed) for reply in search}
    except Undecided:
        return set()


def modelled(script, shell="bash -e {0}", env=None, root="no-such-folder"):
    """The status and output, or None where the interpreter does not claim to know."""
    replies = {reply for reply, _ in endings(script, shell, env, root)}
    return replies.pop() if len({reply.status for reply in replies}) == 1 else None


def cases_in(*patterns):
    """The cases in tests/scripts: see the README there."""
    folder = Path(__file__).with_name("scripts")
    for path in sorted(path for pattern in patterns for path in folder.glob(pattern)):
        for entry in re.findall(r"(?m)^[^#\s].*(?:\n  .*)*", path.read_text("utf-8")):
            script, _, expected = entry.replace("\n  ", "\n").partition(" ==> ")
            if script.startswith("shell: "):
                shell = script.removeprefix("shell: ")
            else:
                yield pytest.param(shell, script, expected, id=f"{path.stem}: {ascii(script)[1:-1][:60]}")


@cache
def installed(program):
    """The skip is reported with its reason, and fails the run in CI."""
    found = shutil.which(program)
    if program == "bash" and found and subprocess.run([found, "-c", "((BASH_VERSINFO < 5))"]).returncode == 0:
        found = None
    return found or pytest.skip(f"this test needs the real {program}, in a recent version")


def install_stubs(folder):
    for name, (status, output) in STUBS.items():
        stub = folder / name
        stub.write_text(f"#!/bin/sh\nprintf '{output}'\nexit {status}\n")
        stub.chmod(0o755)
    return folder


def real(script, shell, stubs, env=None):
    program, *options = shell.split()
    found = sys.executable if program == "python" else installed(program)
    if "jq " in script:
        installed("jq")
    (stubs / "script").write_text(script)
    command = [found, *(option.replace("{0}", "script") for option in options)]
    environment = {"PATH": f"{stubs}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C", **(env or {})}
    done = subprocess.run(
        command, cwd=stubs, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60
    )
    return Reply(done.returncode, done.stdout)
