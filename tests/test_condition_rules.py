"""constant-condition, dead-operand, unknown-reference, never-runs and unused-matrix."""

import pytest
from support import CHECKOUT, composite, job, report, step, verdict, workflow

CONSTANT, DEAD, NEVER = "warning constant-condition", "warning dead-operand", "warning never-runs"
UNKNOWN, UNUSED = "warning unknown-reference", "warning unused-matrix"
INPUTS = {"flag": {"type": "boolean"}, "mode": {"type": "choice", "options": ["a", "b"], "default": "a"}, "text": {}}
ON = {"pull_request": {"branches": ["main"]}, "push": {"branches": ["main"]}, "workflow_dispatch": {"inputs": INPUTS}}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("${{ github.ref }} == 'x'", CONSTANT),
        ("${{ vars.A }} && ${{ vars.B }}", CONSTANT),
        ("inputs.flag == 'true'", CONSTANT),
        ("inputs.flag != 'false'", CONSTANT),
        ("github.event.inputs.flag", CONSTANT),
        ("github.event.pull_request.draft == 'false'", CONSTANT),
        ("github.event_name == 'push' || 'schedule'", CONSTANT),
        ("github.event_name != 'push' || github.event_name != 'schedule'", CONSTANT),
        ("github.event_name == 'pull-request'", CONSTANT),
        ("github.ref == 'main'", CONSTANT),
        ("vars.A == true", CONSTANT),
        ("vars.A == 'x' && github.event != 'push'", DEAD),
        ("github.event_name == 'push' || github.event_name == 'workflow_call'", DEAD),
        ("github.event_name == 'schedule'", NEVER),
        ("github.event_name == 'push' && github.event_name == 'pull_request'", NEVER),
        ("github.event_name == 'push' && github.ref == 'refs/heads/master'", NEVER),
        ("github.event_name == 'pull_request' && startsWith(github.ref, 'refs/tags/')", NEVER),
        ("github.event_name == 'push' && github.event.pull_request.draft", NEVER),
        ("github.base_ref == 'develop'", NEVER),
        ("github.event.action == 'labeled' && github.event_name == 'pull_request'", NEVER),
        ("inputs.mode == 'c'", NEVER),
        ("startsWith(vars.A, 'x') && startsWith(vars.A, 'y')", NEVER),
        ("startsWith(vars.A, 'x') && vars.A == 'y'", NEVER),
        ("github.event_name == 'push' || github.event_name == 'schedule'", "note dead-operand"),
        ("${{ vars.A == 'x' }}\n", "note constant-condition"),
        ("false", ""),
        ("${{ false && vars.A }}", ""),
        ("${{ 'false' }}", ""),
        ("always() && !cancelled()", ""),
        ("success() || failure()", ""),
        ("vars.A == 'x'\n", ""),
        ("inputs.flag", ""),
        ("inputs.flag == false", ""),
        ("inputs.flag == true || inputs.flag == 'true'", "note dead-operand"),
        ("github.event.inputs.flag == 'true'", ""),
        ("inputs.mode == 'B'", ""),
        ("inputs.text", ""),
        ("inputs.text > 3", ""),
        ("github.event_name != 'schedule'", ""),
        ("github.event_name != 'push' || (github.event_name == 'push' && vars.A)", ""),
        ("github.ref == 'refs/heads/release'", ""),
        ("github.ref_name == 'main' && github.ref_type == 'branch'", ""),
        ("endsWith(github.ref, '/merge')", ""),
        ("startsWith(vars.A, 'xy') && startsWith(vars.A, 'x')", ""),
        ("github.event.pull_request.head.repo.fork == false", ""),
        ("github.event.pull_request == null", ""),
        ("github.event.pull_request.number == 7", ""),
        ("github.event.pull_request.changed_files > 10", ""),
        ("github.event.something.new == true", ""),
        ("contains(github.event.pull_request.labels.*.name, 'x')", ""),
        ('contains(fromJSON(\'["push", "schedule"]\'), github.event_name)', ""),
        ("github.event.pull_request.head.repo.full_name != github.repository", ""),
        ("fromJSON(vars.A).enabled", ""),
        ("contains(fromJSON(vars.A), '')", ""),
    ],
)
def test_the_condition_of_a_check(condition, expected):
    assert verdict(workflow(ON, always=job("make lint"), test=job("make test", if_=condition))) == expected


def test_what_hides_no_check_is_only_untidy():
    assert (
        verdict(workflow(ON, a=job("make test", step("ls", if_="github.event_name == 'schedule'"))))
        == "note never-runs"
    )
    assert (
        verdict(workflow(ON, a=job(step("ls", if_="vars.A == 'x' && github.event != 'push'")))) == "note dead-operand"
    )
    parked = (
        "on: push\njobs:\n  # Disabled for now.\n  a:\n    if: "
        "github.event_name == 'schedule'\n    steps: [run: pytest]\n"
    )
    assert verdict(parked) == "note never-runs"


@pytest.mark.parametrize(
    ("on", "condition", "expected"),
    [
        ("workflow_call", "github.event_name == 'schedule'", ""),
        ("workflow_call", "github.event.pull_request.draft", ""),
        ("workflow_call", "startsWith(github.ref, 'refs/tags/') && github.head_ref", ""),
        ({"workflow_call": {"inputs": {"n": {"type": "number"}}}}, "inputs.n == 2", ""),
        ({"workflow_call": {"inputs": {"n": {"type": "number"}}}}, "inputs.n == 'two'", NEVER),
        ("push", "startsWith(github.ref, 'refs/tags/')", ""),
        ({"push": {"branches": ["**"]}}, "startsWith(github.ref, 'refs/tags/')", NEVER),
        ({"push": {"tags": ["v*"]}}, "github.ref == 'refs/heads/main'", NEVER),
        ({"push": {"tags": ["v*"]}}, "github.ref_type == 'tag' && github.event.ref == 'refs/tags/v1'", ""),
        ({"push": {"branches": ["a", "b"]}}, "github.ref_name == 'b'", ""),
        ({"push": {"branches": ["a", "b"]}}, "github.ref_name == 'c'", NEVER),
        ("pull_request", "github.ref == 'refs/heads/main'", NEVER),
        ({"pull_request": {"types": ["closed"]}}, "github.ref == 'refs/heads/main'", ""),
        ("pull_request_target", "github.ref == 'refs/heads/main'", ""),
        ("merge_group", "github.ref == 'refs/heads/main'", NEVER),
        ("release", "startsWith(github.ref, 'refs/tags/v')", ""),
        ("schedule", "github.head_ref", NEVER),
    ],
)
def test_domains_follow_the_triggers(on, condition, expected):
    assert verdict(workflow(on, test=job("make test", if_=condition))) == expected


FLAG = 'if git diff --quiet; then echo "x=false" >> $GITHUB_OUTPUT; else echo "x=true" >> $GITHUB_OUTPUT; fi'


@pytest.mark.parametrize(
    ("producer", "condition", "expected"),
    [
        (FLAG, "steps.p.outputs.x", CONSTANT),
        (FLAG, "steps.p.outputs.x == true", CONSTANT),
        (FLAG, "steps.p.outputs.x == 'true'", ""),
        (FLAG, "fromJSON(steps.p.outputs.x)", ""),
        ('git diff --quiet || echo "x=true" >> $GITHUB_OUTPUT # never false', "steps.p.outputs.x", ""),
        ("./plan.sh", "steps.p.outputs.x", ""),
        ("./plan.sh", "steps.p.outcome == 'failure'", NEVER),
        ("./plan.sh", "failure() && steps.p.outcome == 'failure'", ""),
        ("./plan.sh", "always() && steps.p.outcome == 'failed'", CONSTANT),
        ("./plan.sh", "steps.p.outcome == 'success'", ""),
        ("./plan.sh", "env.A == 'x' && hashFiles('a') != ''", ""),
        ("./plan.sh", "steps.q.outputs.x", UNKNOWN),
        ("./plan.sh", "steps.p.result == 'success'", UNKNOWN),
        ("./plan.sh", "steps.P.outputs.anything", ""),
        ("./plan.sh", "inputs.absent", UNKNOWN),
        ("./plan.sh", "!inputs.absent", "note unknown-reference"),
        ("./plan.sh", "needs.absent.result == 'success'", UNKNOWN),
    ],
)
def test_the_condition_of_a_step(producer, condition, expected):
    assert verdict(workflow(test=job(step(producer, id="p"), step("make test", if_=condition)))) == expected


def plan(value="${{ steps.p.outputs.x }}", **given):
    return job(step("./plan.sh", id="p"), outputs={"x": value}, **given)


@pytest.mark.parametrize(
    ("above", "condition", "expected"),
    [
        (plan(), "needs.plan.outputs.x", ""),
        (plan(), "needs.plan.result == 'success'", ""),
        (plan(), "needs.plan.result != 'failure'", ""),
        (plan(), "needs.plan.result == 'failure'", NEVER),
        (plan(), "failure() && needs.plan.result == 'failure'", ""),
        (plan(), "always() && needs.plan.result == 'succeeded'", CONSTANT),
        (plan(), "needs.plan.result == 'success' || needs.plan.result == 'skipped'", DEAD),
        (plan(), "needs.plan.outputs.y", UNKNOWN),
        (plan(), "needs.plan.outcome == 'success'", UNKNOWN),
        (plan("${{ steps.p.outputs.x == 'a' }}"), "needs.plan.outputs.x", CONSTANT),
        (plan("${{ steps.p.outputs.x == 'a' }}"), "needs.plan.outputs.x == 'false'", ""),
        (plan("${{ steps.typo.outputs.x }}"), "needs.plan.outputs.x != 'false'", UNKNOWN),
        (plan(if_="github.event_name == 'push'"), "github.event_name == 'pull_request'", NEVER),
        (plan(if_="github.event_name == 'push'"), "always() && github.event_name == 'pull_request'", ""),
        (job(uses="org/a/.github/workflows/b.yml@v1"), "needs.plan.outputs.anything", ""),
        (
            job(step("./a.sh", id="p", continue_on_error=True), outputs={"x": "${{ steps.p.outcome }}"}),
            "needs.plan.outputs.x == 'failure'",
            "",
        ),
        (
            job('echo "X=b" >> $GITHUB_ENV', env={"X": "a"}, outputs={"x": "${{ env.X }}"}),
            "needs.plan.outputs.x == 'b'",
            "",
        ),
    ],
)
def test_conditions_on_needs(above, condition, expected):
    found = verdict(
        workflow(ON, always=job("make lint"), plan=above, test=job("make test", needs="plan", if_=condition))
    )
    assert found == expected


def test_the_proof_is_given_in_words():
    above = plan("${{ steps.p.outputs.x == 'a' }}")
    [finding] = report(workflow(plan=above, test=job("make test", needs="plan", if_="!needs.plan.outputs.x"))).findings
    assert finding.message == "the condition of the job `test` is always false"
    assert "'false' is a non-empty string, so this is true for both values" in finding.witness[0].text


def test_references_outside_conditions():
    assert (
        verdict(workflow(a=job("echo ${{ matrix.os }} ${{ steps.x.outputs.y }}")))
        == "note unknown-reference, note unknown-reference"
    )
    assert verdict(workflow(a=job(step("echo ${{ steps.x.outputs.y }}", id="x")))) == "note unknown-reference"
    assert verdict(workflow(a=job("echo ${{ matrix.os }}", strategy={"matrix": "${{ fromJSON(vars.M) }}"}))) == ""
    assert (
        verdict(workflow(a=job("echo ${{ matrix.b }}", strategy={"matrix": {"a": [1], "include": [{"b": 2}]}}))) == ""
    )
    called = {".github/workflows/b.yml": workflow({"workflow_call": {"outputs": {"x": {"value": "1"}}}}, a=job("ls"))}
    for name, expected in (("x", ""), ("y", UNKNOWN)):
        jobs = {
            "plan": job(uses="./.github/workflows/b.yml"),
            "test": job("make test", needs="plan", if_=f"needs.plan.outputs.{name}"),
        }
        assert verdict(workflow(**jobs), called) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("inputs.strict", CONSTANT),
        ("inputs.strict == true", CONSTANT),
        ("${{ inputs.strict == 'true' }}\n", CONSTANT),
        ("inputs.strict == 'true'", ""),
        ("inputs.path", ""),
        ("matrix.os == 'x' && runner.os == 'Linux'", ""),
        ("inputs.absent == 'x'", "note unknown-reference"),
    ],
)
def test_conditions_in_an_action(condition, expected):
    action = composite(
        step("make test", shell="bash", if_=condition), inputs={"strict": {"default": "false"}, "path": {}}
    )
    assert verdict(workflow(a=job("ls")), {".github/actions/a/action.yml": action}) == expected


@pytest.mark.parametrize(
    ("on", "condition", "expected"),
    [
        (["push", "schedule"], "github.event_name == 'push'", NEVER),
        (["push", "schedule"], "github.event_name != 'schedule'", "note never-runs"),
        (["push", "schedule"], "github.repository == 'a/b'", ""),
        (["push", "workflow_dispatch"], "github.event_name == 'push'", ""),
        (["pull_request", "merge_group"], "github.event_name == 'pull_request'", NEVER),
        (["pull_request", "merge_group"], "github.event.pull_request.title", "note never-runs"),
    ],
)
def test_a_trigger_that_runs_no_check(on, condition, expected):
    assert verdict(workflow(on, test=job(CHECKOUT, "make test", if_=condition))) == expected


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"paths": ["!docs/**"]}, NEVER),
        ({"paths": ["src/*.py", "!src/**"]}, NEVER),
        ({"paths": ["./src/**"]}, NEVER),
        ({"branches": ["!main"]}, NEVER),
        ({"paths": [".github/workflows/old.yml"]}, NEVER),
        ({"paths": [".github/workflows/old.yml", ".github/**"]}, "note never-runs"),
        ({"paths": ["!src/**", "src/*.py"]}, ""),
        ({"paths": ["**", "!**.md"]}, ""),
        ({"paths": ["src/**", "!src/*"]}, ""),
        ({"paths": ["absent.txt", ".github/workflows/ci.yml"]}, ""),
        ({"paths-ignore": [".github/workflows/old.yml"]}, ""),
        ({"branches": ["v[0-9]+.x", "!v1.x"]}, ""),
    ],
)
def test_filters(filters, expected):
    assert verdict(workflow({"pull_request": filters}, test=job("make test"))) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Gone"], NEVER),
        (["Gone", "C++ build"], "note never-runs"),
        (["c++ BUILD"], ""),
        (["C*"], ""),
        (["CodeQL"], ""),
    ],
)
def test_workflow_run_names(names, expected):
    other = {".github/workflows/b.yml": workflow("push", {"name": "C++ build"}, a=job("make"))}
    assert verdict(workflow({"workflow_run": {"workflows": names}}, test=job("make test")), other) == expected


@pytest.mark.parametrize(
    ("patterns", "quantifier", "expected"),
    [
        (["a/**", "b/**"], "every", NEVER),
        (["**/*.py", "**/*.{rs,go}"], "every", NEVER),
        (["a/**", "b/**"], "some", ""),
        (["a/**", "**/*.py"], "every", ""),
        (["{a,b}/**", "b/c/**", "!b/**/*.md"], "every", ""),
        (["@(a|b)/**", "b/**"], "every", ""),
    ],
)
def test_paths_filter(patterns, quantifier, expected):
    given = {"predicate-quantifier": quantifier, "filters": f"code: {patterns}"}
    assert verdict(workflow(plan=job(step(uses="dorny/paths-filter@v3", with_=given)))) == expected


@pytest.mark.parametrize(
    ("matrix", "steps", "expected"),
    [
        ({"python": ["3.11", "3.12"]}, ["pytest"], UNUSED),
        ({"python": ["3.11", "3.12"]}, [step("pytest", name="${{ matrix.python }}")], UNUSED),
        ({"python": ["3.11", "3.12"], "db": ["a", "b"]}, ["pytest --db ${{ matrix.db }}"], UNUSED),
        ({"include": [{"os": "a"}, {"os": "b"}]}, ["pytest"], UNUSED),
        ({"run": [1, 2, 3]}, ["pytest"], "note unused-matrix"),
        ({"python": ["3.11", "3.12"]}, ["./placeholder"], "note unused-matrix"),
        ({"python": ["3.11"]}, ["pytest"], ""),
        ({"full": [True, False], "exclude": [{"full": "${{ vars.A == 'a' }}"}]}, ["pytest"], ""),
        ({"v": ["a", "b", "c"], "exclude": [{"v": "a"}]}, ["pytest"], UNUSED),
        ({"python": ["3.11", "3.12"]}, [step("pytest", env={"V": "${{ matrix.python }}"})], ""),
        ({"python": ["3.11", "3.12"]}, [step("pytest", if_="matrix.python == '3.11'")], ""),
        ({"shard": [1, 2]}, ["pytest --shard ${{ strategy.job-index }}"], ""),
        ({"shard": [1, 2]}, ["pytest '${{ toJSON(matrix) }}'"], ""),
        ({"shard": [1, 2]}, [{"uses": "./absent"}, "pytest"], ""),
        (
            {"name": ["a", "b"], "include": [{"name": "a", "v": 1}, {"name": "b", "v": 2}]},
            ["pytest ${{ matrix.v }}"],
            "",
        ),
        ({"os": ["a", "b"]}, [step("pytest", if_="matrix.os == 'c'")], NEVER),
        (
            {"os": ["a", "b"], "v": [1, 2], "exclude": [{"os": "a", "v": 2}]},
            [step("pytest", if_="matrix.os == 'a' && matrix.v == 2")],
            NEVER,
        ),
        ({"slow": [True, False]}, [step("pytest", if_="matrix.slow != 'true'")], CONSTANT),
        ({"slow": [True, "true", "false"]}, [step("pytest", if_="matrix.slow != 'true'")], ""),
        ({"cache": [False, "a"]}, [step("pytest", if_="matrix.cache != 'b'")], ""),
        ({"os": ["a", "${{ vars.OS }}"]}, [step("pytest", if_="matrix.os == 'c'")], ""),
    ],
)
def test_matrices(matrix, steps, expected):
    assert verdict(workflow(unit=job(*steps, strategy={"matrix": matrix}))) == expected


def test_an_action_can_read_the_matrix():
    jobs = workflow(unit=job({"uses": "./.github/actions/a"}, strategy={"matrix": {"v": [1, 2]}}))
    assert verdict(jobs, {".github/actions/a/action.yml": composite("pytest ${{ matrix.v }}")}) == ""
    assert verdict(jobs, {".github/actions/a/action.yml": composite("pytest")}) == UNUSED


@pytest.mark.parametrize(
    ("condition", "second", "expected"),
    [
        ("runner.os == 'Windows'", "runs-on: windows-latest", ""),
        ("runner.os == 'Windows'", "runs-on: macos-latest", NEVER),
        ("matrix.slow", "runs-on: ubuntu-latest, strategy: {matrix: {slow: [true, false]}}", ""),
        ("matrix.slow", "runs-on: ubuntu-latest", UNKNOWN),
    ],
)
def test_steps_shared_through_an_anchor_need_only_suit_one_job(condition, second, expected):
    text = f"""
    on: pull_request
    jobs:
      first:
        runs-on: ubuntu-latest
        steps: &steps
          - if: {condition}
            run: pytest
      second: {{{second}, steps: *steps}}
    """
    assert verdict(text) == expected


@pytest.mark.parametrize(
    ("on", "ref", "expected"),
    [
        ("pull_request_target", "refs/tags/", NEVER),
        ("pull_request_target", "refs/heads/", ""),
        ({"schedule": [{"cron": "0 0 * * *"}]}, "refs/tags/", NEVER),
        ("workflow_dispatch", "refs/tags/", ""),
    ],
)
def test_some_events_only_ever_run_on_a_branch(on, ref, expected):
    assert verdict(workflow(on, unit=job("pytest", if_=f"startsWith(github.ref, '{ref}')"))) == expected


@pytest.mark.parametrize(("script", "level"), [("pytest", "warning"), ("echo hello", "note")])
def test_a_job_that_never_runs_is_a_warning_only_if_it_checks_something(script, level):
    assert verdict(workflow(other=job(script, if_="github.event_name == 'push'"), test=job("mypy ."))) == (
        f"{level} never-runs"
    )


def test_the_unused_key_that_is_named_is_one_that_varies_and_is_not_read():
    matrix = {"fixed": ["a"], "os": ["b", "c"], "python": ["3.12", "3.13"]}
    (finding,) = report(workflow(unit=job("pytest ${{ matrix.os }}", strategy={"matrix": matrix}))).findings
    assert finding.message.endswith("`matrix.python`")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [("success() && needs.a.result == 'failure'", NEVER), ("failure() && needs.a.result == 'failure'", "")],
)
def test_success_means_that_no_need_failed(condition, expected):
    assert verdict(workflow(a=job("mypy ."), b=job("pytest", needs="a", if_=condition))) == expected
