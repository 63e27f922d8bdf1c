"""How much a lost status matters, where it is shown, and what is said of it."""

import pytest
from support import CHECKOUT, composite, job, only_finding, report, step, told, verdict, workflow

PIPE, SILENCED, QUIET = "warning masked-pipe", "warning silenced-check", "note silenced-check"
ACTION = ".github/actions/a/action.yml"
USES = {"uses": "./.github/actions/a"}
TOLERATED = step("pytest", id="unit", continue_on_error=True)
UPLOAD, DOWNLOAD = {"uses": "actions/upload-artifact@v4"}, {"uses": "actions/download-artifact@v4"}


def in_one_job(*steps, **given):
    return workflow(unit=job(*steps, **given))


def as_yaml(steps):
    return "on: pull_request\njobs:\n  unit:\n    runs-on: x\n    steps:\n    " + steps.replace("\n", "\n    ")


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([DOWNLOAD, "! grep FAILED t.log"], "note masked-pipe"),
        ([DOWNLOAD, "./judge t.log"], "note masked-pipe"),
        ([DOWNLOAD, "cat t.log"], PIPE),
        ([DOWNLOAD, "./judge other.txt"], PIPE),
        (["./judge t.log"], PIPE),
    ],
)
def test_a_piped_log_may_be_judged_by_a_job_that_downloads_it(later, expected):
    assert verdict(workflow(unit=job("pytest | tee t.log", UPLOAD), later=job(*later, needs="unit"))) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["cargo clippy | tee a.sarif", "ls", {"uses": "github/codeql-action/upload-sarif@v4"}], "note masked-pipe"),
        (["./gradlew test || true", "echo judging\n! grep -r failure results"], QUIET),
        (["./gradlew test || true", "shellcheck results/*"], SILENCED),
        (["make -n test | head"], ""),
        ([step(uses="someone/check-permission@v1", continue_on_error=True)], QUIET),
        ([step(uses="someone/lint-action@v1", continue_on_error=True)], SILENCED),
        ([step(uses="docker/bake-action@v6", continue_on_error=True)], SILENCED),
        (["find . -name '*.py' -exec python -m py_compile {} ';'"], "warning masked-exit"),
        (["ctest -V | tee log"], PIPE),
        (["shellcheck -V | head"], ""),
        (["cargo clippy -V || rustup component add clippy"], ""),
        (["npm audit fix || true"], ""),
        ([TOLERATED, "gh api repos/a/b/statuses/c -f state=${{ steps.unit.outcome }}"], "undecided"),
        ([TOLERATED, "curl -d ${{ steps.unit.outcome }} example.com"], "warning ignored-outcome"),
        (["source ci/common.sh\npytest | tee log"], "undecided"),
        (["set +e\nsource ci/common.sh\npytest\nls"], "undecided"),
        (["source ci/common.sh\npytest || true"], SILENCED),
        (["source .venv/bin/activate\npytest | tee log"], PIPE),
        (["source /opt/sdk/env.sh\npytest | tee log"], PIPE),
        (["flake8 --exit-zero .", "pytest a || true"], f"{SILENCED}, {SILENCED}"),
        (["flake8 --select=E9 .", "flake8 --exit-zero .", "pytest || true"], f"{QUIET}, {SILENCED}"),
        (["set +e\npytest\necho $? # may fail for now"], "note masked-exit"),
        ([step("set +e\npytest\necho $?", name="Experimental")], "note masked-exit"),
        ([step("pytest\necho done", name="Experimental", shell="bash {0}")], "warning masked-exit"),
        ([step("pytest | cat\necho $?", name="Experimental")], PIPE),
        ([step("pytest", continue_on_error="${{ github.event_name == 'pull_request' }}")], QUIET),
        ([step("pytest", continue_on_error=True, name="Collect coverage")], QUIET),
        ([step("curl -f localhost && echo up\necho done", name="Smoke test")], "warning masked-exit"),
        ([step("curl -f localhost | cat", name="Smoke test")], "note masked-pipe"),
        ([step("./probe.sh | tee log\n./other.sh", name="Verify the sources")], "note masked-pipe"),
        ([step("docker pull a", continue_on_error=True)], ""),
        ([step("terraform plan", continue_on_error=True)], QUIET),
        ([step("./a.sh", id="a", continue_on_error=True), "echo ${{ steps.a.outcome }}"], "note ignored-outcome"),
        ([step("./a.sh", id="a", continue_on_error=True), step("./b.sh", if_="steps.a.outcome == 'failure'")], ""),
    ],
)
def test_levels(steps, expected):
    assert verdict(in_one_job(*steps)) == expected


def test_a_library_that_is_absent_beside_the_sources_is_a_tools_own():
    assert verdict(in_one_job("source sdk/env.sh\npytest | tee log"), {"setup.py": ""}) == PIPE


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["cargo fmt\n./ci/no-diff.sh"], "note toothless-check"),
        (["cargo fmt", "make check-clean"], "note toothless-check"),
        (["cargo fmt", step(uses="someone/thing@v1", name="Fail on uncommitted changes")], "note toothless-check"),
        (["cargo fmt\ngit diff | wc -l | grep -x 0"], ""),
        (["cargo fmt", "diff -r src before"], "note toothless-check"),
        (["cargo fmt", "make clean"], "warning toothless-check"),
        (["cargo fmt", "./ci/other.sh"], "warning toothless-check"),
        (["gofmt -l .", "./ci/no-diff.sh"], "warning toothless-check"),
    ],
)
def test_a_later_program_may_object_to_what_a_formatter_changed(steps, expected):
    assert verdict(in_one_job(*steps, name="lint")) == expected


def test_a_strict_run_in_another_job_excuses_nothing():
    assert verdict(workflow(a=job("flake8 --exit-zero ."), b=job("flake8 ."))) == SILENCED


def test_an_output_hands_on_the_failure_of_a_check_but_not_of_other_work():
    def saved(command):
        script = f'if {command}; then echo "ok=1" >> $GITHUB_OUTPUT; fi'
        return verdict(in_one_job(step(script, id="s"), outputs={"ok": "${{ steps.s.outputs.ok }}"}))

    assert saved("pytest") == ""
    assert saved("./other.py") == "note masked-exit"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("- run: pytest\n  continue-on-error: true # see 123", QUIET),
        ("# The tests.\n- continue-on-error: true\n  run: pytest", SILENCED),
        ("- run: |\n    cd a\n    pytest || true # see 123", QUIET),
        ("- run: |\n    pytest || true # the tests", SILENCED),
        ("- run: |\n    cd a\n    pytest || true", SILENCED),
        ("- run: pytest || true\n  # flaky\n- run: ls", QUIET),
        ("- run: pytest || true\n# flaky\n- run: ls", SILENCED),
    ],
)
def test_a_comment_right_at_the_lenient_line_excuses_it(steps, expected):
    assert verdict(as_yaml(steps)) == expected


def test_a_lenient_name_on_the_caller_or_inside_the_action_is_enough():
    files = {ACTION: composite("pytest")}
    assert verdict(in_one_job(USES | {"continue-on-error": True, "name": "Optional"}), files) == QUIET


def test_an_action_on_its_own_is_checked_and_its_doubts_name_no_job():
    files = {ACTION: composite("pytest || true", "mypy . || kill $$")}
    found = report(in_one_job("ls"), files)
    assert [(each.level, each.job) for each in found.findings] == [("warning", None)]
    assert [each.job for each in found.undecided] == [None]
    assert [each.job for each in report(in_one_job("mypy . || kill $$")).undecided] == ["unit"]


@pytest.mark.parametrize(
    ("name", "level"), [("Check the title", "warning"), ("Greet", "note"), ("Optional check", "note")]
)
def test_a_script_that_only_annotates_matters_if_it_is_named_as_a_check(name, level):
    script = step(name=name, uses="actions/github-script@v8", with_={"script": "core.error('no')"})
    finding = only_finding(in_one_job(script))
    assert (finding.level, finding.job) == (level, "unit")


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (["pytest | tee log"], "the status of `tee`"),
        (["flake8 --exit-zero"], "remove `--exit-zero`"),
        (["mvn verify --fail-never"], "remove `--fail-never`"),
        (["mvn verify -Dmaven.test.failure.ignore=true"], "remove `-Dmaven.test.failure.ignore"),
        (["export A=$(pytest)"], "the status of `export` replaces"),
        ([TOLERATED, "echo ${{ steps.unit.outcome }}"], "fails when `steps.unit.outcome == 'failure'`"),
        ([TOLERATED, "echo ${{ steps.unit.conclusion }} ${{ github.sha }}"], "`conclusion` is always 'success'"),
    ],
)
def test_what_is_said(steps, words):
    assert words in told(only_finding(in_one_job(*steps)))


@pytest.mark.parametrize(
    ("only", "remedy"),
    [
        (step("pytest | cat"), "pipefail"),
        (step("pytest\nls", shell="bash {0}"), "errexit"),
        (step("pytest && ls\nls"), ""),
        (step("ctest\ngit status", shell="cmd"), ""),
        (step("bash -c 'pytest | cat'"), ""),
    ],
)
def test_a_remedy_is_offered_only_for_the_steps_own_shell(only, remedy):
    assert only_finding(in_one_job(only)).remedy == remedy


@pytest.mark.parametrize(
    ("command", "files", "count"),
    [
        ("./ci.sh", {"ci.sh": "pytest | cat\nmypy . | cat\n"}, 1),
        ("./ci.sh a\n./ci.sh b", {"ci.sh": "if [ $1 = a ]; then pytest || true\nelse mypy . || true; fi\n"}, 2),
        ("npm run a\nnpm run b", {"package.json": {"scripts": {"a": "jest | cat", "b": "tsc | cat"}}}, 2),
    ],
)
def test_a_script_that_two_jobs_call_gives_one_finding_for_each_cause(command, files, count):
    caller = job(CHECKOUT, command)
    assert len(report(workflow(a=caller, b=caller), files).findings) == count


def test_each_step_that_tolerates_a_script_is_a_finding_of_its_own():
    caller = job(CHECKOUT, step("./ci.sh", continue_on_error=True))
    assert [each.job for each in report(workflow(a=caller, b=caller), {"ci.sh": "pytest\n"}).findings] == ["a", "b"]


@pytest.mark.parametrize(("first", "last"), [("ls", "pytest | cat"), ("pytest | cat", "ls")])
def test_the_lines_around_a_value_of_many_lines_keep_their_places(first, last):
    lines = f"- run: |\n    {first}\n    echo '${{{{ toJSON(matrix.list) }}}}'\n    {last}"
    text = as_yaml(lines).replace("    steps:", "    strategy: {matrix: {list: [[1, 2]]}}\n    steps:")
    assert only_finding(text).excerpt.strip() == "pytest | cat"


@pytest.mark.parametrize("later", ["steps.unit.outcome == 'failed'", "steps.unit.conclusion == 'failure'"])
def test_the_faulty_condition_of_a_reader_is_not_reported_again_but_the_next_steps_is(later):
    steps = f"- {{run: pytest, id: unit, continue-on-error: true}}\n- {{run: exit 1, if: {later}}}\n"
    assert verdict(as_yaml(steps)) == "warning ignored-outcome"
    assert verdict(as_yaml(steps + "- {run: ls, if: \"'a' || 'b'\"}")).count("warning") == 2


CONDA = {"uses": "conda-incubator/setup-miniconda@v3"}
LOGIN = step("pytest | tee log\nmypy .", shell="bash -l {0}")


@pytest.mark.parametrize(
    ("steps", "inside", "expected"),
    [
        ([CONDA, LOGIN], ["ls"], ""),
        ([USES, LOGIN], ["ls", CONDA], ""),
        ([CONDA, USES], [LOGIN], ""),
        (["ls"], [CONDA, LOGIN], ""),
        (["echo 'set -eo pipefail' >> ~/.bash_profile", LOGIN], ["ls"], ""),
        (["echo 'set -e' >> ~/.bash_profile", LOGIN], ["ls"], PIPE),
        (["echo set -o pipefail >> ~/.profile", LOGIN], ["ls"], "warning masked-exit"),
        ([CONDA, "pytest | tee log"], ["ls"], PIPE),
        ([{"uses": "mamba-org/setup-micromamba@v2"}, LOGIN], ["ls"], PIPE),
    ],
)
def test_a_login_shell_has_the_options_that_a_step_wrote_to_its_profile(steps, inside, expected):
    assert verdict(in_one_job(*steps), {ACTION: composite(*inside)}) == expected


NEXT, NOT_NEXT = {"if_": "vars.V == 'next'"}, {"if_": "vars.V != 'next'"}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["mypy .", "echo a", "mypy . | tee log"], "note masked-pipe"),
        (["npx eslint .", "npx eslint . -f json -o a.json || true"], QUIET),
        (["cargo clippy -- -D warnings", "cargo clippy --message-format=json | tee a"], "note masked-pipe"),
        ([step("pytest", **NOT_NEXT), step("pytest || true", **NEXT)], QUIET),
        (["if [ -f a ]; then pytest || true; else pytest; fi"], QUIET),
        ([step("pytest || true", if_="vars.EXPERIMENTAL")], QUIET),
        (["pytest || ${{ github.event_name == 'pull_request' }}"], QUIET),
        (["ruff check ${{ vars.A }}", "ruff check --output-format=json ${{ vars.A }} | tee a"], "note masked-pipe"),
        (["mypy a", "mypy b\nmypy a | tee log"], "note masked-pipe"),
        ([step("pytest || true", **NEXT)], SILENCED),
        ([step("pytest", **NOT_NEXT), step("pytest | tee log", **NEXT)], PIPE),
        ([step("pytest", **NOT_NEXT), "pytest || true"], SILENCED),
        (["if [ -f a ]; then pytest | tee log; else pytest; fi"], PIPE),
        (["pytest a", "pytest b | tee log"], PIPE),
        (["cargo test -- a", "cargo test -- b | tee log"], PIPE),
        (["pytest", "pip install older", "pytest | tee log"], PIPE),
        (["pytest", "DB=a pytest | tee log"], PIPE),
        (["pytest", step("pytest | tee log", env={"DB": "a"})], PIPE),
        (["pytest", step("pytest | tee log", working_directory="a")], PIPE),
        (["pytest | tee a", "pytest | tee b"], f"{PIPE}, {PIPE}"),
    ],
)
def test_a_strict_run_of_the_same_check_excuses_a_lenient_one(steps, expected):
    assert verdict(in_one_job(*steps)) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("for d in a b; do pushd $d && npm test && popd; done", "warning masked-exit"),
        ("for d in a b; do go test $d && rc=0 || rc=1; done; exit $rc", "warning masked-exit"),
        ("for d in a b; do go test $d || rc=1; done; exit ${rc:-0}", ""),
        ("for n in 1 2; do ./test.sh $n && exit 0; done; exit 1", ""),
        ("for n in 1 2; do ./test.sh $n && exit; done; exit 1", ""),
        ("for n in 1 2; do ./test.sh $n || continue; which a && exit; [ $n = 2 ] && exit; done; exit 1", ""),
        ("for n in 1 2; do (cd try$n && ./test.sh) && exit; done; exit 1", ""),
        ('for n in 1 2; do [ -n "$ok" ] || { pytest --seed $n && ok=1 || :; }; done; [ -n "$ok" ]', ""),
        ("for d in a b; do for n in 1 2; do go test $d -n $n && continue 2; done; exit 1; done", ""),
        ("# takes a while\nfor d in a b; do go test $d && rc=0 || rc=1; done; exit $rc", "warning masked-exit"),
        ("for d in */; do go test $d && rc=0 || rc=1; done; exit $rc", "warning masked-exit"),
        ('for n in 1 2; do [ -n "$ok" ] || { pytest && ok=1 || :; }; done; [ -n "$ok" ]', ""),
    ],
)
def test_one_turn_of_a_loop_fails_and_every_turn_of_a_retry(script, expected):
    assert verdict(in_one_job(script)) == expected


def test_a_step_that_also_prepares_something_ends_the_search_for_a_strict_run():
    assert verdict(in_one_job("pytest", "echo next\npip install other", "pytest || true")) == SILENCED
    assert verdict(in_one_job("pytest", "echo next\nmypy .", "pytest || true")) == QUIET


def test_a_strict_run_excuses_nothing_inside_an_action():
    files = {ACTION: composite("pip install other", "pytest || true")}
    assert verdict(in_one_job("pytest", USES), files) == SILENCED


def test_a_pipe_is_not_excused_by_a_strict_run_in_its_own_step():
    assert verdict(in_one_job("pytest\nmypy .\npytest | cat")) == PIPE


@pytest.mark.parametrize("shell", ["pwsh", "bash"])
def test_a_blank_first_line_counts_towards_the_place(shell):
    script = f"- shell: {shell}\n  run: |\n\n    set +e\n    pytest\n    mypy ."
    assert only_finding(as_yaml(script)).place.line == 10


def test_a_negated_search_is_planted_as_a_match():
    assert verdict(in_one_job("! grep -r TODO .\necho done")) == "warning masked-exit"
    assert verdict(in_one_job("echo searching\n! grep -r TODO .")) == ""


def test_a_line_of_a_script_inside_a_command_is_found_even_if_the_script_starts_with_a_blank_one():
    assert only_finding(as_yaml("- run: |\n    sh -c '\n    pytest\n    mypy .'")).place.line == 8


def test_the_line_of_a_substitution_in_a_test_is_the_tests_own():
    assert only_finding(as_yaml('- run: |\n    echo a\n    echo b\n    [ "x$(pytest)" ]\n    echo c')).place.line == 9


def test_a_command_in_a_variable_is_looked_into():
    assert verdict(in_one_job(step("$CHECK | $SHOW", env={"CHECK": "pytest", "SHOW": "cat"}))) == PIPE


def test_a_script_that_lists_what_to_check_is_a_check_when_nothing_is_checked_without_it():
    assert verdict(in_one_job('for each in $(./list.py); do pytest "$each"; done')) == "warning masked-exit"
    assert verdict(in_one_job('for each in $(./list.py); do mkdir "$each"; done')) == "note masked-exit"
