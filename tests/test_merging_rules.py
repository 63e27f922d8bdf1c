"""Check names, required checks, and the five rules about merging and releasing."""

import pytest
from support import CHECKOUT, gate, job, only_finding, report, step, verdict, workflow

TEST, LINT = job("make test"), job("make lint")
OTHER = ".github/workflows/other.yml"


def matrix(**axes):
    return {"strategy": {"matrix": axes}, "env": {"M": "${{ toJSON(matrix) }}"}}


@pytest.mark.parametrize(
    ("given", "name", "reported"),
    [
        ({}, "unit", True),
        ({"name": "Unit tests"}, "Unit tests", True),
        ({"name": "Unit tests"}, "unit", False),
        (matrix(os=["a"], v=[3.10, ""]), "unit (a, 3.1)", True),
        (matrix(os=["a"], v=[3.10, ""]), "unit (a)", True),
        (matrix(os=["a"]), "unit", False),
        (matrix(os=[{"x": "a", "y": ["b"]}]), "unit (a, b)", True),
        (matrix(os=["a"], include=[{"os": "a", "extra": 1}]), "unit (a)", True),
        (matrix(os=["a"], include=[{"extra": 1, "os": "b"}]), "unit (b, 1)", True),
        (matrix(os=["a", "b"], exclude=[{"os": "B"}]), "unit (b)", False),
        ({"name": "On ${{ matrix.os }}", **matrix(os=["a"], v=[1])}, "On a", True),
        ({"name": "By ${{ 'x' }}", **matrix(os=["a"])}, "By x", True),
        ({"name": "By ${{ 'x' }}", **matrix(os=["a"])}, "By x (a)", True),
        ({"strategy": {"matrix": "${{ fromJSON(vars.M) }}"}}, "unit (anything)", True),
        ({"strategy": {"matrix": "${{ fromJSON(vars.M) }}"}}, "other (anything)", False),
        ({"name": "${{ vars.NAME }}"}, "anything", False),
        ({"name": "x" * 101}, "x" * 97 + "...", True),
        ({"name": "x" * 100}, "x" * 100, True),
    ],
)
def test_check_names(given, name, reported):
    assert verdict(workflow(unit=job("make test", **given)), require=[name]) == ("" if reported else "undecided")


def test_a_called_job_is_named_after_its_caller():
    called = workflow(
        {"workflow_call": {"inputs": {"v": {"type": "string"}}}}, inner=job("pytest | cat", name="On ${{ inputs.v }}")
    )
    caller = workflow(outer=job(uses="./.github/workflows/other.yml", with_={"v": "x"}))
    assert verdict(caller, {OTHER: called}, require=["outer / On x"]) == "error masked-pipe"
    assert verdict(caller, {OTHER: called}, require=["outer"]) == "warning masked-pipe, undecided"


def test_a_required_check_that_matches_no_job_is_named():
    [unmatched] = report(workflow(test=TEST), require=["tests"]).undecided
    assert unmatched.reason == "no job reports `tests`, which is required by `--require`; did you mean `test`?"


def ruleset(include=("~DEFAULT_BRANCH",), exclude=(), **given):
    rule = {"type": "required_status_checks", "parameters": {"required_status_checks": [{"context": "test"}]}}
    conditions = {"ref_name": {"include": list(include), "exclude": list(exclude)}}
    return {"target": "branch", "enforcement": "active", "conditions": conditions, "rules": [rule], **given}


CLASSIC = {"required_status_checks": {"contexts": ["test"]}}
WHOLE = CLASSIC | dict.fromkeys(("enforce_admins", "required_pull_request_reviews", "restrictions"))


@pytest.mark.parametrize(
    ("path", "content", "required"),
    [
        (".github/rulesets/a.json", ruleset(), True),
        (".github/rulesets/a.json", ruleset(["refs/heads/ma*"]), True),
        (".github/rulesets/a.json", ruleset(["~ALL"]), True),
        (".github/rulesets/a.json", ruleset(["refs/heads/release/*"]), False),
        (".github/rulesets/a.json", ruleset(["refs/heads/main"], ["refs/heads/main"]), False),
        (".github/rulesets/a.json", ruleset(enforcement="evaluate"), False),
        (".github/rulesets/a.json", ruleset(target="tag"), False),
        (".github/settings.yml", {"branches": [{"name": "main", "protection": WHOLE}]}, True),
        (".github/settings.yml", {"branches": [{"name": "main", "protection": CLASSIC}]}, False),
        (".github/settings.yml", {"branches": [{"name": "old", "protection": WHOLE}]}, False),
        (".github/settings.yml", {"rulesets": [ruleset()]}, True),
        (".asf.yaml", {"github": {"protected_branches": {"master": CLASSIC}}}, True),
        (
            ".asf.yaml",
            {
                "github": {
                    "protected_branches": {
                        "main": {"required_status_checks": {"contexts": None, "checks": [{"context": "test"}]}}
                    }
                }
            },
            True,
        ),
        (
            ".asf.yaml",
            {"github": {"rulesets": [{"type": "branch", "required_status_checks": [{"name": "test"}]}]}},
            True,
        ),
        (".asf.yaml", {"github": {"protected_branches": None}}, False),
        (".github/deadgate.yml", {"required": ["test"]}, True),
    ],
)
def test_files_that_declare_required_checks(path, content, required):
    found = report(workflow(lint=LINT, test=job("make test", needs="lint")), {path: content})
    assert not found.errors
    assert [each.witness[-1].text for each in found.findings] == [f"`test` is required by `{path}`"] * required


SKIPPED = "error required-check-skipped"


@pytest.mark.parametrize(
    ("test", "require", "expected"),
    [
        (job("make test", needs="lint"), ["test"], SKIPPED),
        (job(step("make test", if_="needs.lint.result == 'success'"), needs="lint", if_="always()"), ["test"], SKIPPED),
        (job("make test", needs="lint"), ["test", "lint"], ""),
        (job("make test", needs="lint"), ["lint"], ""),
        (job("make test", needs="lint"), [], ""),
        (job("make test", needs="lint", if_="always()"), ["test"], ""),
        (job("make test", needs="lint", **matrix(v=[1])), ["test (1)"], ""),
        (job("make test", needs="lint", if_="github.event_name == 'push'"), ["test"], ""),
    ],
)
def test_required_check_skipped(test, require, expected):
    assert verdict(workflow(["pull_request", "push"], lint=LINT, test=test), require=require) == expected


@pytest.mark.parametrize(
    ("on", "twin", "expected"),
    [
        ("pull_request", job("echo ok", name="test"), "error duplicate-check-name"),
        ({"pull_request_target": {"branches": ["ma*"]}}, job("echo ok", name="test"), "error duplicate-check-name"),
        ("pull_request", job("echo ok", name="other"), ""),
        ("merge_group", job("echo ok", name="test"), ""),
        ({"pull_request": {"types": ["closed"]}}, job("echo ok", name="test"), ""),
        ("schedule", job("echo ok", name="test"), ""),
        ({"pull_request": {"branches": ["release"]}}, job("echo ok", name="test"), ""),
        ({"pull_request": {"branches-ignore": ["main"]}}, job("echo ok", name="test"), ""),
    ],
)
def test_duplicate_check_name(on, twin, expected):
    real = workflow({"pull_request": {"branches": ["main"]}}, test=TEST)
    assert verdict(real, {OTHER: workflow(on, twin=twin)}, require=["test"]) == expected
    assert verdict(real, {OTHER: workflow(on, twin=twin)}) == ""


def test_one_name_in_one_workflow():
    assert verdict(workflow(a=job("echo ok", name="test"), test=TEST), require=["test"]) == "error duplicate-check-name"
    a, b = (job("make test", name="test", if_=f"vars.A {symbol} 'x'") for symbol in ("==", "!="))
    assert verdict(workflow(a=a, b=b), require=["test"]) == ""


REPLACED = "error skip-replaces-result"


@pytest.mark.parametrize(
    ("extra", "condition", "expected"),
    [
        (["labeled"], "github.event.action != 'labeled'", REPLACED),
        (["edited"], "github.event.action != 'edited' || github.event.changes.base", REPLACED),
        ([], "github.event.pull_request.draft == false", REPLACED),
        (["ready_for_review"], "github.event.pull_request.draft == false", ""),
        (["labeled"], "!contains(github.event.pull_request.labels.*.name, 'skip')", ""),
        (["labeled"], "github.repository == 'a/b'", ""),
        (["closed"], "github.event.action != 'closed'", ""),
        ([], "github.event.action != 'labeled'", ""),
    ],
)
def test_skip_replaces_result(extra, condition, expected):
    on = {"pull_request": {"types": ["opened", "synchronize", *extra]}}
    assert verdict(workflow(on, test=job("make test", if_=condition)), require=["test"]) == expected
    assert verdict(workflow(on, test=job("make test", if_=condition))) == ""
    assert verdict(workflow(on, test=job("make test", if_=condition, **matrix(v=[1]))), require=["test (1)"]) == ""


DEPLOYS = "warning deploy-ignores-failure"


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        (job("npm publish", needs="test", if_="always()"), DEPLOYS),
        (job(step(uses="docker/build-push-action@v6", with_={"push": True}), needs="test", if_="always()"), DEPLOYS),
        (job(uses="org/a/.github/workflows/publish.yml@v1", needs="test", if_="always()"), DEPLOYS),
        (job("npm publish", needs="test"), ""),
        (job("npm publish", needs="test", if_="always() && !failure()"), ""),
        (job("npm publish", needs="test", if_="always() && !contains(needs.*.result, 'failure')"), ""),
        (job(step("npm publish", if_="needs.test.result == 'success'"), needs="test", if_="always()"), ""),
        (job("test ${{ needs.test.result }} = success", "npm publish", needs="test", if_="always()"), ""),
        (job("npm publish --dry-run", needs="test", if_="always()"), ""),
        (job("./tidy.sh", needs="test", if_="always()"), ""),
        (
            job({"uses": "actions/deploy-pages@v4"}, needs="test", if_="always()", name="Publish coverage"),
            "note deploy-ignores-failure",
        ),
        (job("npm publish"), "note deploy-ignores-failure"),
        (job("npm test", "npm publish"), ""),
    ],
)
def test_deploy_ignores_failure(release, expected):
    assert verdict(workflow("release", test=TEST, out=release)) == expected


def test_a_release_behind_a_gate_or_a_build():
    always = {"if_": "always() && needs.gate.result == 'success'"}
    assert (
        verdict(workflow("release", test=TEST, gate=gate(["test"]), out=job("npm publish", needs="gate", **always)))
        == ""
    )
    assert (
        verdict(workflow("release", wheel=job("uv build"), out=job("npm publish", needs="wheel", if_="always()"))) == ""
    )


WRONG = "warning wrong-commit-tested"


@pytest.mark.parametrize(
    ("on", "steps", "expected"),
    [
        ("pull_request_target", [CHECKOUT, "pytest"], WRONG),
        ("pull_request", [CHECKOUT, "pytest"], ""),
        ("pull_request_target", [CHECKOUT, "./label.sh"], ""),
        ("pull_request_target", ["pytest"], ""),
        ("pull_request_target", [CHECKOUT | {"with": {"ref": "${{ github.head_ref }}"}}, "pytest"], ""),
        ("pull_request_target", [CHECKOUT, "gh pr checkout 1", "pytest"], ""),
        ("pull_request_target", [CHECKOUT, "commitlint <<< '${{ github.event.pull_request.title }}'"], ""),
        ("pull_request_target", [CHECKOUT | {"name": "Check out the base"}, "pytest"], "note wrong-commit-tested"),
        ({"pull_request_target": {"types": ["closed"]}}, [CHECKOUT, "pytest"], ""),
        ({"workflow_run": {"workflows": ["Up"]}}, [CHECKOUT, "pytest"], WRONG),
        (
            {"workflow_run": {"workflows": ["Up"], "branches": ["main"]}},
            [CHECKOUT, "pytest"],
            "note wrong-commit-tested",
        ),
        ({"workflow_run": {"workflows": ["Up"]}}, [CHECKOUT, {"uses": "actions/download-artifact@v4"}, "pytest"], ""),
    ],
)
def test_wrong_commit_tested(on, steps, expected):
    assert verdict(workflow(on, unit=job(*steps)), {OTHER: workflow(top={"name": "Up"}, a=LINT)}) == expected


def test_a_script_that_is_handed_the_results_may_hold_a_release_back():
    result = {"R": "${{ needs.test.result }}"}
    script = 'if [ "$R" = success ]; then npm publish; fi'
    for release in (job(script, env=result), job(step(script, env=result))):
        assert verdict(workflow("push", test=TEST, deploy=release | {"needs": "test", "if": "always()"})) == ""


def test_a_job_that_is_given_the_title_checks_that_and_not_the_commit():
    title = {"T": "${{ github.event.pull_request.title }}"}
    assert verdict(workflow("pull_request_target", t=job(CHECKOUT, 'echo "$T" | npx commitlint', env=title))) == ""
    assert verdict(workflow("pull_request_target", {"env": title}, t=job(CHECKOUT, "npx commitlint"))) == ""


def test_a_release_that_judges_the_results_in_one_step_is_held_back():
    judging = step("exit 1", if_="needs.test.result != 'success'")
    release = job(CHECKOUT, judging, "npm publish", needs="test", if_="always()")
    assert verdict(workflow("push", test=TEST, deploy=release)) == ""


ALWAYS = {"needs": "test", "if_": "always()"}


@pytest.mark.parametrize(
    ("on", "jobs", "expected"),
    [
        ("release", {"out": job(step("npm publish", if_="false"), "twine upload a", **ALWAYS)}, DEPLOYS),
        ("release", {"out": job("echo ${{ needs.test.result }} ${{ vars.A }}", "npm publish", **ALWAYS)}, DEPLOYS),
        ("release", {"test": job("./go.sh", CHECKOUT), "out": job("npm publish", **ALWAYS)}, DEPLOYS),
        ("release", {"beta": TEST, "out": job("npm publish", needs=["test", "beta"], if_="always()")}, DEPLOYS),
        ("pull_request", {"out": job("npm publish", **ALWAYS)}, ""),
        (
            "release",
            {"out": job("echo ${{ vars.A }}", "test ${{ needs.test.result }} = success", "npm publish", **ALWAYS)},
            "",
        ),
        ("release", {"out": job({"uses": "martialonline/workflow-status@v4"}, "npm publish", **ALWAYS)}, ""),
        ("release", {"out": job("gh run view 1 --json jobs | ./judge", "npm publish", **ALWAYS)}, ""),
        ("release", {"out": job("gh api repos/a/b/releases", "npm publish", **ALWAYS)}, DEPLOYS),
        (
            "release",
            {
                "out": job(
                    uses="a/b/.github/workflows/publish.yml@v1", with_={"r": "${{ needs.test.result }}"}, **ALWAYS
                )
            },
            "",
        ),
        (["pull_request", "release"], {"out": job("npm publish")}, ""),
        ("release", {"lint": LINT, "out": job("npm publish", needs="lint")}, ""),
        ("release", {"out": job("./decide ${{ needs.test.result }} || exit 1", "npm publish", **ALWAYS)}, ""),
        ("release", {"out": job("npm publish", "./tell ${{ needs.test.result }}", **ALWAYS)}, DEPLOYS),
        (
            "release",
            {
                "go": job("./decide ${{ needs.test.result }}", **ALWAYS),
                "out": job("npm publish", needs="go", if_="always() && needs.go.result == 'success'"),
            },
            "",
        ),
    ],
)
def test_which_releases_go_out_after_which_failures(on, jobs, expected):
    assert verdict(workflow(on, **{"test": TEST} | jobs)) == expected


def test_a_release_is_replayed_on_a_tag_where_one_starts_it():
    finding = only_finding(workflow(["workflow_dispatch", "push"], test=TEST, out=job("npm publish", **ALWAYS)))
    assert finding.replay[1:] == ("--event", "tag", "--fail", "test")


@pytest.mark.parametrize(
    ("jobs", "expected"),
    [
        ({"a": job("echo ok", name="test", if_="vars.A"), "test": TEST}, "error duplicate-check-name"),
        ({"a": job("echo ok", name="test"), "test": job("make test", if_="vars.A")}, "error duplicate-check-name"),
        ({"a": job("echo ok", name="test", if_="vars.A"), "test": job("make test", if_="vars.B")}, ""),
        ({"a": job("echo ok", name="test"), "test": job("make test", needs="a")}, ""),
        ({"unit": TEST, "a": gate(["unit"], name="test"), "b": gate(["unit"], name="test")}, ""),
        (
            {"a": job("echo ok", name="test", if_="github.event_name == 'merge_group'"), "test": TEST},
            "error duplicate-check-name",
        ),
    ],
)
def test_which_jobs_of_one_workflow_may_share_a_name(jobs, expected):
    assert verdict(workflow(["pull_request", "merge_group"], **jobs), require=["test"]) == expected


def test_the_impostor_is_shown_at_its_name():
    text = "on: pull_request\njobs:\n  test: {steps: [run: pytest]}\n  a:\n    name: test\n    steps: [run: ls]\n"
    assert only_finding(text, require=["test"]).place.line == 5


def test_a_required_check_that_still_runs_one_of_its_checks_is_not_skipped():
    test = job(step("make test", if_="needs.lint.result == 'success'"), "mypy .", needs="lint", if_="always()")
    assert verdict(workflow(lint=LINT, test=test), require=["test"]) == ""


@pytest.mark.parametrize(
    "test",
    [
        job("make test", needs="lint", if_="always() && (needs.lint.result == 'success' || vars.ANYWAY)"),
        job("./plan", step("make test", if_="needs.lint.result == 'success' || env.GO"), needs="lint", if_="always()"),
    ],
)
def test_a_required_check_that_may_run_all_the_same_is_not_skipped(test):
    assert verdict(workflow(lint=LINT, test=test), require=["test"]) == ""


def test_the_witness_of_a_release_is_that_of_a_test_even_among_like_jobs():
    jobs = {"wheel": job("uv build"), **{f"test{number}": TEST for number in range(5)}}
    finding = only_finding(workflow("release", **jobs, out=job("npm publish", needs=[*jobs], if_="always()")))
    assert finding.witness[0].text == "`test0` fails on release"


def test_a_later_event_on_a_request_that_is_no_draft_is_not_a_skip():
    on = {"pull_request": {"types": ["synchronize", "ready_for_review", "labeled"]}}
    assert verdict(workflow(on, test=job("make test", if_="!github.event.pull_request.draft")), require=["test"]) == ""


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([CHECKOUT, "cd src\npytest ${{ github.sha }}"], WRONG),
        (["echo ${{ github.event.number }}", CHECKOUT, "pytest"], WRONG),
        ([CHECKOUT, "echo a\ngh pr checkout 1", "pytest"], ""),
        ([CHECKOUT, "commitlint ${{ github.head_ref }}"], ""),
        ([CHECKOUT, "jq -r .pull_request.title $GITHUB_EVENT_PATH | commitlint"], ""),
        ([CHECKOUT, "echo a\n./ci/apply-pr.sh", "pytest"], ""),
        ([CHECKOUT, "./ci/other.sh", "docker pull a", "pytest"], WRONG),
        ([CHECKOUT, {"uses": "wagoid/commitlint-github-action@v6"}], ""),
    ],
)
def test_what_else_brings_the_change_into_a_job(steps, expected):
    assert verdict(workflow("pull_request_target", unit=job(*steps))) == expected


@pytest.mark.parametrize(
    ("upstream", "level"),
    [(["push", "schedule"], "warning"), ({"push": {"branches": ["main"]}}, "note"), ("schedule", "note")],
)
def test_a_run_that_follows_only_the_default_branch_is_near_enough(upstream, level):
    follower = workflow({"workflow_run": {"workflows": ["Up"]}}, unit=job(CHECKOUT, "pytest"))
    assert verdict(follower, {OTHER: workflow(upstream, {"name": "Up"}, a=LINT)}) == f"{level} wrong-commit-tested"
