"""What a job is taken to be for, what its checks are called, and which changes start it."""

import pytest
from support import ANY_BAD, CHECKOUT, composite, gate, job, project_of, report, step, verdict, workflow

from deadgate.expressions.unknowns import marker, readable
from deadgate.expressions.world import World
from deadgate.simulate.changes import assume_changes, path_filters, starts_on
from deadgate.simulate.events import events_of
from deadgate.simulate.gates import gates_of, precedes_merging
from deadgate.simulate.names import checks_of, could_be
from deadgate.simulate.purpose import is_release, may_verify, verifies

TEST = job("make test")
OTHER, ACTION = ".github/workflows/other.yml", ".github/actions/a/action.yml"
RESULT = "${{ needs.test.result }}"
JUDGING = step("exit 1", if_=ANY_BAD)
TRIED = step(uses="./.github/actions/a", with_={"r": RESULT}, id="try", continue_on_error=True)
HARDEN = {"uses": "step-security/harden-runner@v2"}


def after(*steps, **given):
    return job(*steps, **{"needs": "test", **given})


def always(*steps, **given):
    return after(*steps, if_="always()", **given)


@pytest.mark.parametrize(
    ("name", "candidate", "kind"),
    [
        ("last", after("ls", "ls", "ls", step("exit 1", if_="failure()")), "JUDGE"),
        ("last", after("ls", "ls", "ls", "ls", step("exit 1", if_="failure()")), None),
        ("last", after("echo a", "exit 1"), None),
        ("gate", always(*["ls"] * 5, f"./decide {RESULT}"), "OPAQUE"),
        ("gate", always(*["ls"] * 6, f"./decide {RESULT}"), None),
        ("notify", always(JUDGING), "JUDGE"),
        ("notify", always(JUDGING, "mkdir a"), None),
        ("notify", always(step("exit 1", if_="failure()")), None),
        ("last", always(JUDGING, "mkdir a"), "JUDGE"),
        ("last", always("exit 1"), None),
        ("gate", job(uses=f"./{OTHER}", needs="test", if_="failure()"), None),
        ("gate", job("echo ${{ github.sha }}", JUDGING, if_="always()"), "JUDGE"),
        ("gate", always("test ${{ needs.test.outputs.ok }} = ${{ vars.A }}"), "JUDGE"),
        ("last", always("test ${{ needs.test.outputs.ok }} = yes"), None),
        ("gate", always("test -n ${{ vars.A }}"), None),
        ("last", after("exit 1", if_="always() && vars.A && needs.test.result != 'success'"), "JUDGE"),
        ("last", after("echo a | rev\nmkdir a\nexit 1", if_="failure()"), "JUDGE"),
        ("last", after(CHECKOUT, "exit 1", if_="failure()"), None),
        ("last", after(HARDEN, "echo ok"), "IDLE"),
        ("last", after({"uses": "actions/cache@v4"}, "echo ok"), None),
        ("last", after("echo ok", "mkdir a"), None),
        ("last", after("echo ok", "echo ${{ github.sha }}"), None),
        ("done", after(*["echo ok"] * 4), "IDLE"),
        ("done", after(*["echo ok"] * 5), None),
        ("done", always(step(uses="actions/github-script@v8", with_={"script": "core.error('no')"})), "IDLE"),
        ("gate", always(TRIED, step("echo no\nexit 1", if_="steps.try.outcome == 'success'")), None),
        ("gate", always(TRIED, step("exit 1", if_="steps.try.outcome == 'failure'")), "JUDGE"),
        ("gate", always(TRIED, step("exit 1", if_="steps.try.outcome != 'skipped'")), "JUDGE"),
        ("gate", always(TRIED, step("echo ok", if_="steps.try.outcome == 'success'"), JUDGING), "JUDGE"),
        (
            "gate",
            always(TRIED | {"continue-on-error": False}, step("exit 1", if_="steps.try.outcome == 'success'")),
            "JUDGE",
        ),
    ],
)
def test_kinds_of_gate(tmp_path, name, candidate, kind):
    files = {ACTION: composite("test ${{ inputs.r }} = success", inputs={"r": {}})}
    files[OTHER] = workflow("workflow_call", a=job("exit 1"))
    found = gates_of(*project_of(tmp_path, workflow(test=TEST, **{name: candidate}), files))
    assert {key: each.name for key, each in found.items()} == ({name: kind} if kind else {})


@pytest.mark.parametrize("later", [job("./tell", name="Notify"), job("npm publish", name="Out")])
def test_a_follow_up_or_a_release_does_not_make_a_gate_a_barrier(later):
    found = report(workflow(test=TEST, done=after("echo ok"), later=later | {"needs": "done"}))
    assert [each.job for each in found.gates] == ["done"]


@pytest.mark.parametrize(("script", "rule"), [("mkdir a", "gate-skipped"), ("./other", "required-check-skipped")])
def test_a_required_job_with_work_of_its_own_is_a_check_and_no_gate(script, rule):
    assert verdict(workflow(test=TEST, last=after(script)), require=["last"]) == f"error {rule}"


@pytest.mark.parametrize(
    ("on", "uses", "expected"),
    [
        (["pull_request", "schedule"], "./.github/workflows/ci.yml", True),
        ("schedule", "./.github/workflows/ci.yml", False),
        ("schedule", "a/b/.github/workflows/c.yml@v1", True),
    ],
)
def test_a_called_workflow_runs_before_a_merge_if_a_caller_does(tmp_path, on, uses, expected):
    files = {OTHER: workflow(on, a=job(uses=uses))}
    assert precedes_merging(*project_of(tmp_path, workflow("workflow_call", test=TEST), files)) == expected


OUTPUTS = {"outputs": {"a": "b"}}


@pytest.mark.parametrize(
    ("name", "candidate", "purpose"),
    [
        ("a", job("./check-links.sh"), "check"),
        ("a", job("pytest", **OUTPUTS), "check"),
        ("a", job("./check-changes.sh", **OUTPUTS), "other"),
        ("a", job({"uses": "psf/black@v1"}, **OUTPUTS), "check"),
        ("a", job({"uses": "someone/lint-title@v1"}, **OUTPUTS), "other"),
        ("a", job({"uses": "./tools/lint"}), "check"),
        ("a", job({"uses": "./tools/lint"}, **OUTPUTS), "other"),
        ("a", job({"uses": "./tools/other"}), "other"),
        ("a", job(uses="a/b/.github/workflows/test.yml@v1"), "check"),
        ("test-a", job(uses="a/b/.github/workflows/cleanup.yml@v1"), "check"),
        ("test-a", job("test -f a", if_="vars.A"), "check"),
        ("test-a", after(f"test {RESULT} = success"), "other"),
        ("test-a", after("exit 1", if_="needs.test.outputs.outcome == 'bad'"), "other"),
        ("test-a", after('test -n "${{ toJSON(needs.test.outputs) }}"'), "check"),
        ("a", job("./other.sh"), "may be a check"),
        ("notify", job("./other.sh"), "other"),
        ("install", job("./other.sh"), "other"),
        ("a", job("npm publish"), "release"),
        ("deploy", job("./other.sh"), "release"),
        ("deploy", job("cargo build"), "check"),
        ("test-a", job("pytest", "npm publish"), "check"),
        ("test-and-publish", job("pytest", "npm publish"), "release"),
        (
            "a",
            job(
                "cargo test\nif ($a) { exit 1 }",
                runs_on="${{ matrix.os }}",
                strategy={"matrix": {"os": ["windows-2025"]}},
            ),
            "check",
        ),
    ],
)
def test_what_a_job_is_for(tmp_path, name, candidate, purpose):
    project, flow = project_of(tmp_path, workflow(test=TEST, **{name: candidate}))
    tests = {"check": verifies, "may be a check": may_verify, "release": is_release}
    assert next((word for word, holds in tests.items() if holds(project, flow, flow.jobs[name])), "other") == purpose


LEGS = {"strategy": {"matrix": {"v": [1]}}}


@pytest.mark.parametrize(
    ("named", "checks"),
    [
        (job("ls", name="On ${{ matrix.v }}", **LEGS), [("On 1", True)]),
        (job("ls", name="${{ vars.A && 'b' || 'c' }}"), [("<vars.A && 'b' || 'c'>", False)]),
        (job(uses=f"./{OTHER}"), [("a / plain", False), ("a / legs (1)", True)]),
        (job(uses=f"./{OTHER}", **LEGS), [("a (1) / plain", True), ("a (1) / legs (1)", True)]),
        (job(uses="./.github/workflows/ci.yml"), [("a / <job>", False)]),
    ],
)
def test_the_checks_of_a_job(tmp_path, named, checks):
    files = {OTHER: workflow("workflow_call", plain=TEST, legs=job("ls", **LEGS))}
    project, flow = project_of(tmp_path, workflow("workflow_call", a=named), files)
    assert [(readable(each.name), each.leg) for each in checks_of(project, flow, flow.jobs["a"])] == checks


@pytest.mark.parametrize(
    ("name", "wanted", "expected"),
    [("a?b", "ab", True), ("ab?bc", "abc", False), ("?on?", "test on x", True), ("?on?", "test", False)],
)
def test_a_name_with_unknown_parts(name, wanted, expected):
    assert could_be(name.replace("?", marker("part")), wanted) == expected


def test_a_name_with_unknown_parts_can_be_the_required_one():
    assert (
        verdict(workflow(a=job("pytest || true", name="On ${{ vars.A }}")), require=["On x"]) == "error silenced-check"
    )


@pytest.mark.parametrize(("changed", "expected"), [(["a.md"], False), (["a.md", "b.py"], True), (["b.py"], True)])
def test_paths_ignore_stops_a_run_only_if_it_takes_in_every_file(tmp_path, changed, expected):
    _, flow = project_of(tmp_path, workflow({"pull_request": {"paths-ignore": ["*.md"]}}, test=TEST))
    assert starts_on(events_of(flow)[0], changed) == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [("filters.yml", {"a": ["b"]}), ("absent.yml", {}), ("a: [b, '${{ vars.B }}']", {}), ("", {})],
)
def test_the_filters_of_a_step_are_inline_or_in_a_file(tmp_path, given, expected):
    plan = job(step(uses="dorny/paths-filter@v3", with_={"filters": given}))
    project, flow = project_of(tmp_path, workflow(plan=plan), {"filters.yml": "a: [b]"})
    assert path_filters(project, flow.jobs["plan"].steps[0]) == expected


@pytest.mark.parametrize(
    ("uses", "quantifier", "expected"),
    [("dorny/paths-filter", "some", ["true"]), ("dorny/paths-filter", "every", ["false"]), ("a/b", "some", [])],
)
def test_changed_files_settle_the_outputs_of_a_paths_filter(tmp_path, uses, quantifier, expected):
    given = {"filters": "a: ['src/**', '**/*.py']", "predicate-quantifier": quantifier}
    world = World()
    assume_changes(*project_of(tmp_path, workflow(plan=job(step(uses=f"{uses}@v3", with_=given)))), ["src/a.c"], world)
    assert list(world.pinned().values()) == expected


def test_a_declared_gate_with_no_needs_has_missed_the_checks():
    files = {".github/deadgate.yml": "gates: [last]"}
    assert verdict(workflow(test=TEST, last=job("echo ok")), files) == "warning gate-missing-job"


def test_a_gate_that_polls_has_no_missing_job():
    polling = gate(["test"], JUDGING, {"uses": "technote-space/workflow-conclusion-action@v3"})
    assert verdict(workflow(test=TEST, lint=job("mypy ."), gate=gate(["test"]), other=polling)) == ""
