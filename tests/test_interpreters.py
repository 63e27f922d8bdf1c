"""The interpreters, on the cases in tests/scripts."""

import pytest
from shells import cases_in, endings, modelled, played, real
from support import write

from deadgate.catalog.catalog import built_in
from deadgate.expressions.unknowns import marker, opaque, readable
from deadgate.expressions.world import World
from deadgate.shell.host import Host
from deadgate.shell.invocation import from_shell_key
from deadgate.shell.outline import tools_in
from deadgate.workflow.repository import Repository

KNOWN = {"N": "7"}
ENV = KNOWN | {"U": marker("U"), "V": marker("V"), "TWO": marker("TWO", ("a", "b")), "L": opaque("listing")}
FILES = {
    "plain.sh": "tool\n",
    "strict.sh": "#!/usr/bin/env -S bash -e\n\ntool $1\n",
    "bare.sh": "#!\ntool\n",
    "lib.sh": "f() {\n  tool\n}\n",
    "self.sh": "./self.sh\n",
    "broken.sh": "if then\n",
    "ruby.sh": "#!/usr/bin/ruby\ntool\n",
    "quits.py": "exit(4)\n",
    "gradlew": "tool\n",
    "sub/inner.sh": "tool\n",
    "package.json": {"scripts": {"test": "tool", "go": "tool a", "install": "tool", "odd": 1}},
}


@pytest.mark.parametrize(
    ("shell", "script", "expected"), list(cases_in("bash*", "dash*", "powershell*", "cmd*", "python*", "javascript*"))
)
def test_how_a_script_ends(stubs, shell, script, expected):
    if not expected:
        assert endings(script, shell, KNOWN) == {(real(script, shell, stubs, KNOWN), False)}
        return
    found = endings(script, shell, ENV)
    words = [*map(str, sorted({reply.status for reply, _ in found})), *["guessed"] * any(guess for _, guess in found)]
    assert (" ".join(words) or "undecided") == expected


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    return str(write(tmp_path_factory.mktemp("checkout"), FILES))


def described(call):
    places = [f"{site.origin}:{site.line}" for site in call.chain]
    words = [
        *call.argv,
        *(f"[{frame.guard.value} {frame.detail}".strip() + "]" for frame in call.frames),
        *["fatal"] * call.fatal,
        *["no-errexit"] * (not call.errexit),
        *["captured"] * call.captured,
        *[f"in {call.folder}"] * (call.folder != "."),
        *[f"given {call.stdin.strip()}"] * bool(call.stdin),
        *["at", *places] * (places != [":0"]),
    ]
    return readable(" ".join(words))


@pytest.mark.parametrize(("shell", "script", "expected"), list(cases_in("calls.txt")))
def test_what_the_host_is_told_of_each_program(checkout, shell, script, expected):
    calls = []

    class Recorder(Host):
        def execute(self, call, tool):
            calls.append(described(call))
            return super().execute(call, tool)

    played(Recorder(World(), built_in(), Repository(checkout)), script, shell, ENV, captured=False)
    assert ("; ".join(calls) or "nothing") == expected


@pytest.mark.parametrize(("shell", "script", "expected"), list(cases_in("roles.txt")))
def test_the_roles_of_a_scripts_commands(shell, script, expected):
    tools = tools_in(from_shell_key(shell).language, script, built_in())
    assert (" ".join(tool.role.name.lower() for tool in tools) or "nothing") == expected


@pytest.mark.parametrize("script", ["exit '0\x1d'", "[ '1\x1c' -eq 1 ]"])
def test_only_the_shells_own_spaces_may_surround_a_number(stubs, script):
    assert modelled(script, "bash {0}") == real(script, "bash {0}", stubs)


@pytest.mark.parametrize(
    "script", [f"[[ {'a' * 60}b =~ ^(a|aa)+$ ]]", "jq -n 'repeat(1) | empty'", "jq -n '[range(1e9)]'"]
)
def test_a_runaway_search_is_undecided(script, monkeypatch):
    monkeypatch.setattr("deadgate.limits.JQ_SECONDS", 0.5)
    assert modelled(script) is None


def test_jq_sees_only_the_steps_environment(monkeypatch):
    monkeypatch.setenv("SECRET", "mine")
    assert modelled("jq -nc '[env.SECRET, $ENV.A]'", env={"A": "1"}).output == '[null,"1"]\n'


def test_a_sourced_file_shares_the_shell_and_may_return(tmp_path):
    (tmp_path / "lib.sh").write_text("a=1; return 4; a=2")
    assert modelled(". ./lib.sh; echo $? $a", "bash {0}", root=tmp_path) == (0, "4 1\n")


def statuses(script, shell="bash {0}"):
    """With the host that steps have, and output that goes to the log."""
    world = World()
    search = world.paths(lambda: played(Host(world, built_in(), Repository("none")), script, shell, captured=False))
    return {reply.status for reply in search}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("echo null | jq .", {0}),
        ("echo null | jq -e .", {1}),
        ("echo { | jq . || exit 4", {4}),
        ("which a || exit $?", {0, 1}),
        ("if awk /a/ f; then exit 4; fi", {0, 4}),
        ("if mkdir a; then exit 4; fi", {4}),
        ("echo a > f; perl -pi -e s/a/b/ f; grep -q a f || exit 4", {0, 4}),
        ("echo a > f; ./other f; grep -q a f || exit 4", {0}),
    ],
)
def test_what_programs_that_are_not_modelled_may_answer(script, expected):
    assert statuses(script) == expected


def test_jq_is_not_started_only_to_print_to_the_log(monkeypatch):
    monkeypatch.delattr("deadgate.shell.jq_process.run_filter")
    assert statuses("echo {} | jq .") == {0}


def test_powershell_may_hold_nothing_but_comments():
    assert statuses("# one\n\n# two", "pwsh") == {0}
