"""Files as people save them, bad input, and input that is out to do harm."""

import codecs
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANY_BAD, CI, composite, gate, job, report, run, run_json, step, verdict, workflow, write

from deadgate import limits
from deadgate.rules.registry import RULES
from deadgate.workflow import globs

CLEAN = """\
on: pull_request
jobs:
  test:
    name: Prüfung ✓
    runs-on: ubuntu-latest
    strategy:
      matrix:
        image: ["node:18"]
    steps:
      - run: |
          echo "größe"; pytest | tee log
  gate:
    needs: [test]
    runs-on: ubuntu-latest
    steps:
      - run: echo ok
"""
SAVED = {
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "no-final-newline": CLEAN.rstrip().encode(),
    "trailing-tab": CLEAN.replace("latest\n", "latest\t\n").encode(),
    "colon-in-flow": CLEAN.replace('"node:18"', "node:18").encode(),
    "colon-and-tab": CLEAN.replace('"node:18"', "node:18").replace("latest\n", "latest\t\n").encode(),
    "letter-case": CLEAN.replace("[test]", "[TEST]").encode(),
    "quoted": CLEAN.replace("on:", '"on":', 1).replace("echo ok", "'echo ok'").encode(),
    "unknown-keys": (CLEAN + "        novelty: 1\nsomething-new: {}\n").encode(),
    "empty-second-document": (CLEAN + "---\n").encode(),
}


@pytest.mark.parametrize("data", [CLEAN.encode(), *SAVED.values()], ids=["clean", *SAVED])
def test_a_file_as_people_save_it(repo, data):
    write(repo, {".github/workflows/bäü ß.YML": data})
    found = [(each["rule"], each["path"], each["line"], each["column"]) for each in run_json()["findings"]]
    path = ".github/workflows/bäü ß.YML"
    assert found == [("masked-pipe", path, 11, 25), ("gate-skipped", path, 13, 5)]


def jobs(text):
    return f"on: push\njobs:\n{text}"


def steps(text):
    return jobs(f"  a:\n    steps:\n      - {text}\n")


BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (jobs("  a: [\n"), 4, "broken YAML"),
        (jobs("\ta: 1\n"), 3, "not tabs"),
        ("name:\xa0CI\non: push\njobs: {}\n", 2, "line 1 has a no-break space"),
        (b"on: push\n# caf\xe9\n", 2, "byte 0xe9 is not valid UTF-8"),
        (b"on: push\n\x1b\n", 2, "control character U+001B"),
        ("- a\n", 1, "neither a workflow nor an action"),
        ("jobs:\n  a: {steps: [run: x]}\n", 1, "no trigger"),
        ("on: push\njobs:\n", 2, "`jobs` must be a mapping"),
        (jobs("  a: 1\n"), 3, "`a` must be a mapping"),
        (jobs("  a: {name: x}\n"), 3, "neither `steps` nor `uses`"),
        (jobs("  a: {steps: x}\n"), 3, "must be a list"),
        (jobs("  a: {steps: [x]}\n"), 3, "must be a mapping"),
        (jobs("  a: {uses: x}\n  A: {uses: x}\n"), 4, "`A` is repeated"),
        (jobs("  a: {uses: x}\n  a: {uses: x}\n"), 4, "`a` is repeated"),
        (jobs("  a: {uses: x, needs: {b: c}}\n"), 3, "`needs` must be"),
        (jobs("  a:\n    uses: x\n    needs:\n      - b\n"), 6, "`a` needs `b`, which is not a job"),
        (
            jobs("  c: {uses: x}\n  a: {uses: x, needs: b}\n  b: {uses: x, needs: [c, a]}\n"),
            4,
            "`a` needs `b` needs `a`",
        ),
        (jobs("  a: {uses: x, needs: a}\n"), 3, "`a` needs `a`"),
        (jobs("  a: &a {uses: x}\n  b: {<<: *a}\n"), 4, "merge keys"),
        (jobs("  a: *a\n"), 3, "no finished anchor"),
        (jobs("  a: {uses: x, If: y}\n"), 3, "write `if`"),
        (jobs("  a: {uses: ./.github/workflows/ci.yml}\n"), 3, "calls itself"),
        (steps("if: !cancelled()\n        run: x"), 5, "read as a YAML tag"),
        (steps("if: a ==\n        run: x"), 5, "unexpected end of expression"),
        (steps("if: [a]\n        run: x"), 5, "`if` must be a string"),
        (steps("run: [ -f a ]"), 5, "`run` must be a string"),
        (steps("run: {{ a }}"), 5, "is a `$` missing"),
        (steps('run: |\n          a\n          ${{ "b" }}'), 7, "single quotes"),
        (steps("run: ${{ nope.a }}"), 5, "no context `nope`"),
        (steps("run: ${{ env.a"), 5, "never closed"),
        (steps("run: x") + "---\non: push\n", 6, "second YAML document"),
        (steps("run: ${{ " + "(" * 9000 + "!" * 60 + "1" + ")" * 9000 + " }}"), 5, "limit of 50"),
        (steps("run: ${{ '" + "a" * 21_000 + "' }}"), 5, "limit of 21,000"),
        ("a: " + "[" * 100_000, 1, "limit of 64"),
        (BOMB, 6, "limit of 250,000"),
        ("#" * (limits.FILE_BYTES + 1), 1, "limit of 4,194,304 bytes"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_bad_input_names_the_cause_and_other_files_are_still_checked(repo, content, line, cause):
    write(repo, {CI: content, ".github/workflows/other.yml": CLEAN})
    found = run_json()
    [error] = found["errors"]
    assert (error["path"], error["line"], cause in error["message"]) == (CI, line, True), error
    assert len(found["findings"]) == 2
    assert run().exit_code == 2


def test_nothing_to_check_is_never_success(repo):
    assert [run(*arguments).exit_code for arguments in ([], ["absent"], [".github"])] == [2, 2, 2]
    write(repo, {CI: "# nothing yet\n"})
    assert (run().exit_code, "nothing was found to check" in run().stderr) == (2, True)
    write(repo, {".github/workflows/other.yml": workflow(a=job("ls"))})
    assert (run().exit_code, "ci.yml is empty or all comments" in run().stdout) == (0, True)


def test_anchors():
    text = jobs("  a: &job\n    steps:\n      - &step {run: pytest | cat}\n      - *step\n  b: *job\n")
    assert verdict(text) == "warning masked-pipe"


def test_nothing_outside_the_repository_is_read(repo):
    write(
        repo.parent,
        {"secret.sh": "pytest\necho done\n", "secret.yml": "top secret: [", "a/action.yml": "top secret: ["},
    )
    write(repo, {CI: workflow(a=job("./link.sh", "../secret.sh", {"uses": "./../a"}, {"uses": "./out"}))})
    (repo / "link.sh").symlink_to("../secret.sh")
    (repo / "out").symlink_to("../a")
    assert (run_json("--pedantic")["findings"], run().exit_code) == ([], 0)
    (repo / ".github/workflows/link.yml").symlink_to(repo.parent / "secret.yml")
    os.mkfifo(repo / ".github/workflows/pipe.yml")
    causes = [error["message"] for error in run_json()["errors"]]
    assert causes == [
        "this is a link to a file outside the repository, which is never read",
        "cannot be read: not a regular file",
    ]


def test_calls_that_never_end(repo):
    write(
        repo,
        {CI: workflow(a=job("pytest"), gate=gate(["a"], {"uses": "./a"})), "a/action.yml": composite({"uses": "./a"})},
    )
    assert "calls itself" in run_json()["errors"][0]["message"]
    write(repo, {f"a{depth or ''}/action.yml": composite(*[{"uses": f"./a{depth + 1}"}] * 9) for depth in range(12)})
    assert "limit of 10" in run_json()["errors"][0]["message"]
    write(repo, {CI: workflow(a=job("./me.sh | cat")), "me.sh": "./me.sh; ./me.sh; ./me.sh"})
    assert run_json()["errors"] == []


def test_an_explosive_condition_ends():
    condition = " && ".join(f"(vars.a{n} == 'x' || vars.b{n} == 'y' || vars.a{n} != 'x')" for n in range(200))
    assert verdict(workflow(a=job("pytest", if_=condition), gate=gate(["a"]))) == ""


def test_an_internal_error_costs_only_its_own_file(repo, monkeypatch):
    def check(_, unit):
        return 1 / 0 if unit.source.path == CI else ()

    monkeypatch.setitem(RULES, "unused-matrix", RULES["unused-matrix"]._replace(check=check))
    write(repo, {CI: CLEAN, ".github/workflows/other.yml": CLEAN})
    found = run_json()
    assert [(error["path"], "ZeroDivisionError" in error["message"]) for error in found["errors"]] == [(CI, True)]
    assert len(found["findings"]) == 2


@pytest.mark.parametrize(
    ("pattern", "path", "matches"),
    [
        ("*.js", "a.js", True),
        ("*.js", "a/b.js", False),
        ("**.js", "a/b.js", True),
        ("**/a", "a", True),
        ("a/**", "b/a/c", False),
        ("ab?c", "ac", True),
        ("ab?c", "abxc", False),
        ("v[0-9]+", "v12", True),
        ("a\\*", "a*", True),
        ("{a,b}*", "a", False),
    ],
)
def test_githubs_patterns(pattern, path, matches):
    assert globs.github_matches(pattern, path) == matches


def test_the_patterns_of_paths_filter():
    assert globs.filter_matches(["{a,b}/?.py"], "b/c.py", every=False)
    assert globs.filter_matches(["a/**", "!**/*.md"], "elsewhere.py", every=False)
    assert not globs.filter_matches(["a/**", "!**/*.md"], "a/b.md", every=True)


CONDITIONS = [None, "always()", "!cancelled()", "failure()", "success() || failure()", "github.event_name == 'push'"]
TESTS = [ANY_BAD, "contains(needs.*.result, 'failure')", "!contains(needs.*.result, 'success')"]


@given(st.randoms(use_true_random=True))
def test_rewrites_that_keep_the_meaning_keep_the_findings(random):
    count = random.randint(1, 7)
    needs = [random.sample(range(at), random.randint(0, min(at, 2))) for at in range(count)]
    needs.append(random.sample(range(count), random.randint(1, count)))
    conditions = [random.choice([None, None, *CONDITIONS]) for _ in range(count)] + [
        random.choice(["always()", *CONDITIONS[:3]])
    ]
    test = random.choice(TESTS)
    scripts = [random.choice(["pytest", "pytest | cat", "make"]) for _ in range(count)]

    def findings(names, order, braces, through_env):
        built = {}
        for at in order:
            judge = (
                step('[ "$BAD" = false ]', env={"BAD": f"${{{{ {test} }}}}"})
                if through_env
                else step(f"[ ${{{{ {test} }}}} = false ]")
            )
            built[names[at]] = job(scripts[at] if at < count else judge, needs=[names[each] for each in needs[at]])
            if conditions[at]:
                built[names[at]]["if"] = f"${{{{ {conditions[at]} }}}}" if braces else conditions[at]
        found = report({"on": ["pull_request", "push"], "jobs": built})
        return sorted(
            (each.rule, each.level, names.index(each.job), sorted(map(names.index, each.escaped)))
            for each in found.findings
        )

    plain = [f"job{at}" for at in range(count + 1)]
    renamed = [f"Z-{letter}" for letter in random.sample("qwrtyuop", count + 1)]
    shuffled = random.sample(range(count + 1), count + 1)
    assert findings(renamed, shuffled, braces=True, through_env=True) == findings(
        plain, range(count + 1), braces=False, through_env=False
    ), json.dumps(needs)


def test_a_brace_before_a_high_code_point_does_not_crash_the_process(tmp_path):
    # Whether a stray read crashes depends on the memory map, so each plane is tried, in a process of its own.
    words = " ".join(f"{{{chr(plane * 0x10000 + 0x600)}}}" for plane in range(1, 15))
    script = f"pytest {words} {{1..${{{{ vars.N }}}}}} {{${{{{ vars.A }}}},b}} | cat"
    text = f"on: pull_request\njobs:\n  a:\n    runs-on: x\n    steps:\n      - run: {script}\n"
    done = subprocess.run([sys.executable, "-m", "deadgate", write(tmp_path, {CI: text})], capture_output=True)
    assert (done.returncode, b"masked-pipe" in done.stdout) == (1, True)
