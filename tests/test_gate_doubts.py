"""Where a gate's verdict lies outside what is simulated, and the reasons that lower a leak to a note."""

import pytest
from support import ANY_BAD, CHECKOUT, gate, job, report, step, verdict, workflow

TEST, LINT = job("make test"), job("make lint")
NEEDS = {"NEEDS": "${{ toJSON(needs) }}"}
TOKEN = {"GH_TOKEN": "${{ github.token }}"}
ONLY_TEST = step("exit 1", if_="needs.test.result != 'success'")
FAILURE, HIDDEN = "error gate-ignores-failure", "error gate-hidden-failure"


def with_gate(*steps, **given):
    return workflow(test=TEST, lint=LINT, gate=gate(["test", "lint"], *steps, **given))


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (step("./decide", env=NEEDS), "`./decide` is handed the results"),
        (step("./decide", env=TOKEN), "has a token"),
        (step("curl -f https://api.github.com/repos/a/b/actions/runs/1/jobs"), "asks GitHub's API"),
        (step(uses="someone/wait-for-jobs@v1"), "can ask GitHub's API"),
        (step(uses="someone/decide@v1", with_=NEEDS), "`someone/decide` is handed the results"),
        (step(uses="actions/download-artifact@v5"), "reads artifacts"),
        (step(". ./missing.sh", env=NEEDS), "is handed the results"),
        (step("getopts a b", env=NEEDS), "not modelled"),
        (step(uses="re-actors/alls-green@v1", with_={"jobs": "${{ vars.JOBS }}"}), "not known"),
    ],
)
def test_a_step_that_could_catch_the_rest_makes_the_gate_undecided(more, reason):
    found = report(with_gate(ONLY_TEST, more))
    assert not found.findings
    assert reason in found.undecided[0].reason


@pytest.mark.parametrize(
    "more",
    [
        step("./decide"),
        step("curl -f https://example.com/ping"),
        step(uses="someone/decide@v1"),
        step(". ./missing.sh"),
        step("getopts a b"),
        step('echo "$NEEDS" >> "$GITHUB_STEP_SUMMARY"', env=NEEDS),
        CHECKOUT,
    ],
)
def test_a_step_that_cannot_see_the_results_excuses_nothing(more):
    assert verdict(with_gate(more, ONLY_TEST)) == FAILURE


@pytest.mark.parametrize(
    ("saving", "expected"),
    [
        ('echo "$NEEDS" > needs.json', "undecided"),
        ('echo "LINT=${{ needs.lint.result }}" >> $GITHUB_ENV', "undecided"),
        ('echo "$NEEDS" >> $GITHUB_STEP_SUMMARY', FAILURE),
    ],
)
def test_results_left_behind_reach_a_later_program(saving, expected):
    assert verdict(with_gate(step(saving, env=NEEDS), step("./decide"), ONLY_TEST)) == expected


@pytest.mark.parametrize(
    ("action", "inputs", "expected"),
    [
        ("re-actors/alls-green", {"jobs": "${{ toJSON(needs) }}", "allowed-skips": "test"}, HIDDEN),
        ("re-actors/alls-green", {"jobs": "${{ toJSON(needs) }}", "allowed-skips": '["test"]'}, HIDDEN),
        ("re-actors/alls-green", {"jobs": "${{ toJSON(needs) }}", "allowed-skips": "other"}, ""),
        ("matrix-org/done-action", {"needs": "${{ toJSON(needs) }}", "skippable": "other\ntest"}, HIDDEN),
        ("matrix-org/done-action", {"needs": "${{ toJSON(needs) }}", "skippable": "other"}, ""),
    ],
)
def test_gate_actions_accept_only_the_skips_that_they_are_given(action, inputs, expected):
    judge = gate(["test"], step(uses=f"{action}@v1", with_=inputs))
    assert verdict(workflow(build=job("make build"), test=job("make test", needs="build"), gate=judge)) == expected


@pytest.mark.parametrize("jobs", ["${{ needs }}", "${{ toJSON(needs.*.result) }}", "{}"])
def test_a_gate_action_with_unusable_input_is_never_called_sound(jobs):
    found = report(with_gate(step(uses="re-actors/alls-green@v1", with_={"jobs": jobs})))
    assert [each.verdict for each in found.gates] == ["undecided"]


def commented(comment, condition):
    return f"""
    on: pull_request
    jobs:
      test: {{runs-on: ubuntu-latest, steps: [run: make test]}}
      lint: {{runs-on: ubuntu-latest, steps: [run: make lint]}}
      gate:
        # {comment}
        needs: [test, lint]
        if: always()
        runs-on: ubuntu-latest
        steps:
          - if: {condition}
            run: exit 1
    """


@pytest.mark.parametrize(
    ("comment", "condition", "expected"),
    [
        ("Cancelled jobs are fine.", "contains(needs.*.result, 'failure')", "note gate-ignores-cancel"),
        ("Cancel old runs.", "contains(needs.*.result, 'failure')", "warning gate-ignores-cancel"),
        ("Skipped jobs are fine.", "contains(needs.*.result, 'failure')", "warning gate-ignores-cancel"),
        ("Cancelled jobs are fine.", "needs.test.result != 'success'", FAILURE),
        ("lint is allowed to fail.", "needs.test.result != 'success'", "note gate-ignores-failure"),
        ("Tests come first. lint is allowed to fail.", "needs.test.result != 'success'", "note gate-ignores-failure"),
        ("lint comes first. Docs are allowed to fail.", "needs.test.result != 'success'", FAILURE),
    ],
)
def test_a_comment_excuses_only_what_it_speaks_of(comment, condition, expected):
    assert verdict(commented(comment, condition)) == expected


@pytest.mark.parametrize(
    ("tolerated", "strict", "level"), [(1, 1, "note"), (2, 2, "note"), (1, 2, "error"), (0, 2, "error")]
)
def test_a_job_that_is_built_never_to_fail_is_a_note(tolerated, strict, level):
    steps = [step("./probe", continue_on_error=True)] * tolerated + [step("./plan", id="plan")] * strict
    for number, each in enumerate(steps):
        steps[number] = each | {"id": f"s{number}"}
    plan = job(*steps, outputs={"go": "${{ steps.s1.outputs.go }}"})
    found = report(workflow(plan=plan, test=job("make test", needs="plan"), gate=gate(["test"])))
    assert [each.level for each in found.findings if each.rule == "gate-hidden-failure"] == [level]


@pytest.mark.parametrize(("allowed", "level"), [("lint", "note"), ("${{ 'lint' }}", "note")])
def test_a_failure_that_alls_green_is_told_to_allow_is_a_note(allowed, level):
    judge = step(uses="re-actors/alls-green@v1", with_={"jobs": "${{ toJSON(needs) }}", "allowed-failures": allowed})
    assert verdict(with_gate(judge)) == f"{level} gate-ignores-failure"


@pytest.mark.parametrize(("events", "level"), [(["pull_request", "merge_group"], "note"), (["pull_request"], "error")])
def test_a_hidden_failure_that_the_merge_queue_catches_is_a_note(events, level):
    strict_in_queue = f"{ANY_BAD} || (github.event_name == 'merge_group' && needs.test.result == 'skipped')"
    jobs = {"build": job("make build"), "test": job("make test", needs="build")}
    judge = gate(["test"], step("exit 1", if_=strict_in_queue))
    assert verdict(workflow(events, **jobs, gate=judge)) == f"{level} gate-hidden-failure"


@pytest.mark.parametrize(
    ("waiter", "level"), [({}, "note"), ({"check-name": "test"}, "error"), ({"check-regexp": "t.*"}, "error")]
)
def test_a_job_that_waits_for_every_check_lowers_a_leak(waiter, level):
    waits = workflow(wait=job(step(uses="lewagon/wait-on-check-action@v1", with_=waiter)))
    found = report(with_gate(ONLY_TEST), {".github/workflows/wait.yml": waits})
    assert [each.level for each in found.findings] == [level]


@pytest.mark.parametrize(
    ("name", "runs", "is_gate"),
    [
        ("all-done", "echo done", True),
        ("all-done", "echo ${{ github.sha }}", True),
        ("banner", "echo done", True),
        ("banner", "echo ${{ github.sha }}", False),
        ("banner", "echo a\necho b\necho c", True),
        ("banner", "echo a\necho b\necho c\necho d", False),
        ("tests-failed", "echo done", False),
        ("all-done", "./wrap-up", False),
    ],
)
def test_a_last_job_that_does_nothing_is_a_gate(name, runs, is_gate):
    found = report(workflow(test=TEST, **{name: job(runs, needs="test")}))
    assert [each.job for each in found.gates] == [name] * is_gate


@pytest.mark.parametrize("more", [{"outputs": {"a": "b"}}, {"environment": "production"}])
def test_a_last_job_with_outputs_or_an_approval_is_no_gate(more):
    assert not report(workflow(test=TEST, done=job("echo done", needs="test", **more))).gates


def test_results_handed_to_a_remote_workflow_are_undecided():
    remote = job(uses="a/b/.github/workflows/check.yml@v1", needs=["test"], if_="always()", with_=NEEDS)
    assert verdict(workflow(test=TEST, gate=remote), require=["gate / check"]) == "undecided"


@pytest.mark.parametrize(
    ("command", "expected"), [("rm -f ok", "undecided"), ("mv o* gone", "undecided"), ("rm other", FAILURE)]
)
def test_a_file_that_may_have_been_removed_is_not_taken_to_exist(command, expected):
    assert verdict(with_gate("echo > ok", step(command, if_=ANY_BAD), "test -f ok")) == expected


@pytest.mark.parametrize(("second", "level"), [("make test", "note"), ("mypy .", "error")])
def test_a_failure_that_starts_a_second_try_is_a_note(second, level):
    judge = gate(["test", "again"], step("exit 1", if_="!contains(needs.*.result, 'success')"))
    found = report(workflow(test=TEST, again=job(second, needs="test", if_="failure()"), gate=judge))
    assert [each.level for each in found.findings] == [level]


@pytest.mark.parametrize(("read", "expected"), [("env.bad", ""), ("env.BAD", ""), ("env.GOOD", FAILURE)])
@pytest.mark.parametrize("on_job", [True, False])
def test_a_condition_reads_the_variable_that_it_names_in_any_case(read, expected, on_job):
    env = {"env": {"GOOD": "false", "BAD": f"${{{{ {ANY_BAD} }}}}"}}
    last = step("exit 1", if_=f"{read} == 'true'", **({} if on_job else env))
    assert verdict(with_gate(ONLY_TEST, last, **(env if on_job else {}))) == expected


def test_jq_reads_results_beside_unknown_outputs_but_not_the_outputs():
    plan = job(step("./plan", id="p"), outputs={"go": "${{ steps.p.outputs.go }}"})

    def judged(program):
        return verdict(workflow(plan=plan, gate=gate(["plan"], step(f"jq -e '{program}' <<< \"$NEEDS\"", env=NEEDS))))

    assert judged('.plan.result != "cancelled"') == FAILURE
    assert judged('.plan.result == "success" or .plan.outputs.go == "no"') in ("", "undecided")


def test_a_result_passed_on_through_a_steps_output_reaches_a_later_program():
    first = step('echo "r=${{ needs.lint.result }}" >> $GITHUB_OUTPUT', id="s")
    assert verdict(with_gate(first, step("./decide ${{ steps.s.outputs.r }}"), ONLY_TEST)) == "undecided"


def test_a_gate_can_read_the_status_of_its_own_earlier_steps():
    soft = step("exit 1", if_="needs.lint.result != 'success'")
    assert verdict(with_gate(soft, step('[ "${{ job.status }}" = success ]', if_="always()"), ONLY_TEST)) == ""
    assert verdict(with_gate(step("exit 1", if_="job.status != 'success'"), ONLY_TEST)) == FAILURE


def test_an_idle_last_job_is_a_gate_if_any_job_above_it_checks():
    jobs = workflow(hello=job("echo hello"), test=TEST, done=job("echo done", needs=["hello", "test"]))
    assert [each.job for each in report(jobs).gates] == ["done"]


def test_a_called_gate_fails_if_any_of_its_jobs_does():
    called = workflow(
        {"workflow_call": {"inputs": {"r": {"type": "string"}}}},
        hello=job("echo hello"),
        judge=job('[ "${{ inputs.r }}" = success ]'),
    )
    given = {"r": "${{ needs.test.result }}"}
    caller = job(uses="./.github/workflows/judge.yml", needs="test", if_="always()", with_=given)
    found = report(workflow(test=TEST, gate=caller), {".github/workflows/judge.yml": called})
    assert [(each.job, each.verdict) for each in found.gates] == [("gate", "sound")]


def test_a_job_that_asserts_in_order_to_give_outputs_is_no_gate():
    plan = job(step("exit 1", if_=ANY_BAD), needs="test", if_="always()", outputs={"a": "b"})
    assert not report(workflow(test=TEST, plan=plan)).gates


@pytest.mark.parametrize(
    ("path", "change", "expected"),
    [
        ("state", "echo bad > ./state", ""),
        ("state", "sed -i s/good/bad/ state", "undecided"),
        ("state", "cp other state", "undecided"),
        ("state", "rm ./state", "undecided"),
        ("out/state", "rm -r out/", "undecided"),
        ("/var/state", "rm /var/s*", "undecided"),
        ("state", "cat state", FAILURE),
        ("state", "rm state.old", FAILURE),
    ],
)
def test_a_file_that_a_program_may_have_changed_is_no_longer_known(path, change, expected):
    steps = f"echo good > {path}", step(change, if_=ANY_BAD), f"grep -q good {path}"
    assert verdict(with_gate(*steps)) == expected
