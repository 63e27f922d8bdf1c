"""The check command: formats, options, ignores, baselines and configuration."""

import json
import os
import signal
import subprocess
import sys
import threading

import pytest
from support import CI, ROOT, composite, gate, job, run, run_json, step, verdict, workflow, write

from deadgate import __version__
from deadgate.rules.registry import RULES
from deadgate.settings.config import SCHEMA

LEAKY = """\
on: pull_request
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - run: make
  test:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - name: Tests
        run: |
          pytest | tee log
          mypy . || true
  gate:
    needs: [test]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - run: test ${{ needs.test.result }} = success -o ${{ needs.test.result }} = skipped
"""
SOUND = workflow(test=job("pytest"), gate=gate(["test"]))


def rules(*arguments):
    return [finding["rule"] for finding in run_json(*arguments)["findings"]]


def deadgate(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "deadgate", *arguments], capture_output=True, text=True, **options)


def test_text(repo):
    write(repo, {CI: LEAKY})
    done = run(".github/workflows", "--select", "gate-hidden-failure")
    assert done.exit_code == 1
    assert (
        done.stdout
        == """\
error[gate-hidden-failure]: `gate` passes when `build` fails
  --> .github/workflows/ci.yml:16:5
   |
16 |     needs: [test]
   |     ^^^^^ `build` is not listed, so its result is not in `needs.*`
   |
   = `build` fails -> `test` is skipped -> `gate` sees 'skipped', and succeeds
   = help: add `build` to the needs of `gate`
   = replay: deadgate simulate .github/workflows/ci.yml --fail build

Checked 1 file, 3 jobs and 1 gate (1 leaking).
Found 1 error.
"""
    )


def test_a_clean_run_says_what_it_checked(repo):
    write(repo, {CI: SOUND, ".github/workflows/b.yml": workflow(beta=job("pytest || true"))})
    done = run()
    assert (done.exit_code, run("--quiet").stdout, run("--pedantic").exit_code) == (0, "", 0)
    assert done.stdout.splitlines() == [
        "sound: `gate` in .github/workflows/ci.yml",
        "Checked 2 files, 3 jobs and 1 gate (1 sound).",
        "No findings; 1 note (shown by --pedantic).",
    ]
    assert rules("--pedantic") == ["silenced-check"]


def test_every_way_to_name_a_file_gives_its_findings(repo, monkeypatch):
    action = composite(step("${{ inputs.c }} | cat", shell="sh"), inputs={"c": {}})
    write(repo, {CI: LEAKY, ".github/actions/a/action.yml": action, ".github/dependabot.yml": "version: 2"})
    write(repo, {".github/workflows/b.yml": workflow(a=job(step(uses="./.github/actions/a", with_={"c": "pytest"})))})
    everything = rules()
    assert everything == ["masked-pipe", "masked-pipe", "silenced-check", "gate-hidden-failure"]
    assert rules(".github") == rules(".github/workflows") == rules(repo, CI) == rules("..") == everything
    assert rules(CI) == rules(CI.replace("/", "\\")) == everything[1:]
    assert rules(".github/actions/a/action.yml") == rules(".github/actions") == everything[:1]
    piped = json.loads(run("-", "--format", "json", input=LEAKY).stdout)["findings"]
    assert [(each["path"], each["rule"]) for each in piped] == [("<stdin>", rule) for rule in everything[1:]]
    monkeypatch.chdir(repo / ".github/actions")
    assert run_json("../workflows/ci.yml")["findings"][0]["path"] == "../workflows/ci.yml"


@pytest.mark.parametrize("output_format", ["text", "json", "sarif", "github"])
def test_the_exit_status_is_the_same_in_every_format(repo, output_format):
    statuses = []
    for content in (SOUND, LEAKY, "["):
        write(repo, {CI: content})
        statuses.append(run("--format", output_format, "--output", "out").exit_code)
    assert statuses == [0, 1, 2]


def test_fail_on_select_and_ignore(repo):
    write(repo, {CI: workflow(a=job("pytest | cat"))})
    assert [run("--fail-on", level).exit_code for level in ("error", "warning", "undecided")] == [0, 1, 1]
    write(repo, {CI: workflow(a=job("pytest | ./judge.py"))})
    assert [run("--fail-on", level).exit_code for level in ("error", "warning", "undecided")] == [0, 0, 1]
    write(repo, {CI: LEAKY})
    assert rules("--select", "masked-pipe,silenced-check", "--ignore", "masked-pipe") == ["silenced-check"]
    assert "did you mean `masked-pipe`" in run("--ignore", "masked-pip").stderr
    assert run("--select", "masked-pipe", "--ignore", "masked-pipe").exit_code == 2


def test_version_help_and_explain():
    assert run("--version").stdout == f"deadgate {__version__}\n"
    assert all(word in run("--help").stdout for word in ("--pedantic", "simulate", "Exit status"))
    assert all(name in run("explain").stdout for name in RULES)
    assert "pytest | tee test.log" in run("explain", "masked-pipe").stdout
    assert "did you mean `gate-skipped`" in run("explain", "gate-skiped").stderr


@pytest.mark.parametrize(
    ("words", "offered"), [("sim", "simulate"), ("--ped", "--pedantic"), ("--select masked-p", "masked-pipe")]
)
def test_shell_completion(words, offered):
    asked = {
        "_DEADGATE_COMPLETE": "bash_complete",
        "COMP_WORDS": f"deadgate {words}",
        "COMP_CWORD": str(len(words.split())),
    }
    assert f"plain,{offered}" in deadgate(env=os.environ | asked).stdout.split()


def test_colour(repo):
    write(repo, {CI: LEAKY})
    assert "\x1b[" in run(color=True, env={"NO_COLOR": None, "TERM": "xterm"}).stdout
    assert "\x1b[" not in run(color=True, env={"NO_COLOR": "1"}).stdout + run().stdout


def test_a_closed_pipe_and_ctrl_c_end_quietly(repo, monkeypatch):
    write(repo, {CI: LEAKY})
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([sys.executable, "-m", "deadgate"], stdout=writer, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (141, b"")
    monkeypatch.setattr("deadgate.cli.check.settle", lambda _: signal.default_int_handler(signal.SIGINT, None))
    assert (run().exit_code, run().output) == (130, "")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_pool_gives_the_output_of_one_process(method):
    cases = sorted(str(path) for path in (ROOT / "corpus/cases").glob("[a-e]*/bad"))
    program = f"import multiprocessing as m; m.set_start_method('{method}'); from deadgate.cli.main import run; run()"
    pooled = subprocess.run(
        [sys.executable, "-c", program, "-j2", "--pedantic", *cases], capture_output=True, text=True
    )
    assert (pooled.stdout, pooled.stderr) == (run("-j1", "--pedantic", *cases).stdout, "")


def test_a_pool_leaves_no_thread_to_race_the_exit():
    before = threading.active_count()
    assert run("-j2", *sorted((ROOT / "corpus/cases").glob("g*/bad"))[:2]).exit_code == 1
    assert threading.active_count() == before


def test_a_large_repository_is_shared_out_without_changing_the_result(repo, monkeypatch):
    uses = workflow(a=job({"uses": "./.github/actions/a"}))
    write(
        repo, {".github/actions/a/action.yml": composite("pytest || true"), CI: uses, ".github/workflows/b.yml": uses}
    )
    monkeypatch.setattr("deadgate.check.batch._SHARE_BYTES", 1)
    assert run("-j2", "--require", "x").stdout == run("-j1", "--require", "x").stdout


def test_sarif(repo, monkeypatch):
    write(repo, {".github/workflows/a b.yml": LEAKY, CI: "["})
    monkeypatch.chdir(repo / ".github")
    [log] = json.loads(run("workflows", "--format", "sarif").stdout)["runs"]
    result = log["results"][0]
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == ".github/workflows/a%20b.yml"
    assert location["region"] == {"startLine": 16, "endLine": 16, "startColumn": 5, "endColumn": 10}
    assert [each["level"] for each in log["results"]] == ["error", "warning", "warning"]
    assert log["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "gate-hidden-failure"
    assert len(result["codeFlows"][0]["threadFlows"][0]["locations"]) == 3
    assert len({each["partialFingerprints"]["primaryLocationLineHash"] for each in log["results"]}) == 3
    assert all(
        len(rule["fullDescription"]["text"]) <= 1024 and rule["help"]["text"] for rule in log["tool"]["driver"]["rules"]
    )
    [invocation] = log["invocations"]
    assert (invocation["executionSuccessful"], invocation["toolExecutionNotifications"][0]["level"]) == (False, "error")


def test_annotations(repo):
    write(repo, {".github/workflows/a,b.yml": LEAKY.replace("tee log", "tee 100%")})
    first = run("--format", "github", "--quiet").stdout.splitlines()[0]
    assert first.startswith(
        "::warning file=.github/workflows/a%2Cb.yml,line=13,endLine=13,col=11,endColumn=17,title=masked-pipe::`pytest`"
    )
    assert "%0Ahelp: " in first


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--format", "github"],
        ["--format", "json"],
        ["gates"],
        ["gates", "--format", "markdown"],
        ["gates", "--format", "mermaid"],
        ["simulate"],
        ["score"],
        ["required"],
    ],
    ids=" ".join,
)
def test_text_from_a_workflow_stays_text(repo, arguments):
    evil = "\x1b[2J\n::stop-commands::x ##[error]\u202e <img src=x> [a](b) ```"
    jobs = {
        "::a" + evil: job(f"pytest '{evil}' || true", name=evil),
        "gate": job("echo ok", needs="::a" + evil, name="gate" + evil),
    }
    write(repo, {".github/workflows/::\x1b.yml": {"on": "pull_request", "jobs": jobs}})
    output = run(*arguments).output
    assert "a" in output
    assert not any(sign in output for sign in ("\x1b", "##[", "\u202e"))
    assert all(line.startswith("::warning file=") for line in output.splitlines() if line.lstrip().startswith("::"))
    if "--format" in arguments[1:]:
        assert not any(sign in output for sign in ("<img", "[a](b)", " ```"))


def ignoring(line, comment, *, above=False):
    lines = LEAKY.splitlines()
    indent = lines[line - 1][: -len(lines[line - 1].lstrip())]
    lines[line - 1] = f"{indent}{comment}\n{lines[line - 1]}" if above else f"{lines[line - 1]}  {comment}"
    return "\n".join(lines) + "\n"


PIPE, SILENCED, HIDDEN, UNUSED = "masked-pipe", "silenced-check", "gate-hidden-failure", "unused-ignore"


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize(
    ("line", "rule"),
    [(7, PIPE), (10, PIPE), (11, PIPE), (12, PIPE), (13, PIPE), (15, HIDDEN), (16, HIDDEN), (17, HIDDEN), (20, HIDDEN)],
)
def test_an_ignore_works_wherever_one_would_put_it(repo, line, rule, above):
    write(repo, {CI: ignoring(line, f"# deadgate: ignore[{rule}] a reason", above=above)})
    found = run_json("--pedantic")
    assert {each["rule"] for each in found["findings"]} == {PIPE, SILENCED, HIDDEN} - {rule}
    assert found["summary"]["ignored"] == 1


@pytest.mark.parametrize(
    ("line", "comment", "message"),
    [
        (6, "ignore[masked-pipe]", "matches no `masked-pipe` finding"),
        (14, "ignore[masked-pipe]", "matches no `masked-pipe` finding"),
        (13, "ignore[masked-pipes]", "there is no rule `masked-pipes`"),
        (13, "ignore", "names no rule"),
    ],
)
def test_an_ignore_that_matches_nothing_is_reported(repo, line, comment, message):
    write(repo, {CI: ignoring(line, f"# deadgate: {comment}")})
    found = {each["rule"]: each["message"] for each in run_json("--pedantic")["findings"]}
    assert (PIPE in found, message in found[UNUSED]) == (True, True)
    assert UNUSED not in rules("--ignore", UNUSED)


def test_one_ignore_for_a_whole_file_and_for_several_rules(repo):
    write(repo, {CI: ignoring(1, f"#deadgate:ignore[{PIPE}, {HIDDEN},{SILENCED}]", above=True)})
    assert rules() == rules("--select", f"{UNUSED},never-runs") == []


def test_a_baseline_accepts_old_findings_wherever_they_move(repo):
    write(repo, {CI: LEAKY})
    assert run("--write-baseline", "base.json").exit_code == 0
    write(repo, {CI: "# moved\n\n" + LEAKY.replace("[test]", "[ test ]")})
    assert (run("--baseline", "base.json").exit_code, "3 in the baseline" in run("--baseline", "base.json").stdout) == (
        0,
        True,
    )
    write(
        repo,
        {
            CI: LEAKY.replace("needs: build", "needs: [build, more]").replace(
                "mypy . || true", "mypy . || true\n          ruff check || true"
            )
            + "  more: {steps: [run: make]}\n"
        },
    )
    assert rules("--baseline", "base.json") == [SILENCED, HIDDEN]


def test_a_baseline_of_format_1_opens(repo):
    entry = {"rule": "masked-pipe", "path": CI, "job": "test", "text": "pytest | tee log"}
    write(repo, {CI: LEAKY, "base.json": {"version": 1, "findings": [entry]}})
    assert rules("--baseline", "base.json") == [SILENCED, HIDDEN]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "broken JSON"),
        ("[]", "no `version`"),
        ({"version": 2}, "has format 2"),
        ({"version": 1, "findings": [{}]}, "needs rule"),
    ],
)
def test_a_bad_baseline_is_refused_and_never_overwritten(repo, content, cause):
    write(repo, {CI: LEAKY, "base.json": content})
    before = (repo / "base.json").read_bytes()
    for option in ("--baseline", "--write-baseline"):
        done = run(option, "base.json")
        assert (done.exit_code, cause in done.stderr, (repo / "base.json").read_bytes()) == (2, True, before)


def test_no_baseline_is_written_from_a_partial_run(repo):
    write(repo, {CI: LEAKY, ".github/workflows/b.yml": "["})
    assert (run("--write-baseline", "base.json").exit_code, (repo / "base.json").exists()) == (2, False)


CONFIG = ".github/deadgate.yml"


def test_configuration(repo):
    write(
        repo,
        {
            CI: LEAKY,
            ".github/workflows/old.yml": "[",
            CONFIG: (
                "version: 1\nexclude: ['**/old.yml']\nrules: {masked-pipe: error, "
                "silenced-check: off, gate-hidden-failure: note}"
            ),
        },
    )
    found = run_json("--pedantic")
    assert [(each["rule"], each["level"]) for each in found["findings"]] == [(PIPE, "error"), (HIDDEN, "note")]
    assert (found["errors"], run(".github/workflows/old.yml").exit_code) == ([], 0)


def test_catalog_additions():
    catalog = {
        "commands": {"verdict": ["acme inspect"], "chore": ["pytest"]},
        "launchers": {"wrap": {"values": ["-x"], "operands": 1}},
        "weaknesses": [{"command": ["acme"], "when": ["--lax"], "effect": "silenced"}],
        "actions": {"verdict": ["acme/thing"]},
    }
    jobs = workflow(
        a=job(
            "wrap -x 1 env acme inspect | cat",
            "pytest | cat",
            "acme inspect --lax",
            step(uses="acme/thing@v1", continue_on_error=True),
        )
    )
    assert (
        verdict(jobs, {CONFIG: {"catalog": catalog}})
        == "warning masked-pipe, warning silenced-check, warning silenced-check"
    )
    assert verdict(jobs) == "warning masked-pipe"


@pytest.mark.parametrize(
    ("content", "line", "message"),
    [
        ("gates: []\nrequierd: [a]", 2, "unknown key `requierd` in the configuration; did you mean `required`?"),
        ("rules:\n  masked-pip: off", 2, "unknown key `masked-pip` in `rules`; did you mean `masked-pipe`?"),
        (
            "rules:\n  masked-pipe: warn",
            2,
            "`rules.masked-pipe` must be one of error, warning, note, off; did you mean `warning`?",
        ),
        ("required: a", 1, "`required` must be a list"),
        ("required:\n  - a\n  - {b: c}", 3, "`required.1` must be a string"),
        ("catalog:\n  weaknesses:\n    - command: [a]", 3, "`catalog.weaknesses.0`: 'effect' is a required property"),
    ],
)
def test_a_mistake_in_the_configuration(repo, content, line, message):
    write(repo, {CI: LEAKY, CONFIG: content})
    found = run_json()
    assert (found["errors"], len(found["findings"])) == ([{"path": CONFIG, "line": line, "message": message}], 3)


def test_the_schema_lists_every_rule():
    assert json.loads(SCHEMA.read_text())["properties"]["rules"]["propertyNames"]["enum"] == list(RULES)
