"""What the steps of a job see, and how a run goes: the simulator on its own, with no rule on top."""

import pytest
from support import ANY_BAD, composite, gate, job, project_of, step, workflow

from deadgate.expressions.world import World
from deadgate.simulate.events import events_of
from deadgate.simulate.ordinary import runs_on
from deadgate.simulate.reach import can_run, may_run
from deadgate.simulate.run import Run
from deadgate.simulate.situation import Situation
from deadgate.simulate.tables import gate_table
from deadgate.simulate.trials import judged_events

TEST = job("make test")
ACTION, CALLED = ".github/actions/a/action.yml", ".github/workflows/called.yml"
USES = {"uses": "./.github/actions/a"}
YES, NO, EITHER, DOUBT = {"success"}, {"failure"}, {"success", "failure"}, {"doubt"}


@pytest.fixture
def ends(tmp_path):
    """Every way in which the last job can end, when the job `test` ends as given."""

    def endings(jobs, files=None, test=None):
        project, flow = project_of(tmp_path, jobs, files)
        world, last = World(), list(jobs["jobs"])[-1]

        def play():
            run = Run(Situation(project, flow, world), [last]).play()
            state = (run.with_faults({"test": test}) if test else run).states[last]
            return "doubt" if state.doubt else state.check

        return set(world.paths(play))

    return endings


def asserting(condition):
    return step("exit 1", if_=f"${{{{ !({condition}) }}}}")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (['[ "$GITHUB_EVENT_NAME $CI" = "pull_request true" ]'], YES),
        (['[ -z "$OTHER" ]'], YES),
        (
            [
                step(
                    uses="actions/github-script@v8",
                    with_={"script": "if (context.eventName === 'pull_request') throw 1"},
                )
            ],
            NO,
        ),
        (["mkdir a", '[ -z "$OTHER" ]'], YES),
        (["./other", '[ -z "$OTHER" ]'], EITHER),
        (["./other", '[ -z "$other" ]'], YES),
        ([". ./absent.sh", '[ -z "$OTHER" ]'], EITHER),
        (["getopts a b", '[ -z "$OTHER" ]'], EITHER),
        ([{"uses": "someone/thing@v1"}, '[ -z "$OTHER" ]'], EITHER),
        ([{"uses": "actions/cache@v4"}, '[ -z "$OTHER" ]'], YES),
        (["echo low=1 >> $GITHUB_ENV", asserting("env.LOW == 1")], YES),
        ([step("mkdir a", id="s"), asserting("!steps.s.outputs.x")], YES),
        ([step("./plan", id="s"), asserting("!steps.s.outputs.x")], EITHER),
        ([asserting("job.status == 'success'")], YES),
        ([asserting("job.container")], EITHER),
        ([step("ls", env={"A": "${{ fromJSON('') }}"})], NO),
        ([step("ls", env={"A": "${{ vars.A && fromJSON('') }}"})], YES),
    ],
)
def test_what_a_step_sees(ends, steps, expected):
    assert ends(workflow(last=job(*steps))) == expected


@pytest.mark.parametrize("waited", ["a", "b"])
def test_a_background_step_shows_its_outputs_only_once_it_is_waited_for(ends, waited):
    both = [step(f"echo x={name} >> $GITHUB_OUTPUT", id=name, background=True) for name in "ab"]
    check = asserting(f"format('{{0}}{{1}}', steps.a.outputs.x, steps.b.outputs.x) == '{waited}'")
    assert ends(workflow(last=job(*both, {"wait": waited}, check))) == YES


def test_an_error_in_the_environment_of_a_job_fails_it(ends):
    assert ends(workflow(last=job("ls", env={"A": "${{ fromJSON('') }}"}))) == NO


@pytest.mark.parametrize(("test", "shown"), [(None, "success true false"), ("failure", "failure false true")])
def test_the_outputs_of_a_gate_action(ends, test, shown):
    action = step(
        uses="re-actors/alls-green@v1", with_={"jobs": "${{ toJSON(needs) }}"}, id="g", continue_on_error=True
    )
    outputs = " ".join(f"${{{{ steps.g.outputs.{name} }}}}" for name in ("result", "success", "failure"))
    assert ends(workflow(test=TEST, last=gate(["test"], action, f"[ '{outputs}' = '{shown}' ]")), test=test) == YES


@pytest.mark.parametrize(("given", "value"), [({}, "usual"), ({"a": "other"}, "other")])
def test_an_action_has_its_inputs_or_their_defaults(ends, given, value):
    check = f"[ '${{{{ inputs.a }}}}${{{{ inputs.absent }}}}' = {value} ]"
    files = {ACTION: composite(check, inputs={"a": {"default": "usual"}})}
    assert ends(workflow(last=job(USES | {"with": given})), files) == YES


def test_an_action_that_calls_itself_is_a_doubt_after_a_fault(ends):
    jobs = workflow(test=TEST, last=gate(["test"], USES))
    assert ends(jobs, {ACTION: composite(USES)}, test="failure") == DOUBT


@pytest.mark.parametrize(
    ("declared", "given", "condition", "expected"),
    [
        ({"type": "boolean"}, {}, "toJSON(inputs.a) == 'false'", YES),
        ({"type": "number"}, {}, "toJSON(inputs.a) == '0'", YES),
        ({"type": "string", "default": "b"}, {}, "inputs.a == 'b'", YES),
        ({"type": "string", "default": "${{ github.event_name }}"}, {}, "inputs.a == 'b'", EITHER),
        ({"type": "string"}, {"a": False}, "inputs.a", YES),
        ({"type": "boolean"}, {"a": False}, "inputs.a", NO),
        ({"type": "string"}, {"a": "${{ '${{' }}"}, "startsWith(inputs.a, '$')", YES),
    ],
)
def test_the_inputs_of_a_called_workflow(ends, declared, given, condition, expected):
    files = {CALLED: workflow({"workflow_call": {"inputs": {"a": declared}}}, inner=job(asserting(condition)))}
    assert ends(workflow(last=job(uses=f"./{CALLED}", with_=given)), files) == expected


@pytest.mark.parametrize(("inner", "expected"), [("./decide ${{ inputs.r }}", DOUBT), ("./decide", YES)])
def test_a_program_in_a_called_workflow_may_judge_only_what_it_is_handed(ends, inner, expected):
    files = {CALLED: workflow({"workflow_call": {"inputs": {"r": {"type": "string"}}}}, inner=job(inner))}
    caller = job(uses=f"./{CALLED}", needs="test", if_="always()", with_={"r": "${{ needs.test.result }}"})
    assert ends(workflow(test=TEST, last=caller), files, test="failure") == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["./decide ${{ inputs.a }}"], YES),
        (["./decide ${{ steps.a.outputs.b }}"], YES),
        (["echo ${{ needs.test.result }} | rev"], DOUBT),
        (["echo ${{ needs.test.result }} > a; sed -n /fail/q1 a"], DOUBT),
        (["rev ${{ needs.test.result }}"], YES),
        (["echo ${{ needs.test.result }} | mkdir a"], YES),
        (["echo ${{ needs.test.result }} | tee a >> $GITHUB_STEP_SUMMARY", "./decide"], DOUBT),
        (["getopts a b; gh run view"], DOUBT),
        ([step(uses="re-actors/alls-green@v1", with_={"jobs": '{"a": {"result": "success"}, "b": 1}'})], NO),
    ],
)
def test_what_could_act_on_a_fault(ends, steps, expected):
    assert ends(workflow(test=TEST, last=gate(["test"], *steps)), test="failure") == expected


CALLS = {"uses": f"./{CALLED}", "needs": "test", "if_": "always()"}
FAILED = {"r": "${{ needs.test.result }}", "sha": "${{ github.sha }}"}


@pytest.mark.parametrize(
    ("middle", "expected"),
    [
        (job("echo ${{ github.sha }}", step("exit 1", if_=ANY_BAD), needs="test", if_="always()"), NO),
        (job("ls", 'test -n "${{ needs.test.outputs.x }}"', needs="test", if_="always()"), NO),
        (job("exit 1", needs="test", if_="always()"), YES),
        (job("ls ${{ fromJSON(needs.test.outputs.x) }}", needs="test", if_="always()"), YES),
        (job(**CALLS, with_=FAILED), NO),
        (job(**CALLS, with_={"r": "failure"}), YES),
        (job(**CALLS | {"uses": "a/b/.github/workflows/c.yml@v1"}, with_=FAILED), YES),
    ],
)
def test_a_job_on_the_way_is_played_only_if_it_can_see_the_fault(ends, middle, expected):
    inputs = {"r": {"type": "string"}, "sha": {"type": "string"}}
    files = {CALLED: workflow({"workflow_call": {"inputs": inputs}}, inner=job(asserting("inputs.r == 'success'")))}
    jobs = workflow(test=producer("steps.p.outputs.x"), middle=middle, last=gate(["middle"]))
    assert ends(jobs, files, test="failure") == expected


def producer(value, *steps, **given):
    return job(*steps or [step("./plan", id="p")], outputs={"x": f"${{{{ {value} }}}}"}, **given)


@pytest.mark.parametrize(
    ("above", "result", "condition", "expected"),
    [
        (producer("'a'", if_="false"), None, "X == ''", YES),
        (producer("'a'"), None, "needs.test.outputs.other == ''", YES),
        (producer("'a'"), None, "contains(toJSON(needs.test.outputs), '\"x\"')", YES),
        (producer("'a'"), "failure", "toJSON(needs.test.outputs) == '{}'", YES),
        (producer("job.status"), None, "X == 'success'", YES),
        (producer("job.status"), "failure", "X == 'failure'", YES),
        (producer("env.A"), None, "X == ''", EITHER),
        (producer("env.A", "echo 'A<<E' >> $GITHUB_ENV", env={"A": "a"}), None, "X == 'a'", EITHER),
        (producer("env.A", "echo B=1 >> $GITHUB_ENV", env={"A": "a"}), None, "X == 'a'", YES),
        (producer("steps.p.outcome"), None, "X == 'success'", YES),
        (producer("steps.p.outputs.y", step(uses="a/b@v1", id="p")), None, "X == 'other'", EITHER),
        (producer("steps.p.outputs.y"), "failure", "X == ''", YES),
        (producer("steps.p.outputs.y", strategy={"matrix": {"n": [1]}}), "failure", "X == ''", YES),
        (producer("steps.p.outputs.y", strategy={"matrix": {"n": [1, 2]}}), "failure", "X == ''", EITHER),
        (producer("steps.p.outputs.y", strategy={"matrix": "${{ vars.M }}"}), "failure", "X == ''", EITHER),
        (job(uses=f"./{CALLED}"), None, "contains(toJSON(needs.test.outputs), '\"x\"')", YES),
        (job(uses=f"./{CALLED}"), "failure", "X == ''", YES),
    ],
)
def test_the_outputs_of_a_need(ends, above, result, condition, expected):
    files = {CALLED: workflow({"workflow_call": {"outputs": {"x": {"value": "a"}}}}, inner=TEST)}
    last = gate(["test"], asserting(condition.replace("X", "needs.test.outputs.x")))
    assert ends(workflow(test=above, last=last), files, test=result) == expected


def test_failure_looks_at_every_ancestor_and_success_at_a_skip_further_up(ends):
    middle = job("ls", needs="test", if_="always()")
    assert (
        ends(workflow(test=TEST, middle=middle, last=job("ls", needs="middle", if_="failure()")), test="failure") == YES
    )
    assert ends(workflow(test=job("ls", if_="false"), middle=middle, last=job("ls", needs="middle"))) == {"skipped"}


def dispatch(**declared):
    return {"workflow_dispatch": {"inputs": {"a": declared}}}


CHOICE = {"type": "choice", "options": ["b", "c"]}


@pytest.mark.parametrize(
    ("on", "condition", "expected"),
    [
        (dispatch(type="number"), "inputs.a == 'b'", EITHER),
        ({"workflow_call": {"inputs": {"a": {"type": "string"}}}}, "inputs.a == 'b'", EITHER),
        (dispatch(**CHOICE), "inputs.a", EITHER),
        (dispatch(**CHOICE, default="b"), "inputs.a", YES),
        (dispatch(**CHOICE, required=True), "inputs.a", YES),
        ({"push": {"branches": ["main"], "paths": ["a"]}}, "github.event.ref == 'refs/heads/main'", YES),
        ({"push": {"branches": ["main"]}}, "github.event.before == 'a'", EITHER),
        ({"push": {"branches": ["main", "v*"]}}, "github.ref_name == 'v1'", EITHER),
        ("deployment_status", "github.event.workflow_run", YES),
        ("some_new_event", "github.event.pull_request", EITHER),
        ("push", "runner.debug == true", EITHER),
        ("create", "github.event.ref == 'v1'", EITHER),
    ],
)
def test_what_an_event_allows(ends, on, condition, expected):
    assert ends(workflow(on, last=job(asserting(condition)))) == expected


@pytest.mark.parametrize(
    ("runs_on", "expected"),
    [
        ({"group": "windows-fleet", "labels": ["large"]}, YES),
        ({"labels": "ubuntu-latest"}, NO),
        ("${{ vars.FAST && 'windows-large' || 'windows-latest' }}", YES),
        ("${{ vars.FAST && matrix.os || 'ubuntu-latest' }}", EITHER),
        ("${{ vars.RUNNER || 'ubuntu-latest' }}", EITHER),
        ("self-hosted", EITHER),
    ],
)
def test_the_platform_is_read_off_the_labels(ends, runs_on, expected):
    check = step("exit 1", if_="runner.os != 'Windows'", shell="bash")
    assert ends(workflow(last=job(check, runs_on=runs_on, strategy={"matrix": {"os": ["windows-2025"]}}))) == expected


@pytest.mark.parametrize(
    ("on", "expected"),
    [
        (["push", "merge_group", "pull_request"], ["pull_request", "merge_group"]),
        (["schedule", "workflow_call", "push"], ["push"]),
        (["schedule", "workflow_call"], ["workflow_call"]),
        (["schedule", "release"], ["schedule"]),
    ],
)
def test_the_events_on_which_a_gate_is_judged(tmp_path, on, expected):
    assert list(map(str, judged_events(project_of(tmp_path, workflow(on, test=TEST))[1]))) == expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("vars.A", "vars.B", True),
        ("vars.A", "!vars.A", False),
        ("true", "fromJSON('')", False),
        ("true", "always()", True),
    ],
)
def test_whether_two_jobs_can_run_together(tmp_path, one, other, expected):
    project, flow = project_of(tmp_path, workflow(one=job("ls", if_=one), other=job("ls", if_=other)))
    arguments = project, flow, events_of(flow)[0], *flow.jobs.values()
    assert (can_run(*arguments), runs_on(*arguments)) == (expected, expected)


def test_a_condition_that_is_an_error_never_starts_its_job(tmp_path):
    project, flow = project_of(tmp_path, workflow(a=job("ls", if_="fromJSON('')")))
    assert not may_run(project, flow, events_of(flow)[0], flow.jobs["a"])


NAMES = [f"job{number}" for number in range(7)]
STRICT, LAX = ("failure", "failure", "failure"), ("success", "success", "success")


@pytest.mark.parametrize(
    ("judge", "expected"),
    [
        (gate(NAMES, "test ${{ needs.job3.result }} = success"), [LAX] * 3 + [STRICT] + [LAX] * 3),
        (gate(NAMES, "set -- ${{ join(needs.*.result, ' ') }}; test $7 = success"), [LAX] * 6 + [STRICT]),
        (gate(NAMES, "exit 1", if_="failure()"), [("failure", "skipped", "skipped")] * 7),
        (gate(NAMES[:1], step("exit 1", if_=f"vars.OFF || {ANY_BAD}")), [("failure", "failure", "success")]),
        (gate(NAMES[:1], step("exit 1", if_=f"vars.ON && ({ANY_BAD})")), [("unknown", "unknown", "success")]),
        (gate(NAMES[:1], "exit 1"), [STRICT]),
    ],
)
def test_the_table_of_a_gate(tmp_path, judge, expected):
    project, flow = project_of(tmp_path, workflow(**dict.fromkeys(NAMES, TEST), gate=judge))
    assert list(gate_table(project, flow, flow.jobs["gate"]).values()) == expected


def test_a_called_workflow_that_downloads_files_may_learn_of_a_fault_from_them(ends):
    called = workflow("workflow_call", only=job({"uses": "actions/download-artifact@v4"}))
    assert (
        ends(
            workflow(test=TEST, last=job(uses=f"./{CALLED}", needs="test", if_="always()")), {CALLED: called}, "failure"
        )
        == DOUBT
    )
