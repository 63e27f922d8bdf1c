"""The short cuts that keep the search small change no answer, and its limits are owned up to."""

import pytest
from support import ANY_BAD, CHECKOUT, composite, gate, job, only_finding, project_of, report, step, verdict, workflow

from deadgate.simulate.tables import gate_table
from deadgate.simulate.trials import gate_trials

TEST = job("make test")
ACTION = ".github/actions/a/action.yml"
USES = {"uses": "./.github/actions/a"}
PIPE, EXIT, SILENCED = "warning masked-pipe", "warning masked-exit", "warning silenced-check"
NAMES = [f"job{number}" for number in range(7)]
MANY = dict.fromkeys(NAMES, TEST)
RESULTS = {"NEEDS": "${{ toJSON(needs) }}"}
ALL_BUT_ONE = 'jq -e \'del(.job3) | all(.result == "success")\' <<< "$NEEDS"'


def one(*steps, files=None, **given):
    return verdict(workflow(unit=job(*steps, **given)), files)


def escaped(jobs, files=None):
    return [name for each in report(jobs, files).findings for name in each.escaped]


@pytest.mark.parametrize("steps", [[ALL_BUT_ONE], [CHECKOUT, "./gate.sh"], [CHECKOUT, USES]])
def test_a_job_that_the_gate_names_anywhere_is_tried_on_its_own(steps):
    files = {"gate.sh": ALL_BUT_ONE, ACTION: composite(ALL_BUT_ONE)}
    assert escaped(workflow(**MANY, gate=gate(NAMES, *steps, env=RESULTS)), files) == ["job3"]


def test_a_job_that_a_condition_on_the_way_names_is_tried_on_its_own():
    middle = job("make", needs=NAMES, if_="always() && github.actor && needs.job3.result == 'success'")
    jobs = workflow(**MANY, middle=middle, gate=gate(["middle"], "test ${{ needs.middle.result }} = success"))
    assert escaped(jobs) == [name for name in NAMES if name != "job3"]


def test_jobs_that_reach_the_gate_in_different_ways_are_tried_apart():
    via = {"via": job("make", needs="job3"), "other": job("make", needs="job5", if_="false")}
    direct = [name for name in NAMES if name not in ("job3", "job5")]
    jobs = workflow(**MANY, **via, gate=gate([*direct, *via]))
    assert escaped(jobs) == ["job3", "job5"]


@pytest.mark.parametrize(("count", "trials"), [(4, 8), (5, 2), (50, 2)])
def test_more_than_a_few_like_jobs_share_their_trials(tmp_path, count, trials):
    jobs = {f"job{number}": TEST for number in range(count)}
    [(_, found)] = gate_trials(*project_of(tmp_path, workflow(**jobs, gate=gate([*jobs]))))
    assert len(found) == trials


def test_a_job_that_is_tolerated_or_skipped_is_not_grouped(tmp_path):
    odd = {"job2": job("make test", continue_on_error=True), "job3": job("make test", if_="false")}
    [(_, found)] = gate_trials(*project_of(tmp_path, workflow(**MANY | odd, gate=gate(NAMES))))
    assert {tuple(each.key[-1] for each in trial.jobs) for trial in found} == {tuple("01456"), ("2",)}


@pytest.mark.parametrize(("budget", "expected"), [(6, ""), (5, "undecided")])
def test_faults_past_the_budget_are_undecided(monkeypatch, budget, expected):
    monkeypatch.setattr("deadgate.limits.JOB_TRIALS", budget)  # two faults, each in a run of two jobs and one need
    assert verdict(workflow(test=TEST, gate=gate(["test"]))) == expected


def test_the_reason_for_a_doubt_names_the_job_only_if_it_is_not_the_gate():
    deciding = "./decide ${{ needs.test.result }}"
    [own] = report(workflow(test=TEST, gate=gate(["test"], deciding))).undecided
    [other] = report(workflow(test=TEST, middle=gate(["test"], deciding), gate=gate(["middle"]))).undecided
    assert own.reason == "`./decide` is handed the results"
    assert other.reason == f"`middle` runs after the fault: {own.reason}"


@pytest.mark.parametrize("frozen", ["vars.FROZEN", "!vars.OPEN"])
def test_a_gate_is_not_taken_to_be_sound_because_an_unknown_turns_it_red(frozen):
    red_anyway = step("exit 1", if_=frozen)
    assert verdict(workflow(test=TEST, gate=gate(["test"], red_anyway, "echo ${{ needs.test.result }}"))) == (
        "error gate-ignores-failure"
    )


def test_a_gate_with_many_switches_is_tried_one_switch_at_a_time():
    switches = [step("echo a", if_=f"vars.S{number}") for number in range(9)]
    assert (
        only_finding(
            workflow(test=TEST, gate=gate(["test"], *switches, step("exit 1", if_="needs.test.result == 'failure'")))
        ).rule
        == "gate-ignores-cancel"
    )


def test_a_gate_with_more_switches_than_can_be_tried_says_so():
    switches = [step("echo a", if_=f"needs.test.result != 'success' && vars.S{number}") for number in range(70)]
    [doubt] = report(workflow(test=TEST, gate=gate(["test"], *switches, step("exit 1", if_="false")))).undecided
    assert "too many combinations" in doubt.reason


def test_each_gate_is_judged_on_an_event_on_which_it_runs():
    def only_on(event):
        return job("echo ok", needs="test", if_=f"github.event_name == '{event}'")

    jobs = workflow(
        ["pull_request", "push", "workflow_call"], test=TEST, done=only_on("push"), other=only_on("release")
    )
    assert [each.job for each in report(jobs).findings if each.rule == "gate-skipped"] == ["done", "other"]


def test_a_job_outside_is_missing_only_on_an_event_on_which_a_gate_runs_beside_it():
    sometimes = gate(["test"], if_="always() && !vars.SLOW")
    slow = job("pytest", if_="vars.SLOW")
    assert verdict(workflow(test=TEST, slow=slow, gate=sometimes)) == ""
    assert verdict(workflow(test=TEST, slow=slow, gate=sometimes, other=gate(["test"]))) == "note gate-missing-job"


@pytest.mark.parametrize(
    ("commands", "expected"),
    [("pytest | cat\n./a | cat\n./b | cat", PIPE), ("pytest | cat\nmypy . | cat", f"{PIPE}, undecided")],
)
def test_checks_are_planted_first_and_those_past_the_limit_are_owned_up_to(monkeypatch, commands, expected):
    monkeypatch.setattr("deadgate.limits.PLANTS_PER_STEP", 1)
    assert one("\n".join(reversed(commands.split("\n")))) == expected


def branches(count):
    return "".join(f"if [ -f {number} ]; then echo a; fi\n" for number in range(count))


def test_a_check_is_followed_down_every_branch_and_other_work_down_a_few():
    assert one(f"pytest | cat\n{branches(12)}") == PIPE
    assert one(f"gofmt -l .\n{branches(12)}") == "warning toothless-check"
    assert one(f"./other | cat\n{branches(12)}") == ""


def test_every_check_of_a_step_is_found_whichever_branch_it_is_on():
    script = f"mkdir a\nmypy .\n{branches(8)}if [ -f last ]; then echo a; else pytest | cat; fi"
    assert one(script) == PIPE


@pytest.mark.parametrize(
    ("steps", "files", "expected"),
    [
        ([step(uses="nick-fields/retry@v3", with_={"command": "./ci.sh"})], {"ci.sh": "pytest\necho done\n"}, EXIT),
        (["bin/all"], {"bin/all": "pytest\necho done\n"}, EXIT),
        (["bin/absent\nbin/all"], {"bin/all": "pytest\necho done\n"}, EXIT),
        (["./broken.sh\npytest | cat"], {"broken.sh": "if then"}, PIPE),
        (["./test.sh || true\n./test.sh"], {"test.sh": "test -f a"}, ""),
        (["./test.sh || true\n./other.sh"], {"test.sh": "test -f a", "other.sh": "ls"}, SILENCED),
        (["./test.sh | cat"], {"test.sh": "set -e\nmkdir a\n./own-judge"}, PIPE),
        (["mypy .\n./test.sh | cat"], {"test.sh": "test -f a"}, PIPE),
        ([USES | {"continue-on-error": True}], {ACTION: composite("ls", "pytest", "ls")}, SILENCED),
    ],
)
def test_scripts_of_the_repository_are_looked_into(steps, files, expected):
    assert one(CHECKOUT, *steps, files=files) == expected


def test_an_action_that_is_quiet_for_one_caller_is_tried_again_for_one_that_tolerates_it():
    files = {ACTION: composite("set -e\npytest")}
    assert verdict(workflow(a=job(USES), b=job(USES | {"continue-on-error": True})), files) == SILENCED


def test_a_fault_in_an_action_may_be_caught_by_one_caller_and_not_the_next():
    files = {ACTION: composite(step("${{ inputs.c }} | tee log", shell="sh"), inputs={"c": {}})}
    uses = USES | {"with": {"c": "pytest"}}
    assert verdict(workflow(a=job(uses, "grep -q passed log")), files) == ""
    assert verdict(workflow(a=job(uses, "grep -q passed log"), b=job(uses)), files) == PIPE


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("${{ matrix.tool || 'ls' }} | cat", PIPE),
        ("${{ vars.QUICK && 'pytest' || matrix.tool }} | cat", ""),
        ("ls\n${{ matrix.tool }} | cat", PIPE),
        ("${{ 'pytest' }} ${{ matrix.tool }} | cat", PIPE),
    ],
)
def test_a_hole_is_filled_from_the_jobs_own_values_and_left_open_for_any_other(script, expected):
    assert one(script, strategy={"matrix": {"tool": ["pytest", "mypy"]}}) == expected


def test_an_action_gets_the_first_of_the_values_that_its_caller_may_give():
    files = {ACTION: composite(step("${{ inputs.a || 'pytest' }} | cat", shell="sh"), inputs={"a": {}})}
    assert one(USES, files=files) == PIPE


TOLERATED = step("pytest --junitxml=out.xml", id="t", continue_on_error=True)
BLACK = {"uses": "psf/black@v1"}
TRIED = BLACK | {"id": "t", "continue-on-error": True}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([TOLERATED, step("ls", id="other"), "test ${{ steps.other.outcome }} = success"], SILENCED),
        ([TOLERATED, step("./judge.py", if_="steps.t.outcome")], "warning ignored-outcome"),
        ([TOLERATED, "./judge.py ${{ github.sha }} ${{ steps.t.outcome }}"], "undecided"),
        ([TOLERATED, step(uses="someone/other@v1", if_="steps.t.outcome")], "warning ignored-outcome"),
        ([TOLERATED, step(uses="actions/cache@v4", with_={"path": "out.xml"})], SILENCED),
        ([TOLERATED, "git diff --exit-code"], SILENCED),
        ([TOLERATED, step(uses="autofix-ci/action@v1", with_={"file": "out.xml"})], SILENCED),
        ([TOLERATED, USES | {"with": {"outcome": "${{ steps.t.outcome }}"}}], ""),
        ([TRIED, BLACK | {"if": "steps.t.outcome == 'failure'"}], ""),
        ([TRIED, BLACK | {"with": {"src": "other"}}], SILENCED),
        ([TRIED, BLACK], ""),
        ([{"uses": "aquasecurity/trivy-action@v1"}] * 2, "warning toothless-check, warning toothless-check"),
        ([TRIED, step(uses="actions/cache@v4", if_="steps.t.outcome")], "warning ignored-outcome"),
        (["pytest -k a || pytest -k a --runslow"], ""),
        (
            [
                step("pytest -k a", id="t", continue_on_error=True),
                step("pytest -k a --runslow", if_="steps.t.outcome == 'failure'"),
            ],
            "",
        ),
        (["flake8 . || true", "flake8 --exit-zero ."], f"{SILENCED}, {SILENCED}"),
        (["trivy fs --exit-code 1 . || true", "trivy fs ."], f"{SILENCED}, warning toothless-check"),
        (["pytest a b || true", "pytest a b c"], "note silenced-check"),
        (["pytest a b || true", "pytest a"], "note silenced-check"),
        (["pytest --log a -x || true", "pytest --log a -x"], ""),
        (["pytest --json --slow || true", "pytest --json"], "note silenced-check"),
        (["pytest | tee log", "./judge < log"], "undecided"),
        (["pytest | tee log", "./judge $(awk /a/ log)"], "undecided"),
        (["pytest | tee -a $GITHUB_STEP_SUMMARY", "./judge summary"], PIPE),
        (["pytest | tee log\n! grep -q -e 'no tests were run' -e 'some have failed' log || exit 1"], ""),
        (["pytest | tee log\ngrep -q 'all is well here' log"], ""),
        (['pytest || true\ntest -z "$(awk /a/ out.txt)"'], ""),
    ],
)
def test_which_later_steps_can_know_of_the_fault(steps, expected):
    files = {ACTION: composite("echo $A", 'test "${{ inputs.outcome }}" != failure', inputs={"outcome": {}})}
    assert one(*steps, files=files) == expected


def test_an_error_in_an_output_turns_the_job_red():
    saved = step('v=$(pytest) || v=""; [ -z "$v" ] || v=1; echo "v=$v" >> $GITHUB_OUTPUT', id="s")
    assert one(saved, outputs={"v": "${{ fromJSON(steps.s.outputs.v) }}"}) == ""


@pytest.mark.parametrize(
    ("producer", "condition", "expected"),
    [
        (
            step("./a", continue_on_error=True),
            "always() && steps.p.conclusion == 'failure'",
            "warning constant-condition",
        ),
        (step("./a"), "always() && steps.p.conclusion == 'failure'", ""),
        (
            step("if ./a; then x=true; else x=false; fi; echo x=$x >> $GITHUB_OUTPUT"),
            "steps.p.outputs.x",
            "warning constant-condition",
        ),
        (
            step("if git fetch; then x=true; else x=false; fi; echo x=$x >> $GITHUB_OUTPUT"),
            "steps.p.outputs.x",
            "warning constant-condition",
        ),
        (
            step(f"{branches(8)}[ -f a ] && x=true || x=false; echo x=$x >> $GITHUB_OUTPUT"),
            "steps.p.outputs.x",
            "warning constant-condition",
        ),
    ],
)
def test_what_an_earlier_step_can_give(producer, condition, expected):
    found = report(workflow(unit=job(producer | {"id": "p"}, step("make test", if_=condition))))
    assert ", ".join(f"{each.level} {each.rule}" for each in found.shown(pedantic=False)) == expected


def test_an_output_is_a_flag_only_if_it_can_be_nothing_else():
    plan = job("ls", outputs={"x": "${{ vars.A && 'false' || 'all' }}"})
    assert "constant-condition" not in verdict(
        workflow(plan=plan, test=job("make test", needs="plan", if_="needs.plan.outputs.x"))
    )


@pytest.mark.parametrize(("command", "expected"), [("pytest", True), ("./other.py", False)])
def test_a_script_that_cannot_be_played_is_owned_up_to_only_if_it_holds_a_check(command, expected):
    assert ("undecided" in one(f"while {command}; do {command}; done")) == expected


def test_the_workflows_default_shell_decides_whether_a_step_can_be_read():
    top = {"defaults": {"run": {"shell": "nu {0}"}}}
    assert verdict(workflow(top=top, unit=job("./other.py | save log"))) == "undecided"


def test_a_check_is_still_looked_for_after_many_branches_of_other_commands():
    script = f"mkdir a\nmkdir b\n{branches(20)}if [ -f last ]; then echo a; else pytest | cat; fi"
    assert one(script) == PIPE


@pytest.mark.parametrize("name", ["job0", "job3", "job6"])
def test_a_job_that_a_step_on_the_way_names_is_tried_on_its_own(name):
    middle = job(
        "make", f"test ${{{{ needs.{name}.result }}}} = success", "echo ${{ github.sha }}", needs=NAMES, if_="always()"
    )
    jobs = workflow(**MANY, middle=middle, gate=gate(["middle"]))
    assert set(escaped(jobs)) == set(NAMES) - {name}


def test_jobs_that_feed_different_watchers_are_tried_apart():
    middle = job("make", needs="job3", if_="always()")
    direct = [name for name in NAMES if name != "job3"]
    assert escaped(workflow(**MANY, middle=middle, gate=gate([*direct, "middle"]))) == ["job3"]


def test_a_table_has_its_own_row_for_a_job_that_the_gate_names(tmp_path):
    project, flow = project_of(tmp_path, workflow(**MANY, gate=gate(NAMES, ALL_BUT_ONE, env=RESULTS)))
    table = gate_table(project, flow, flow.jobs["gate"])
    assert [name for name, row in table.items() if row.failure == "success"] == ["job3"]


def test_a_table_follows_a_gate_that_goes_by_position(tmp_path):
    first_only = 'jq -e \'[.[]][0].result == "success"\' <<< "$NEEDS"'
    project, flow = project_of(tmp_path, workflow(**MANY, gate=gate(NAMES, first_only, env=RESULTS)))
    table = gate_table(project, flow, flow.jobs["gate"])
    assert [name for name, row in table.items() if row.failure == "failure"] == ["job0"]


def test_one_of_several_idle_gates_is_enough_to_try_an_event():
    def only_on(event):
        return gate(["test"], "echo ${{ needs.test.result }}", if_=f"always() && github.event_name == '{event}'")

    jobs = workflow(["pull_request", "push", "schedule"], test=TEST, done=only_on("push"), status=only_on("schedule"))
    assert {each.job for each in report(jobs).findings if each.rule == "gate-ignores-failure"} == {"done", "status"}


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (["test ${{ contains(toJSON(steps), 'failure') }} = false"], ""),
        ([step("ls", id="other"), "echo ${{ steps.other }}"], SILENCED),
        (["./judge $(awk /a/ out.xml)"], "undecided"),
        (["./judge < out.xml"], "undecided"),
        (["cat out.xml | ./judge"], "undecided"),
        (["cp out.xml r.xml; ./judge r.xml"], "undecided"),
        (["./judge < other.xml"], SILENCED),
        (["test -f out.xml"], ""),
    ],
)
def test_a_later_step_may_read_every_step_or_the_file_of_one(later, expected):
    assert one(TOLERATED, *later) == expected


def test_an_action_that_uses_itself_is_undecided_in_a_gate():
    files = {ACTION: composite(USES | {"with": {"a": "${{ inputs.a }}"}}, inputs={"a": {}})}
    jobs = workflow(test=TEST, gate=gate(["test"], CHECKOUT, USES | {"with": {"a": "${{ needs.test.result }}"}}))
    assert "in a circle" in report(jobs, files).undecided[0].reason


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pytest 2> /dev/fd/9 | tee -a $GITHUB_STEP_SUMMARY\n./other $GITHUB_STEP_SUMMARY.txt", PIPE),
        ("pytest > log || true\n./judge log", "undecided"),
        ("pytest || pytest || [ $? = 1 ]", "note masked-exit"),
    ],
)
def test_what_the_rest_of_a_script_learns_of_the_fault(script, expected):
    assert one(script) == expected


def test_a_gates_own_switch_is_tried_both_ways_even_if_a_job_above_reads_it_too():
    strict = step("exit 1", if_=f"!vars.DRAFT && ({ANY_BAD})")
    jobs = workflow(test=TEST, preview=job("make test", if_="vars.DRAFT"), gate=gate(["test", "preview"], strict))
    assert escaped(jobs) == ["preview"]
