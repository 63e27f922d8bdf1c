"""`--fix` and `--diff`."""

import codecs
import difflib
import subprocess

import pytest
from shells import installed
from support import ANY_BAD, CI, run, run_json, write

HEAD = """\
on: pull_request
jobs:
  build:
    runs-on: ubuntu-latest
    steps: [run: make]
  test:
    needs: build
    if: vars.TEST == 'yes'
    runs-on: ubuntu-latest
    steps: [run: make test]
  gate:
"""
GUARD = [
    "+      - name: Fail if a needed job failed or was cancelled",
    f"+        if: {ANY_BAD}",
    "+        run: exit 1",
]
JUDGE = f"    steps:\n      - if: {ANY_BAD}\n        run: exit 1\n"


def script(text, more="", runner="ubuntu-latest"):
    body = "".join(f"          {line}\n" for line in text.split("\n"))
    return f"on: pull_request\njobs:\n  unit:\n    runs-on: {runner}\n    steps:\n      - run: |\n{body}{more}"


def one_step(text):
    return f"on: pull_request\njobs:\n  unit:\n    runs-on: ubuntu-latest\n    steps:\n      - {text}\n"


def changes(repo, before):
    write(repo, {CI: before})
    run("--fix")
    after = (repo / CI).read_text()
    run("--fix")
    assert (repo / CI).read_text() == after, "a second run must change nothing"
    return [
        line
        for line in difflib.unified_diff(before.splitlines(), after.splitlines(), n=0, lineterm="")
        if line[:2] not in ("--", "++", "@@")
    ]


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (
            HEAD + "    needs: test # why\n    steps:\n      # done\n      - run: echo ok\n",
            ["-    needs: test # why", "+    if: always()", "+    needs: [test, build] # why", *GUARD],
        ),
        (HEAD + "    needs: [build, test]\n" + JUDGE, ["+    if: always()"]),
        (HEAD + "    needs:\n    - test\n    if: always()\n" + JUDGE, ["+    - build"]),
        (
            HEAD + "    if: >\n      success() && vars.A\n\n    needs: [build, test]\n" + JUDGE,
            ["-    if: >", "-      success() && vars.A", "+    if: always() && vars.A"],
        ),
        (
            HEAD + "    needs: [build, test]\n    if: failure()\n    steps:\n      - run: exit 1\n",
            ["-    if: failure()", "+    if: failure() || contains(needs.*.result, 'cancelled')"],
        ),
        (
            HEAD
            + (
                "    needs: [build, test]\n    if: always()\n    steps:\n     "
                " - run: test ${{ needs.test.result }} != failure\n"
            ),
            GUARD,
        ),
        (
            HEAD.replace("vars.TEST", "github.actor") + "    needs: [build]\n    if: always()\n" + JUDGE,
            ["-    needs: [build]", "+    needs: [build, test]"],
        ),
        (script("pytest | tee log"), ["+          set -o pipefail"]),
        (script("ls | head\npytest \\\n  | tee log"), ["+          set -o pipefail", "+          set +o pipefail"]),
        (
            one_step("run: pytest | tee log"),
            ["-      - run: pytest | tee log", "+      - shell: bash", "+        run: pytest | tee log"],
        ),
        (
            one_step("run: pytest | cat\n        shell: bash -e {0}"),
            ["-      - run: pytest | cat", "+      - run: set -o pipefail; pytest | cat"],
        ),
        (script("pytest\nmypy .", "        shell: bash -l {0}\n"), ["+          set -e"]),
        (
            script("pytest\nrm maybe", "        shell: bash -l {0}\n"),
            ["-          pytest", "+          pytest || exit $?"],
        ),
        (
            script("pytest `\n  -q\nmypy .\ngit status", runner="windows-latest"),
            ["+          if ($LASTEXITCODE) { exit $LASTEXITCODE }"] * 2,
        ),
        (
            one_step("run: pytest\n        if: ${{ vars.A || vars.B }} && '${{ vars.C }}' == 'x'"),
            [
                "-        if: ${{ vars.A || vars.B }} && '${{ vars.C }}' == 'x'",
                "+        if: ${{ (vars.A || vars.B) && vars.C == 'x' }}",
            ],
        ),
    ],
    ids=range(15),
)
def test_a_proven_fix_is_applied(repo, before, expected):
    assert changes(repo, before) == expected
    assert run().exit_code == 0


def test_a_new_need_of_alls_green_may_be_skipped_if_a_healthy_run_skips_it(repo):
    gate = (
        "    needs: [test]\n    if: always()\n    steps:\n      - uses: re-actors/alls-green@v1\n       "
        " with:\n          jobs: ${{ toJSON(needs) }}\n          allowed-skips: test\n"
    )
    assert changes(repo, HEAD + gate) == ["-    needs: [test]", "+    needs: [test, build]"]
    assert "+          allowed-skips: test, build" in changes(
        repo, HEAD.replace("  build:\n", "  build:\n    if: vars.BUILD\n") + gate
    )


@pytest.mark.parametrize(
    "before",
    [
        script("pytest | head -n 5"),
        script("pytest | grep -v noise"),
        script("pytest | tee log", "    container: debian\n"),
        script("pytest | tee log  # deadgate: ignore[masked-pipe] on purpose\nmypy . || true"),
        script("pytest\nmypy .", "    strategy: {matrix: {os: [ubuntu-latest, windows-latest]}}\n", "${{ matrix.os }}"),
        HEAD + "    needs: [build, test]\n    steps:\n      - run: test ${{ needs.test.result }} = success\n",
        HEAD + "    {needs: [test], steps: [run: echo ok]}\n",
        one_step("run: pytest\n        if: github.ref == 'refs/heads/${{ vars.A }}'"),
    ],
    ids=range(8),
)
def test_a_fix_that_cannot_be_proven_is_left_as_advice(repo, before):
    assert changes(repo, before) == []
    assert run("--fix").exit_code == 1


@pytest.mark.parametrize(
    "save",
    [
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        lambda text: text.rstrip().encode(),
    ],
)
def test_encoding_line_ends_and_mode_are_kept(repo, save):
    write(repo, {CI: save("# größe\n" + script("pytest | tee é"))})
    (repo / CI).chmod(0o640)
    assert run("--fix").exit_code == 0
    assert (repo / CI).read_bytes() == save("# größe\n" + script("set -o pipefail\npytest | tee é"))
    assert ((repo / CI).stat().st_mode & 0o777, len(list((repo / CI).parent.iterdir()))) == (0o640, 1)


def test_diff_changes_nothing_and_applies(repo):
    before = script("pytest | tee log\n::warning::x").rstrip()
    write(repo, {CI: before})
    done = run("--diff")
    assert (done.exit_code, (repo / CI).read_text(), "::warning" in done.stdout) == (1, before, False)
    subprocess.run([installed("git"), "apply", "--unidiff-zero"], input=done.stdout, text=True, check=True)
    assert run_json()["findings"] == []


def test_findings_in_the_baseline_are_left_alone(repo):
    write(repo, {CI: script("pytest | tee log")})
    run("--write-baseline", "base.json")
    assert run("--diff", "--baseline", "base.json").stdout == ""
