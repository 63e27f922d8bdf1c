"""Runs one script in our interpreter and in a real shell, with the same stub commands."""

import os
import shutil
import subprocess
import sys
from functools import cache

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


def modelled(script, shell="bash -e {0}", env=None, root="no-such-folder"):
    """The status and output, or None where the interpreter does not claim to know."""
    world, interpreter = World(), from_shell_key(shell)

    def play():
        host = StubHost(world, built_in(), Repository(str(root)))
        call = Call(["script"], (env or {}).get, interpreter, captured=True)
        return run_script(host, interpreter, script, call, Site("", 0, ""))

    try:
        replies = set(world.paths(play))
    except Undecided:
        return None
    return replies.pop() if len({reply.status for reply in replies}) == 1 else None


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
    found = sys.executable if program == "python3" else installed(program)
    if "jq " in script:
        installed("jq")
    (stubs / "script").write_text(script)
    command = [found, *(option.replace("{0}", "script") for option in options)]
    environment = {"PATH": f"{stubs}{os.pathsep}{os.environ['PATH']}", "LC_ALL": "C", **(env or {})}
    done = subprocess.run(
        command, cwd=stubs, env=environment, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=60
    )
    return Reply(done.returncode, done.stdout)
