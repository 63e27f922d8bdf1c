"""gates, simulate, score and required."""

import json
import shlex
import subprocess

import pytest
from shells import installed
from support import CI, ROOT, gate, job, run, run_json, step, workflow, write

PLAN = job(
    step(id="f", uses="dorny/paths-filter@v3", with_={"filters": "rust: ['crates/**']"}),
    outputs={"rust": "${{ steps.f.outputs.rust }}"},
)
RUST = job("cargo test", needs="plan", if_="needs.plan.outputs.rust == 'true'")
JOBS = workflow(plan=PLAN, rust=RUST, docs=job("make doc-lint"), gate=gate(["rust"], name="All green"))
FILTERED = workflow({"pull_request": {"paths": ["web/**"]}}, web=job("npm test"))
WEB = ".github/workflows/web.yml"


@pytest.fixture
def ci(repo):
    return write(repo, {CI: JOBS, WEB: FILTERED})


def results(*arguments):
    found = run_json("simulate", *arguments)
    return {each["job"]: each["result"] for flow in found["workflows"] for each in flow["jobs"]}, found["merge"]


def test_the_table(ci):
    [found] = run_json("gates")["gates"]
    assert found["table"] == {"rust": {"failure": "failure", "cancelled": "failure", "skipped": "success"}}
    assert (found["verdict"], found["escaping"]) == ("leaks", ["plan"])
    assert (
        "  rust            gate fails       gate fails       gate passes\n  Gets through: plan\n" in run("gates").stdout
    )
    assert "| rust | gate fails | gate fails | gate passes |" in run("gates", "--format", "markdown").stdout


def test_cells_that_are_skipped_or_unknown(repo):
    names = [f"a{number}" for number in range(40)]
    opaque = gate(["a0"], "./check-needs.sh ${{ needs.a0.result }}")
    write(repo, {CI: workflow(**dict.fromkeys(names, job("pytest")), done=job("echo ok", needs=names), status=opaque)})
    tables = {each["job"]: each["table"] for each in run_json("gates")["gates"]}
    assert {cell for row in tables["done"].values() for cell in row.values()} == {"skipped"}
    assert (list(tables["done"]), set(tables["status"]["a0"].values())) == (names, {"unknown"})
    assert "a0, a1 and 38 more" in run("gates").stdout


def test_the_picture_tells_jobs_apart_and_marks_the_leak(ci):
    lines = [line.strip() for line in run("gates", "--format", "mermaid").stdout.splitlines()]
    assert lines[:8] == [
        "flowchart LR",
        'w0j0["plan<br/><i>leaking</i>"]:::leaking',
        'w0j1["rust<br/><i>caught</i>"]:::caught',
        'w0j2["docs<br/><i>ungated</i>"]:::ungated',
        'w0j3{{"gate<br/><i>gate</i>"}}:::gate',
        "w0j0 ==> w0j1",
        "w0j1 ==> w0j3",
        "linkStyle 0,1 stroke:#cf222e,stroke-width:3px",
    ]


@pytest.mark.parametrize("chained", [False, True])
def test_the_picture_stays_small_for_400_jobs(repo, chained):
    jobs = {f"a{n}": job("pytest", needs=[f"a{n - 1}"] * (chained and n > 0)) for n in range(400)}
    write(repo, {CI: workflow(**jobs, gate=gate(list(jobs)))})
    assert 2 <= run("gates", "--format", "mermaid").stdout.count(":::") <= 20


ALL_WELL = {"plan": "success", "rust": "success", "docs": "success", "gate": "success", "web": "success"}


@pytest.mark.parametrize(
    ("arguments", "changed", "merge"),
    [
        ([], {}, "let through"),
        (["--fail", "RUST"], {"rust": "failure", "gate": "failure"}, "blocked"),
        (["--cancel", "plan"], {"plan": "cancelled", "rust": "skipped"}, "let through"),
        (["--fail", "docs"], {"docs": "failure"}, "let through"),
        (["--fail", "docs", "--require", "docs"], {"docs": "failure"}, "blocked"),
        (["--set", "needs.plan.outputs.rust=false", "--fail", "rust"], {"rust": "skipped"}, "let through"),
        (["--changed", "web/a.js", "b.md"], {"rust": "skipped"}, "let through"),
        (["--changed", "crates/a.rs", "--require", "web"], {"web": "pending"}, "pending"),
    ],
)
def test_simulate(ci, arguments, changed, merge):
    assert results(*arguments) == (ALL_WELL | changed, merge)


def test_simulate_says_why(ci):
    text = run("simulate", "--fail", "plan", "--changed", "crates/a.rs").stdout
    assert "  - rust  skipped    it needs `plan`, which failed\n" in text
    assert "  * gate  success    it sees skipped, and passes\n" in text
    assert "web.yml does not start: its `paths` filter matches no changed file" in text
    assert results("--event", "push") == ({}, "let through")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--fail", "rsut"], "did you mean `rust`?"),
        (["--event", "psuh"], "did you mean `push`?"),
        (["--set", "needs.plan.outputs.rsut=1"], "did you mean `rust`?"),
        (["--set", "env.A=1"], "--set takes"),
        (["--set", "a"], "NAME=VALUE"),
        (["--since", "--output=x"], "--since takes"),
    ],
)
def test_simulate_refuses_what_it_cannot_honour(ci, arguments, cause):
    done = run("simulate", *arguments)
    assert (done.exit_code, cause in done.stderr) == (2, True)


def test_simulate_sets_values_follows_calls_and_admits_doubt(repo):
    called = workflow("workflow_call", inner=job("pytest"))
    outer = job(uses="./.github/workflows/b.yml", if_="!github.event.pull_request.draft")
    write(repo, {CI: workflow(outer=outer), ".github/workflows/b.yml": called})
    assert results("--fail", "inner") == ({"outer": "failure"}, "blocked")
    assert results("--set", "github.event.pull_request.draft=true", "--require", "outer / inner") == (
        {"outer": "skipped"},
        "pending",
    )
    write(repo, {CI: workflow(a=job("pytest"), gate=gate(["a"], "./check-needs.sh ${{ needs.a.result }}"))})
    assert results("--fail", "a") == ({"a": "failure", "gate": "unknown"}, "undecided")


@pytest.mark.parametrize("case", sorted((ROOT / "corpus/cases").iterdir()), ids=lambda case: case.name)
def test_a_witness_replays(case, monkeypatch):
    monkeypatch.chdir(case / "bad")
    described = json.loads((case / "case.json").read_text())
    findings = run_json("--pedantic", *(f"--require={name}" for name in described.get("required", ())))["findings"]
    assert all(each["replay"] for each in findings if each["escaped"])
    for finding in (each for each in findings if each["replay"]):
        *_, option, failed = (words := shlex.split(finding["replay"])[2:])[
            : next((at for at, word in enumerate(words) if word.startswith("--require")), None)
        ]
        played, _ = results(*words)
        assert played[failed] == {"--fail": "failure", "--cancel": "cancelled"}[option]
        if finding["job"] != failed:
            assert played[finding["job"]] == (
                "skipped" if any("counts as passing" in text for text in finding["witness"]) else "success"
            )


def git(*arguments):
    subprocess.run(
        [installed("git"), "-c", "user.name=a", "-c", "user.email=a@example.com", *arguments],
        check=True,
        capture_output=True,
    )


def test_changes_and_source_folders_come_from_git(repo):
    write(repo, {CI: workflow(plan=PLAN, rust=RUST), "crates/a/a.rs": "", "tools/x/a.py": "", "docs/a.md": ""})
    for command in (["init"], ["add", "."], ["commit", "-m", "one"]):
        git(*command)
    assert run_json("required")["unchecked_folders"] == ["tools"]
    assert results("--since", "HEAD")[0]["rust"] == "skipped"
    write(repo, {"crates/a/a.rs": "changed"})
    assert results("--since", "HEAD")[0]["rust"] == "success"
    assert run("simulate", "--since", "absent").exit_code == 2


def test_score(ci):
    found = run_json("score")
    assert {each["name"]: (each["caught"], each["planted"]) for each in found["sub_scores"]} == {
        "jobs": (1, 4),
        "upstream": (2, 4),
        "commands": (3, 3),
        "operands": (3, 3),
    }
    assert (found["score"], {each["job"] for each in found["survivors"]}) == (68.7, {"plan", "docs", "web"})
    assert [run("score", "--min", least).exit_code for least in (68, 69)] == [0, 1]
    assert "Score: 68.7 out of 100" in run("score").stdout


def test_undecided_faults_are_never_caught_and_empty_parts_are_left_out(repo):
    write(repo, {CI: workflow(a=job("pytest"))})
    found = run_json("score")
    assert (found["score"], found["basis"], [each["name"] for each in found["sub_scores"]]) == (
        100,
        "any check",
        ["jobs", "commands"],
    )
    write(repo, {CI: workflow(a=job("pytest"), gate=gate(["a"], "./check-needs.sh ${{ needs.a.result }}"))})
    found = run_json("score")
    assert (found["survivors"], len(found["undecided"]), found["sub_scores"][0]["caught"]) == ([], 3, 0)
    write(repo, {CI: workflow(a=job("ls"))})
    assert (run_json("score")["score"], run("score", "--min", 1).exit_code) == (None, 2)


def test_required(ci):
    found = run_json("required")
    assert found["required"] == ["All green", "plan", "docs"]
    assert [(each["job"], "`paths` filter" in each["why"]) for each in found["left_out"]] == [("web", True)]
    assert {each["job"] for each in found["uncaught"]} == {"web"}
    passed_back = [f"--require={name}" for name in found["required"]]
    assert run_json("required", *passed_back)["missed"] == found["uncaught"]
    assert run(*passed_back).exit_code == 0
    present = run_json("required", "--require", "rust", "--require", "elsewhere")
    assert (present["add"], present["drop"]) == (["All green", "plan", "docs"], ["rust"])
    assert run_json("required", "--changed", "web/a.js")["required"] == ["plan", "docs", "web"]


def test_the_ruleset_is_one_that_we_can_read_back(ci):
    write(ci, {".github/rulesets/main.json": run("required", "--format", "ruleset").stdout})
    assert run_json("required")["add"] == []
    assert "A ruleset to import" in run("required").stdout


def test_required_prefers_a_stable_name_to_matrix_legs(repo):
    legs = job("pytest ${{ matrix.v }}", strategy={"matrix": {"v": [1, 2]}})
    write(repo, {CI: workflow(test=legs)})
    assert run_json("required")["required"] == ["test (1)", "test (2)"]
    write(repo, {CI: workflow(test=legs, gate=gate(["test"]))})
    assert run_json("required")["required"] == ["gate"]
    write(
        repo,
        {
            CI: workflow(call=job(uses="./.github/workflows/b.yml")),
            ".github/workflows/b.yml": workflow("workflow_call", test=legs, gate=gate(["test"])),
        },
    )
    assert run_json("required")["required"] == ["call / gate"]
