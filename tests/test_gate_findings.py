"""Which gate answers for a leak, how much the leak matters, and what is said of it."""

import json

import pytest
from support import ANY_BAD, CHECKOUT, gate, job, only_finding, report, step, told, verdict, workflow

TEST, LINT = job("make test"), job("make lint")
LEGS = job("make test N=${{ matrix.n }}", strategy={"matrix": {"n": [1, 2]}})
ONLY_FAILURE = step("exit 1", if_="contains(needs.*.result, 'failure')")
QUEUE = ["pull_request", "merge_group"]
MISSING, CHOSEN = "warning gate-missing-job", "note gate-missing-job"


def named(prefix, count, each=TEST):
    return {f"{prefix}{number}": each for number in range(count)}


def test_a_cancellation_is_told_of_a_plain_job_and_a_failure_of_the_first():
    jobs = {"legs": LEGS, "lint": LINT}
    assert only_finding(workflow(**jobs, gate=gate([*jobs], ONLY_FAILURE))).escaped == ("lint", "legs")
    assert only_finding(workflow(**jobs, gate=gate([*jobs], "echo ok"))).escaped == ("legs", "lint")


def test_the_witness_is_that_of_the_job_that_is_named_first_even_in_a_group():
    jobs = {"legs": LEGS, **named("job", 5)}
    finding = only_finding(workflow(**jobs, gate=gate([*jobs], ONLY_FAILURE)))
    assert finding.witness[0].text == "`job0` is cancelled or times out"
    assert finding.message.startswith("`gate` passes when `job0`, `job1`, `job2`, `job3` or 2 more is")


def test_four_names_are_listed_whole():
    jobs = named("j", 4)
    assert "`j0`, `j1`, `j2` or `j3` fails" in only_finding(workflow(**jobs, gate=gate([*jobs], "echo ok"))).message


def test_of_two_gates_in_a_row_the_required_one_answers():
    jobs = workflow(test=TEST, inner=gate(["test"], ONLY_FAILURE), outer=gate(["inner"]))
    assert only_finding(jobs).job == "inner"
    assert only_finding(jobs, require=["outer"]).job == "outer"


def test_two_gates_side_by_side_both_answer():
    jobs = workflow(test=TEST, one=gate(["test"], ONLY_FAILURE), other=gate(["test"], ONLY_FAILURE))
    assert [each.job for each in report(jobs).findings] == ["one", "other"]


def test_a_skip_that_lets_everything_through_is_one_finding_whatever_each_job_is_for():
    finding = only_finding(workflow(test=TEST, beta=TEST, done=job("echo ok", needs=["test", "beta"])))
    assert (finding.level, finding.escaped) == ("warning", ("test", "beta"))
    assert verdict(workflow(beta=TEST, done=job("echo ok", needs="beta"))) == "warning gate-skipped"


def test_a_deliberate_skip_does_not_hide_another_leak():
    judge = gate(["test", "beta"], ONLY_FAILURE, if_="always() && needs.beta.result != 'failure'")
    assert verdict(workflow(test=TEST, beta=TEST, gate=judge)) == "warning gate-ignores-cancel, note gate-skipped"


def test_a_gate_may_be_off_in_the_merge_queue_when_another_stands_in():
    def only_on(event):
        return gate(["test"], if_=f"always() && github.event_name == '{event}'")

    assert verdict(workflow(QUEUE, test=TEST, one=only_on("pull_request"), other=only_on("merge_group"))) == ""
    assert verdict(workflow([*QUEUE, "pull_request_target"], test=TEST, one=only_on("pull_request"))) == (
        "error gate-skipped"
    )


def test_the_merge_queue_excuses_a_leak_only_if_it_catches_every_job():
    strict = f"{ANY_BAD} || (github.event_name == 'merge_group' && needs.test.result == 'skipped')"
    jobs = {"a": TEST, "b": TEST, "test": job("make test", needs="a"), "lint": job("make lint", needs="b")}
    found = report(workflow(QUEUE, **jobs, gate=gate(["test", "lint"], step("exit 1", if_=strict))))
    assert [(each.level, each.escaped) for each in found.findings] == [("error", ("a", "b"))]


@pytest.mark.parametrize(
    ("condition", "level"),
    [
        (f"always() && github.repository == 'a/b' && ({ANY_BAD})", "warning"),
        ("always() && (needs.test.result == 'failure' || needs.test.result == 'cancelled')", "error"),
    ],
)
def test_undocumented_behaviour_lowers_a_leak_only_where_it_would_catch_it(condition, level):
    jobs = {"build": job("make build"), "test": job("make test", needs="build")}
    assert only_finding(workflow(**jobs, gate=gate(["test"], "exit 1", if_=condition))).level == level


def test_a_gate_that_runs_only_after_a_merge_gives_a_note():
    on = {"pull_request": None, "push": {"branches": ["main"]}}
    late = gate(["test"], ONLY_FAILURE, if_="always() && github.event_name == 'push'")
    finding = only_finding(workflow(on, test=TEST, gate=late))
    assert (finding.level, finding.witness[-1].text) == ("note", "the gate does not run before a merge")


def test_the_summary_names_each_gate_and_judges_it_by_the_jobs_above_it():
    allowed = step(uses="re-actors/alls-green@v1", with_={"jobs": "${{ toJSON(needs) }}", "allowed-failures": "lint"})
    jobs = {"inner": gate(["lint"], allowed), "outer": gate(["inner"]), "other": gate(["test"], name="Tests pass")}
    found = report(workflow(test=TEST, lint=LINT, **jobs))
    assert {each.name: each.verdict for each in found.gates} == {
        "inner": "leaks",
        "outer": "leaks",
        "Tests pass": "sound",
    }


def with_comments(above_lint="", in_gate="", after_gate=""):
    return f"""
        on: pull_request
        jobs:
          test: {json.dumps(TEST)}
          {above_lint}
          lint: {json.dumps(LINT)}
          gate:
            needs: [test]
            if: always()
            runs-on: x
            steps:
              - run: test ${{{{ needs.test.result }}}} = success
            {in_gate}
          {after_gate}
          later: {{needs: gate, runs-on: x, steps: [run: ./later]}}
        """


@pytest.mark.parametrize(
    ("comments", "expected"),
    [
        ({"above_lint": "# Not required."}, CHOSEN),
        ({"in_gate": "# lint is left out"}, CHOSEN),
        ({"above_lint": "# Style."}, MISSING),
        ({"in_gate": "# lint-docs is left out"}, MISSING),
        ({"after_gate": "# lint is left out"}, MISSING),
    ],
)
def test_a_comment_says_why_a_job_is_left_out(comments, expected):
    assert verdict(with_comments(**comments)) == expected


@pytest.mark.parametrize(
    ("outside", "expected"),
    [
        (job("pytest", if_="vars.SLOW == 'yes'"), CHOSEN),
        (job("cargo build"), CHOSEN),
        (job("cargo build", name="Build"), MISSING),
    ],
)
def test_which_jobs_outside_the_gate_look_chosen(outside, expected):
    assert verdict(workflow(test=TEST, lint=LINT, other=outside, gate=gate(["test", "lint"]))) == expected


@pytest.mark.parametrize(
    ("gates", "covered", "forgotten", "chosen", "expected"),
    [
        (1, 3, 2, 0, MISSING),
        (1, 3, 3, 0, CHOSEN),
        (1, 1, 2, 0, CHOSEN),
        (1, 10, 3, 0, MISSING),
        (1, 10, 4, 0, CHOSEN),
        (2, 3, 2, 0, MISSING),
        (3, 3, 2, 0, CHOSEN),
        (3, 3, 1, 0, MISSING),
        (1, 2, 1, 2, f"{CHOSEN}, {MISSING}"),
        (1, 2, 1, 3, CHOSEN),
    ],
)
def test_a_gate_that_leaves_much_out_is_selective(gates, covered, forgotten, chosen, expected):
    inside = named("in", covered)
    jobs = inside | named("out", forgotten) | named("coverage-", chosen) | named("gate", gates, gate([*inside]))
    assert verdict(workflow(**jobs)) == expected


def test_a_gate_with_no_needs_has_forgotten_every_check():
    finding = only_finding(workflow(a=job(CHECKOUT, "cargo build"), gate=job(ONLY_FAILURE, if_="always()")))
    assert (finding.level, finding.escaped) == ("warning", ("a",))


def test_the_story_of_a_hidden_failure():
    jobs = {"build": job("make build"), "test": job("make test", needs="build")}
    assert "`build` fails\n`test` is skipped\n`gate` sees 'skipped', and succeeds" in told(
        only_finding(workflow(**jobs, gate=gate(["test"])))
    )


PLAN = job(step("./plan", id="p"), outputs={"go": "${{ steps.p.outputs.go }}"})
GO = "needs.plan.outputs.go"
OPEN = job("make test", needs="plan", if_=f"!cancelled() && {GO} != 'false'")


@pytest.mark.parametrize(
    ("jobs", "level"),
    [
        ({"test": OPEN}, "note"),
        ({"test": OPEN, "lint": job("make lint", needs="plan")}, "error"),
        ({"test": job("ls", step("make test", if_=GO), needs="plan", if_="always()")}, "error"),
        ({"test": OPEN | {"env": {"ONLY": f"${{{{ {GO} }}}}", "SHA": "${{ github.sha }}"}}}, "error"),
        ({"plan": job("pytest", outputs={"go": "a"}), "test": OPEN}, "error"),
    ],
)
def test_a_planner_whose_failure_lets_every_check_run_is_a_note(jobs, level):
    finding = only_finding(workflow(**{"plan": PLAN} | jobs, gate=gate([key for key in jobs if key != "plan"])))
    assert (finding.level, finding.escaped) == (level, ("plan",))


@pytest.mark.parametrize(
    ("name", "script", "needs", "expected"),
    [
        ("package", "echo TODO", ["test"], "note gate-skipped"),
        ("package", "echo TODO", ["test", "legs"], "warning gate-skipped"),
        ("package", "echo TODO", ["legs"], "warning gate-skipped"),
        ("package", "echo all passed", ["test"], "warning gate-skipped"),
        ("package", "true", ["test"], "warning gate-skipped"),
        ("required", "echo TODO", ["test"], "warning gate-skipped"),
        ("results", "echo a >> $GITHUB_STEP_SUMMARY", ["test"], ""),
        ("required", "echo a >> $GITHUB_STEP_SUMMARY", ["test"], "warning gate-skipped"),
    ],
)
def test_an_idle_job_may_be_a_placeholder_or_a_report(name, script, needs, expected):
    above = {key: {"test": TEST, "legs": LEGS}[key] for key in needs}
    assert verdict(workflow(**above, **{name: job(script, needs=needs)})) == expected


def test_a_job_that_only_explains_a_failure_is_no_gate():
    assert verdict(workflow(test=TEST, help=job("echo run make fmt", needs="test", if_="failure()"))) == ""


CALL = job(uses="./.github/workflows/ci.yml")


@pytest.mark.parametrize(
    ("on", "caller", "expected"),
    [
        ("workflow_call", workflow(call=CALL, gate=gate(["call"])), CHOSEN),
        (["workflow_call", "schedule"], workflow(call=CALL, again=CALL, gate=gate(["call"])), CHOSEN),
        (["workflow_call", "pull_request"], workflow(call=CALL, gate=gate(["call"])), MISSING),
        ("workflow_call", workflow(call=CALL), MISSING),
    ],
)
def test_the_gate_of_a_caller_sees_every_job_of_the_called_workflow(on, caller, expected):
    found = report(workflow(on, test=TEST, lint=LINT, gate=gate(["test"])), {".github/workflows/caller.yml": caller})
    assert [f"{each.level} {each.rule}" for each in found.findings if "ci.yml" in each.place.path] == [expected]


@pytest.mark.parametrize(
    ("name", "outside", "expected"),
    [("units-pass", "lint", CHOSEN), ("units-pass", "unit-c", MISSING), ("pass", "lint", MISSING)],
)
def test_a_gate_that_is_named_for_its_needs_answers_for_their_like(name, outside, expected):
    jobs = dict.fromkeys(["unit-a", "unit-b", outside], TEST)
    assert verdict(workflow(**jobs, **{name: gate(["unit-a", "unit-b"])})) == expected


def test_a_gate_that_is_off_in_the_merge_queue_may_have_a_stand_in_there():
    def only_on(event):
        return gate(["test"], if_=f"always() && github.event_name == '{event}'", name="Gate")

    assert "gate-skipped" in verdict(workflow(QUEUE, test=TEST, gate=only_on("pull_request")))
    assert verdict(workflow(QUEUE, test=TEST, gate=only_on("pull_request"), queued=only_on("merge_group"))) == ""


def test_a_filter_that_is_given_a_file_of_results_leaves_the_gate_undecided():
    script = "echo '${{ toJSON(needs) }}' > r\nawk -f judge.awk r"
    assert verdict(workflow(test=TEST, gate=gate(["test"], script))) == "undecided"
    assert (
        verdict(workflow(test=TEST, gate=gate(["test"], script.replace("awk -f judge.awk", "column")))) == "undecided"
    )


@pytest.mark.parametrize(("needs", "comparison"), [("needs: test", "== 'failed'"), ("", "!= 'success'")])
def test_a_faulty_condition_is_part_of_a_leak_up_to_the_gates_last_line_and_no_further(needs, comparison):
    text = f"""
        on: pull_request
        jobs:
          test: {{runs-on: x, steps: [run: make test]}}
          gate:
            {needs}
            if: always()
            runs-on: x
            steps:
              - run: exit 1
                if: needs.test.result {comparison}
          other: {{if: github.event_name == 'pull', runs-on: x, steps: [run: echo a]}}
    """
    assert [each.job for each in report(text).findings] == ["gate", "other"]


def test_two_required_gates_of_one_name_are_no_duplicates():
    jobs = workflow(
        test=TEST,
        lint=LINT,
        one=gate(["test"], name="Gate"),
        two=job(step("exit 1", if_=ANY_BAD), needs="lint", name="Gate"),
    )
    assert "duplicate-check-name" not in verdict(jobs, require=["Gate"])


def test_a_job_that_writes_a_summary_in_any_of_its_steps_is_no_gate():
    assert verdict(workflow(test=TEST, last=gate(["test"], "echo a", "echo b >> $GITHUB_STEP_SUMMARY"))) == ""
    assert verdict(workflow(test=TEST, last=gate(["test"], "echo a", "echo b"))) != ""


def test_a_planner_does_not_fail_open_if_an_unknown_can_then_skip_a_check():
    plan = job(step("./plan", id="p"), outputs={"go": "${{ steps.p.outputs.go }}"})

    def level(condition):
        test = job("make test", needs="plan", if_=f"!cancelled() && ({condition})")
        return {each.level for each in report(workflow(plan=plan, test=test, gate=gate(["test"]))).findings}

    assert level("needs.plan.outputs.go != 'no'") == {"note"}
    assert level("needs.plan.result == 'success' || vars.ALL") == {"error"}
