"""How much a faulty condition, reference or filter matters, and the proof that is given."""

import pytest
from support import CHECKOUT, composite, job, only_finding, report, step, told, verdict, workflow

BOTH = ["pull_request", "push"]
ON_PUSH, ON_REQUEST = "github.event_name == 'push'", "github.event_name == 'pull_request'"
DEAD, NEVER, UNKNOWN = "warning dead-operand", "warning never-runs", "warning unknown-reference"
LINT = job("make lint")
ACTION = ".github/actions/a/action.yml"
FLAG = 'if git diff --quiet; then echo "x=false" >> $GITHUB_OUTPUT; else echo "x=true" >> $GITHUB_OUTPUT; fi'


def check_if(condition, **given):
    return job("make test", if_=condition, **given)


def flagged(jobs, files=None):
    return [each.job for each in report(jobs, files).findings]


def test_one_condition_is_judged_anew_wherever_it_could_mean_something_else():
    check = step("make test", if_=ON_REQUEST)
    assert flagged(workflow(BOTH, a=job(check), b=job(check, if_=ON_PUSH))) == ["b"]
    assert flagged(workflow(BOTH, a=job(check, if_=ON_REQUEST), b=job(check, if_=ON_PUSH))) == ["b"]
    jobs = {"a": check_if(ON_REQUEST), "up": check_if(ON_PUSH), "b": check_if(ON_REQUEST, needs="up")}
    assert flagged(workflow(BOTH, **jobs)) == ["b"]
    for condition in ("runner.os == 'Windows'", "github.actor != 'bot' && runner.os == 'Windows'"):
        check = step("make test", if_=condition)
        assert flagged(workflow(a=job(check, runs_on="windows-latest"), b=job(check))) == ["b"]


def test_steps_that_one_stale_value_switches_off_are_one_finding_and_missing_braces_are_each_their_own():
    def twice(condition):
        return report(workflow(a=job("make lint", *[step("make test", if_=condition)] * 2))).findings

    assert len(twice(ON_PUSH)) == 1
    assert len(twice("${{ vars.A }} == 'a'")) == 2


@pytest.mark.parametrize(
    ("first", "output", "expected"),
    [
        (step(FLAG, id="p"), "steps.p.outputs.x || steps.q.outputs.x", DEAD),
        (step(FLAG, id="p"), "steps.p.outputs.x || steps.q.outputs.x || 'true'", DEAD),
        (step(FLAG, id="p", if_="vars.A"), "steps.p.outputs.x || steps.q.outputs.x", ""),
        (step(FLAG, id="p"), "steps.p.outputs.x || 'true'", ""),
        (step(FLAG, id="p"), "steps.p.outputs.x == steps.q.outputs.x", ""),
        (step("./plan", id="p"), "steps.p.outputs.x || steps.q.outputs.x", ""),
    ],
)
def test_a_fallback_behind_a_flag_that_is_text(first, output, expected):
    plan = job(first, step("./plan", id="q", if_="vars.B"), outputs={"x": f"${{{{ {output} }}}}"})
    assert verdict(workflow(plan=plan)) == expected


@pytest.mark.parametrize(
    ("script", "condition", "level"),
    [
        ("echo no\nexit 1", "github.actor != 'bot' && steps.p.outcome == 'failure'", "warning"),
        ("echo no", "steps.p.outcome == 'failure'", "note"),
        ("exit 1", ON_PUSH, "note"),
    ],
)
def test_a_step_that_asserts_is_a_check_if_it_looks_at_a_result(script, condition, level):
    assert verdict(workflow(a=job(step("./plan", id="p"), step(script, if_=condition)))) == f"{level} never-runs"


@pytest.mark.parametrize(
    ("condition", "above", "words"),
    [
        (f"{ON_PUSH} && {ON_REQUEST}", {}, "its parts are never true together"),
        (f"{ON_REQUEST} && vars.A", {"if_": ON_PUSH}, "it is false on every run that gets this far"),
        ("github.event_name == 'pull_requests'", {}, "did you mean `pull_request`"),
        ("needs.up.result == 'failure'", {}, "add `always() &&`"),
        ("github.event_name == 'release'", {}, "can only be 'pull_request' or 'push', so"),
        ("github.event.release == 'a'", {}, "can only be null"),
        ("github.event == 'a'", {}, "can only be an object"),
    ],
)
def test_the_proof(condition, above, words):
    jobs = workflow(BOTH, lint=LINT, up=job("make", **above), test=check_if(condition, needs="up"))
    assert words in told(only_finding(jobs))


@pytest.mark.parametrize(
    ("condition", "above", "expected"),
    [
        (f"{ON_PUSH} || {ON_REQUEST}", {"if_": ON_PUSH}, DEAD),
        (f"{ON_PUSH} || vars.A", {"if_": ON_PUSH}, ""),
        ("false || needs.up.result == 'success' || needs.up.result == 'skipped'", {}, DEAD),
        ("vars.A == 'skipped' || vars.B", {}, ""),
        (f"{ON_PUSH} || github.event_name == 'schedule'", {}, "note dead-operand"),
    ],
)
def test_alternatives_that_the_implicit_success_rules_out(condition, above, expected):
    assert verdict(workflow(BOTH, lint=LINT, up=job("make", **above), test=check_if(condition, needs="up"))) == expected


def test_a_step_of_an_action_sees_the_steps_before_it():
    later = step("make test", shell="bash", if_="steps.p.outcome == 'failure'")
    assert verdict(workflow(a=job("ls")), {ACTION: composite(step("./plan", shell="bash", id="p"), later)}) == NEVER


def test_a_wrong_operand_matters_in_a_release():
    wrong = "vars.A == 'x' && github.event != 'push'"
    assert verdict(workflow("release", out=job("npm publish", if_=wrong))) == DEAD
    assert verdict(workflow("release", out=job("ls", if_=wrong))) == "note dead-operand"


def test_each_negation_turns_a_flag_that_is_text_over():
    def said(condition):
        return only_finding(workflow(a=job(step(FLAG, id="p"), step("make test", if_=condition)))).message

    assert said("!!steps.p.outputs.x").endswith("always true")
    assert said("!!!steps.p.outputs.x").endswith("always false")


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (job("./nightly.sh"), ""),
        (job("./nightly.sh", outputs={"a": "b"}), NEVER),
        (job("echo hello"), NEVER),
    ],
)
def test_a_trigger_is_not_idle_if_another_job_works_on_it(other, expected):
    assert verdict(workflow(["push", "schedule"], other=other, test=check_if(ON_PUSH))) == expected


def test_an_idle_trigger_is_shown_at_the_condition_that_skips_the_checks():
    text = f"""
        on: [push, schedule]
        jobs:
          plan: {{runs-on: x, if: {ON_PUSH}, steps: [run: ls]}}
          test: {{runs-on: x, needs: plan, steps: [run: pytest]}}
          lint: {{runs-on: x, needs: plan, if: vars.A, steps: [run: mypy .]}}
        """
    assert only_finding(text).job == "lint"


@pytest.mark.parametrize(
    ("checks", "level"),
    [
        ([[CHECKOUT, "commitlint ${{ github.event.pull_request.title }}"]], "note"),
        ([["commitlint"]], "note"),
        ([["commitlint"], [CHECKOUT, "pytest"]], "warning"),
        ([[CHECKOUT, "pytest"]], "warning"),
    ],
)
def test_only_a_check_of_the_request_itself_has_nothing_to_do_in_the_queue(checks, level):
    jobs = {f"job{number}": job(*steps, if_=ON_REQUEST) for number, steps in enumerate(checks)}
    assert verdict(workflow(["pull_request", "merge_group"], **jobs)) == f"{level} never-runs"


def test_a_comment_on_the_first_line_can_explain_an_idle_queue():
    text = f"""
        on: [pull_request, merge_group] # must report in the merge queue
        jobs:
          test: {{runs-on: x, if: {ON_REQUEST}, steps: [uses: actions/checkout@v5, run: pytest]}}
        """
    assert verdict(text) == "note never-runs"


@pytest.mark.parametrize(
    ("on", "words"),
    [
        ({"push": {"paths": ["/src"]}}, "without a leading"),
        ({"push": {"paths": ["!docs"]}}, "only takes back what an earlier pattern matched"),
        ({"push": {"paths": ["a", "!a"]}}, "a later `!` pattern takes back everything"),
    ],
)
def test_why_a_filter_matches_nothing(on, words):
    finding = only_finding(workflow(on, hello=job("echo hello"), test=LINT))
    assert finding.level == "warning"
    assert words in told(finding)


@pytest.mark.parametrize(
    "on",
    [
        {"push": {"paths": ["./src/**", "lib/**"]}},
        {"push": {"branches": ["!**"], "tags": ["v*"]}},
        {"workflow_run": {"workflows": ["In a file that is not here"]}},
    ],
)
def test_filters_that_may_match(on):
    assert verdict(workflow(on, test=LINT)) == ""


def plan(value="${{ steps.typo.outputs.x }}"):
    return job(step("./plan", id="p"), outputs={"x": value, "y": "${{ steps.p.outputs.y }}"})


@pytest.mark.parametrize(
    ("jobs", "expected"),
    [
        ({"a": job(step("ls", if_="steps.no.outputs.x"))}, UNKNOWN),
        ({"a": job(step("ls", if_="steps.no.outputs.x || vars.A"))}, "note unknown-reference"),
        ({"a": job('echo a\ntest "${{ steps.no.outputs.x }}" != bad')}, UNKNOWN),
        ({"a": job('./go\ntest "${{ steps.no.outputs.x }}" != bad')}, "note unknown-reference"),
        ({"a": check_if("inputs.absent")}, UNKNOWN),
        (
            {"a": job(step("./plan", id="p"), step("make test", if_="inputs.no || steps.p.outputs.x"))},
            "note unknown-reference",
        ),
        ({"plan": plan(), "b": check_if("vars.A && needs.plan.outputs.x != 'a'", needs="plan")}, UNKNOWN),
        ({"plan": plan(), "b": check_if("needs.plan.outputs.y", needs="plan")}, "note unknown-reference"),
        ({"plan": plan()}, "note unknown-reference"),
        (
            {
                "plan": plan("a"),
                "b": job("echo ${{ toJSON(needs.plan.outputs) }} ${{ needs.*.outputs.z }}", needs="plan"),
            },
            "",
        ),
    ],
)
def test_when_a_reference_to_nothing_matters(jobs, expected):
    assert verdict(workflow(**jobs)) == expected


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ("steps.a.outputs.y", "note unknown-reference"),
        ("steps.a.outputs.x", ""),
        ("steps.a.outputs", ""),
        ("steps.*.outputs.y", ""),
    ],
)
def test_the_outputs_of_a_local_action_are_known(read, expected):
    files = {ACTION: composite("ls", outputs={"x": {"value": "1"}})}
    reader = f"echo '${{{{ toJSON({read}) }}}}'"
    assert verdict(workflow(a=job(step(uses="./.github/actions/a", id="a"), reader)), files) == expected


def test_only_an_ancestor_may_leak_into_a_jobs_condition():
    jobs = {"far": LINT, "aside": LINT, "near": job("make", needs="far")}
    for name, words in (("far", "only an indirect need"), ("aside", "not among the direct needs")):
        finding = only_finding(workflow(**jobs, test=check_if(f"needs.{name}.result == 'success'", needs="near")))
        assert words in told(finding)


def test_a_reference_in_a_condition_is_shown_there():
    text = """
        on: push
        jobs:
          test:
            runs-on: x
            steps:
              - name: Unless steps.no.outputs.x
                if: steps.no.outputs.x
                run: pytest
        """
    assert only_finding(text).place[1:3] == (7, 13)


@pytest.mark.parametrize(
    ("axis", "level"),
    [
        ({"run": [1, 2]}, "note"),
        ({"run": ["a", "b"]}, "warning"),
        ({"node": [20, 22]}, "warning"),
        ({"containers": ["1", "2"]}, "note"),
        ({"any": [1, 2, 3]}, "note"),
        ({"shard": [1, 2, 3]}, "warning"),
        ({"pydantic": [1, 2]}, "warning"),
        ({"run": [1, "a"]}, "warning"),
    ],
)
def test_only_numbered_repeats_may_differ_in_name_alone(axis, level):
    unit = job("pytest ${{ matrix.db }}", strategy={"matrix": {"db": ["a", "b"], **axis}})
    assert verdict(workflow(unit=unit)) == f"{level} unused-matrix"


def test_a_job_that_never_runs_on_the_only_trigger_is_reported_once():
    assert verdict(workflow({"schedule": [{"cron": "0 0 * * *"}]}, test=check_if(ON_PUSH))) == NEVER


def test_a_fallback_is_alive_if_the_flags_step_may_be_skipped():
    outputs = {"x": "${{ steps.p.outputs.x || steps.q.outputs.x }}"}
    other = step("./plan", id="q")
    assert verdict(workflow(plan=job(step(FLAG, id="p", if_="vars.A"), other, outputs=outputs))) == ""
    assert verdict(workflow(plan=job(step(FLAG, id="p"), other, outputs=outputs))) == DEAD


def test_a_fallback_behind_a_flag_from_another_job_is_dead_too():
    plan = job(step(FLAG, id="p"), outputs={"x": "${{ steps.p.outputs.x }}"})
    relay = job(step("./plan", id="q"), needs="plan", outputs={"x": "${{ needs.plan.outputs.x || steps.q.outputs.x }}"})
    assert verdict(workflow(plan=plan, relay=relay)) == DEAD


def test_a_steps_outcome_is_never_true():
    condition = "steps.p.outcome == 'true'"
    assert flagged(workflow(a=job(step(FLAG, id="p"), step("make test", if_=condition)))) == ["a"]


def test_an_output_of_another_job_is_searched_even_when_it_is_held_against_true():
    plan = job("ls", outputs={"x": "yes"})
    assert flagged(workflow(plan=plan, a=check_if("needs.plan.outputs.x == 'true'", needs="plan"))) == ["a"]


def test_a_step_with_a_missing_reference_is_judged_as_a_step():
    condition = "success() && needs.absent.result == 'success' || steps.p.outcome == 'failure'"
    assert verdict(workflow(a=job(step("./plan", id="p"), step("make test", if_=condition)))) == UNKNOWN
