"""masked-pipe, masked-exit, silenced-check, toothless-check and ignored-outcome."""

import pytest
from support import CHECKOUT, CI, composite, gate, job, report, step, verdict, workflow

PIPE, EXIT = "warning masked-pipe", "warning masked-exit"
SILENCED, TOOTHLESS, OUTCOME = "warning silenced-check", "warning toothless-check", "warning ignored-outcome"
LOGIN = "bash -l {0}"


def one(*steps, files=None, **given):
    return verdict(workflow(unit=job(*steps, **given)), files)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pytest | tee log", PIPE),
        ("pytest 2>&1 | tail -n 5", PIPE),
        ("pytest |& cat", PIPE),
        ("pytest | grep -v noise", PIPE),
        ("eslint -f json . | jq .", PIPE),
        ("set -o pipefail\nset +o pipefail\npytest | tee log", PIPE),
        ("{ pytest; } | tee log", PIPE),
        ("pytest | tee a\nmypy . | tee b", PIPE),
        ("if pytest | tee log; then echo ok; else exit 1; fi", PIPE),
        ("if [ -f a ]; then echo a; else pytest | tee log; fi", PIPE),
        ("run() { pytest | tee log; }\nrun", PIPE),
        ("sudo -u ci timeout -k 5 60 xvfb-run -a uv run --with x python -m pytest | cat", PIPE),
        ("env A=1 npx --yes jest@29 | cat", PIPE),
        ("yarn jest | cat", PIPE),
        ("cargo +nightly test | cat", PIPE),
        ("cargo lint-docs | cat", PIPE),
        ("make -C docs check | cat", PIPE),
        ("./gradlew :app:testDebug | cat", PIPE),
        ("time go test ./... | cat", PIPE),
        ("make | tee log", PIPE),
        ("docker compose -f a.yml run --rm -e A=1 app pytest | cat", PIPE),
        ("kubectl exec pod -- pytest | cat", PIPE),
        ("pytest | tee log\n! grep -q 'skipping the slow ones' log || exit 1", PIPE),
        ("set -o pipefail\npytest | tee log", ""),
        ("set -euxo pipefail; pytest | tee log", ""),
        ('pytest | tee log\nexit "${PIPESTATUS[0]}"', ""),
        ("pytest | tee log; test ${PIPESTATUS[0]} -eq 0", ""),
        ('pytest | tee log\ncodes=("${PIPESTATUS[@]}")\n(( codes[0] == 0 ))', "undecided"),
        ("pytest | tee log\ngrep -q passed log", ""),
        ("pytest | tee log\nif grep -q FAILED log; then exit 1; fi", ""),
        ("pytest | tee log\nif grep -q 'some tests have failed' log; then exit 1; fi", ""),
        ("pytest | grep -q passed", ""),
        ("pytest > >(tee log)", ""),
        ("{ pytest || touch failed; } | tee log\ntest ! -f failed", ""),
        ("{ pytest; echo $? > status; } | tee log\nexit $(cat status)", ""),
        ("cat list | xargs pytest", ""),
        ("ls | head", ""),
        ("pytest --version | head -n 1", ""),
        ("go version | cut -d' ' -f3", ""),
        ("make clean | tee log", ""),
        ("npm install jest | cat", ""),
        ("echo 'pytest | tee log'", ""),
        ("# pytest | tee log\npytest", ""),
        ("go test -json ./... | tparse", "undecided"),
        ("pytest | tee log\n./summarise.py log", "undecided"),
        ("pytest | tee log\nif then", "undecided"),
        ("pytest | tee log # the result is informational", "note masked-pipe"),
        ("./run.py | tee log", "note masked-pipe"),
        ("v=$(curl -f https://example.com | jq .v)", "note masked-pipe"),
        ("make | tee log\nmake test", "note masked-pipe"),
        ("npm test && echo ok\necho done", EXIT),
        ("! pytest\necho done", EXIT),
        ("! grep -r TODO src\necho done", EXIT),
        ('echo "$(pytest)"', EXIT),
        ("export OUT=$(mypy .)", EXIT),
        ("f() { local out=$(mypy .); }\nf", EXIT),
        ("out=$(pytest; echo done)", EXIT),
        ("cat <(pytest)", EXIT),
        ("pytest &\nwait", EXIT),
        ("for i in 1 2 3; do pytest --junitxml=r$i.xml && break; done", ""),
        ("for i in 1 2 3; do pytest --junitxml=r$i.xml && break; sleep 1; done", EXIT),
        ("check() { pytest; echo done; }\ncheck || exit 1", EXIT),
        ("trap 'exit 0' EXIT\npytest", EXIT),
        ("bash -c 'pytest; echo done'", EXIT),
        ("bash <<EOF\npytest\necho done\nEOF", EXIT),
        ("ssh -i key host 'make test; make clean'", EXIT),
        ("su ci -c 'pytest; echo done'", EXIT),
        ("docker run --entrypoint sh image -c 'pytest; echo done'", EXIT),
        ("find . -name '*.sh' -exec shellcheck {} ';'", EXIT),
        ("if ! pytest; then echo '::error::tests failed'; fi", "error masked-exit"),
        ("npm test && echo ok", ""),
        ("npm ci && npm test\necho done", ""),
        ("! grep -r TODO src", ""),
        ("out=$(pytest)", ""),
        ("pytest &\nwait $!", ""),
        ("pytest || { echo no; exit 1; }", ""),
        ("pytest || (echo no; exit 1)", ""),
        ("pytest || pytest --last-failed", ""),
        ("rc=0\npytest || rc=$?\nmypy . || rc=$?\nexit $rc", ""),
        ("set +e\npytest\nrc=$?\nset -e\n[ $rc -eq 0 ] || [ $rc -eq 5 ]", ""),
        ("n=0\nuntil pytest; do n=$((n+1)); [ $n -lt 3 ] || exit 1; done", ""),
        ("trap 'echo bye' EXIT\npytest", ""),
        ("set +e\ntrap 'bad=1' ERR\npytest\nexit ${bad:-0}", ""),
        ("bash -ec 'pytest; echo done'", ""),
        ("bash -c 'pytest && echo done'", ""),
        ("docker run -d image pytest\necho done", ""),
        ("find . -name '*.sh' -exec shellcheck {} +", ""),
        ("./test-server &\nsleep 1", ""),
        ("if ./check-changes.sh; then echo same; fi", "note masked-exit"),
        ("if ! pytest; then echo '::warning::tests failed'; fi", "note masked-exit"),
        ("if cargo clippy; then echo ok; else ./fallback.sh; fi", "note masked-exit"),
        ("pytest || true", SILENCED),
        ("pytest || :", SILENCED),
        ("pytest || exit 0", SILENCED),
        ("pytest | tee log || true", SILENCED),
        ("set +e\npytest\necho done", SILENCED),
        ("flake8 --exit-zero .", SILENCED),
        ("golangci-lint run --issues-exit-code 0", SILENCED),
        ("mvn verify -Dmaven.test.failure.ignore=true", SILENCED),
        ("golangci-lint run --issues-exit-code=1", ""),
        ("rm -rf build || true", ""),
        ("docker rm app || true", ""),
        ("./cleanup.sh || true", ""),
        ("./unknown.sh || true", ""),
        ("pytest || true\npytest", ""),
        ("pre-commit run -a || true\ngit diff --exit-code", ""),
        ("flake8 --select=E9 .\nflake8 --exit-zero .", "note silenced-check"),
        ("echo start\n# known to fail on this image\npytest || true", "note silenced-check"),
        ("mypy . > baseline.txt || true", "note silenced-check"),
        ("pytest || echo 'failed, continuing anyway'", "note silenced-check"),
        ("gofmt -l .", TOOTHLESS),
        ("cppcheck src", TOOTHLESS),
        ("git status --porcelain || exit 1", TOOTHLESS),
        ('test -z "$(gofmt -l .)"', ""),
        ("gofmt -l . | tee out\ntest ! -s out", ""),
        ("! gofmt -l . | grep .", ""),
        ("cppcheck --error-exitcode=2 src", ""),
        ("cppcheck $FLAGS src", ""),
        ("valgrind --version", ""),
        ("git status", ""),
        ("curl https://example.com", ""),
        ("black .", "note toothless-check"),
        ("gofmt -d .", "note toothless-check"),
    ],
)
def test_under_the_default_shell(script, expected):
    assert one(script) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["black ."], TOOTHLESS),
        (["cargo fmt --all"], TOOTHLESS),
        (["prettier --write ."], TOOTHLESS),
        (["black --diff ."], TOOTHLESS),
        (["clang-format --dry-run a.c"], TOOTHLESS),
        (["clang-format --dry-run --Werror a.c"], ""),
        (["cargo fmt --all -- --check"], ""),
        (["prettier -c ."], ""),
        (["black .", "git diff --exit-code"], ""),
        (["black .", "git diff --quiet || exit 1"], ""),
        (["black .", 'test -z "$(git status --porcelain)"'], ""),
        (["black .", "git commit -am format"], ""),
        (["black .", "git diff > fixes.patch"], ""),
        (["black .", {"uses": "autofix-ci/action@v1"}], ""),
        (["black .", "black --check ."], ""),
        (["black .", "git diff"], TOOTHLESS),
        ([step(uses="astral-sh/ruff-action@v3", with_={"args": "format"})], TOOTHLESS),
        ([step(uses="astral-sh/ruff-action@v3", with_={"args": "format --check"})], ""),
        ([step(uses="aquasecurity/trivy-action@v1")], TOOTHLESS),
        ([step(uses="aquasecurity/trivy-action@v1", with_={"exit-code": "1"})], ""),
        ([step(uses="aquasecurity/trivy-action@v1", with_={"output": "a.sarif"})], ""),
        ([step(uses="lycheeverse/lychee-action@v2", with_={"fail": False})], "note silenced-check"),
        ([step("trivy fs .", env={"TRIVY_EXIT_CODE": "1"})], ""),
        ([step("curl -sf http://localhost/", name="Smoke test")], ""),
        ([step("curl -s http://localhost/ > page", name="Smoke test")], ""),
        ([step("pytest\ncurl http://localhost/stop", name="Smoke test")], ""),
    ],
)
def test_tools_that_cannot_fail(steps, expected):
    assert one(*steps, name="lint") == expected


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"shell": "bash"}, ""),
        ({"shell": "bash -eo pipefail {0}"}, ""),
        ({"shell": "arch -x86_64 bash -e -o pipefail {0}"}, ""),
        ({"shell": "bash -e {0}"}, PIPE),
        ({"shell": "sh"}, PIPE),
        ({"shell": "bash --rcfile a -o pipefail {0}"}, ""),
        ({"shell": 'bash -c ". env && bash -eo pipefail {0}"'}, ""),
        ({"shell": "bash -e '{0}' more"}, PIPE),
        ({"shell": 'bash -c "set -o pipefail; . {0}"'}, "undecided"),
        ({"shell": "bash ci/wrap.sh {0}"}, "undecided"),
        ({"shell": "pwsh -c \"$ErrorActionPreference = 'Continue'; . '{0}'\""}, "undecided"),
        ({"shell": "pwsh"}, ""),
        ({"shell": "python"}, ""),
        ({"shell": "nu {0}"}, "undecided"),
        ({"if": "false"}, ""),
        ({"name": "Nightly tests"}, PIPE),
    ],
)
def test_the_shell_of_a_step(given, expected):
    assert one({"run": "pytest | tee log", **given}) == expected


def test_job_defaults_replace_those_of_the_workflow():
    top = {"defaults": {"run": {"shell": "bash"}}}
    assert verdict(workflow(top=top, unit=job("pytest | cat"))) == ""
    found = report(workflow(top=top, unit=job("pytest | cat", defaults={"run": {"working-directory": "a"}})))
    assert "replaces the workflow's" in found.findings[0].witness[-1].text


@pytest.mark.parametrize(
    ("image", "expected"),
    [("debian:12", EXIT), ({"image": "node:22"}, EXIT), ("alpine:3", ""), ("${{ vars.IMAGE }}", "")],
)
def test_bashisms_fail_quietly_under_dash(image, expected):
    assert one("rc=0; pytest || rc=1\nif [[ $rc == 1 ]]; then exit 1; fi", container=image) == expected


@pytest.mark.parametrize(
    ("shell", "script", "expected"),
    [
        (None, "cargo test\ncargo doc", EXIT),
        (None, "cargo test --lib\ncargo test --doc", EXIT),
        (None, "./tools/check.exe --all=1 `\n  --fast\ngit status", EXIT),
        (None, "foreach ($p in 'a', 'b') { dotnet test $p }", EXIT),
        (None, "try { cargo test } catch { exit 1 }\ngit status", EXIT),
        (None, "cargo test\nexit 0", EXIT),
        (None, "cargo test || echo no\ngit status", SILENCED),
        (None, "cargo test", ""),
        (None, "npm ci\nnpm test", ""),
        (None, "cargo test\nWrite-Host done\nCopy-Item a b", ""),
        (None, "cargo test && cargo doc", ""),
        (None, "cargo test\nif ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }\ngit status", ""),
        (None, "cargo test\nif (-not $?) { throw 'failed' }\ngit status", ""),
        (None, "cargo test\n$code = $LASTEXITCODE\ngit status\nexit $code", ""),
        (None, "$PSNativeCommandUseErrorActionPreference = $true\ncargo test\ngit status", ""),
        (None, "cargo test\n./after.ps1", ""),
        ("pwsh -c \". '{0}'\"", "cargo test\ncargo doc", EXIT),
        (None, "function Stop { if ($LASTEXITCODE) { exit 1 } }\ncargo test; Stop\ncargo doc", "undecided"),
        (None, "function Say { Write-Host a }\ncargo test; Say\ncargo doc", EXIT),
        (None, "cargo test\nif (!$?) { [Environment]::Exit(1) }\ncargo doc", "undecided"),
        (None, "cargo test\n[Console]::WriteLine(1)\ncargo doc", EXIT),
        (None, "Set-Variable PSNativeCommandUseErrorActionPreference $true\ncargo test\ncargo doc", "undecided"),
        (None, ". ./ci/common.ps1\ncargo test\ncargo doc", "undecided"),
        (None, ". .venv/Scripts/Activate.ps1\ncargo test\ncargo doc", EXIT),
        (None, "$flags = @('--check', '-q')\ncargo fmt $flags", ""),
        (None, "cmake --build .\nctest", "note masked-exit"),
        (None, "while ($true) { cargo test }\ngit status", "undecided"),
        ("powershell", "cargo test 2>&1\ngit status", ""),
        ("bash", "cargo test\ncargo doc", ""),
        ("cmd", "ctest\ngit status", EXIT),
        ("cmd", "call npm test\ngit status", EXIT),
        ("cmd", "ctest | more", PIPE),
        ("cmd", "npm test\ngit status", ""),
        ("cmd", "ctest\necho done", ""),
        ("cmd", "ctest && git status", ""),
        ("cmd", "ctest\nif errorlevel 1 exit /b 1\ngit status", ""),
        ("cmd", "ctest\nif not %ERRORLEVEL%==0 (\n  echo no\n  exit /b 1\n)\ngit status", ""),
        ("cmd", "ctest\nset RC=%errorlevel%\ngit status\nexit %RC%", ""),
        ("cmd", "ctest || goto :error\ngit status", "undecided"),
    ],
)
def test_on_windows(shell, script, expected):
    assert one(step(script, **({"shell": shell} if shell else {})), runs_on="windows-latest") == expected


def test_one_windows_leg_is_enough_unless_the_step_avoids_it():
    matrix = {
        "strategy": {"matrix": {"os": ["ubuntu-latest", "macos-15", "windows-2025"]}},
        "runs_on": "${{ matrix.os }}",
    }
    assert one("pytest\nmypy .", **matrix) == EXIT
    assert one(step("pytest\nmypy .", if_="runner.os != 'Windows'"), **matrix) == ""
    assert one(step("pytest\nmypy .", if_="startsWith(matrix.os, 'mac')"), **matrix) == ""


TOLERATED = step("pytest --junitxml=out.xml", id="unit", continue_on_error=True)


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([], SILENCED),
        (["echo ${{ steps.unit.outcome }}"], OUTCOME),
        ([step("exit 1", if_="steps.unit.conclusion == 'failure'")], OUTCOME),
        ([step("exit 1", if_="failure()")], SILENCED),
        ([step("exit 1", if_="steps.unit.outcome == 'failure'")], ""),
        ([step("exit 1", if_="contains(toJSON(steps), 'failure')")], ""),
        (["test ${{ steps.unit.outcome }} = success"], ""),
        ([step("pytest --junitxml=out.xml", if_="steps.unit.outcome == 'failure'")], ""),
        ([{"uses": "dorny/test-reporter@v2"}], ""),
        (["./judge.py out.xml"], "undecided"),
        ([step("./judge.py", env={"OUTCOME": "${{ steps.unit.outcome }}"})], "undecided"),
        ([step(uses="someone/judge@v1", with_={"file": "out.xml"})], "undecided"),
        ([step("gh issue create", if_="steps.unit.outcome == 'failure'")], "note ignored-outcome"),
    ],
)
def test_what_follows_a_tolerated_step(later, expected):
    assert one(TOLERATED, *later) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step("pytest", continue_on_error=False)], ""),
        ([step("pytest", continue_on_error=True, name="Experimental tests")], "note silenced-check"),
        ([step("pytest", continue_on_error=True, name="Tests (non-blocking)")], "note silenced-check"),
        ([step("pytest", continue_on_error="${{ github.event.pull_request.draft }}")], ""),
        ([step("pytest || true", name="Generate coverage report")], "note silenced-check"),
        ([step("pytest || true", name="Test the base branch")], "note silenced-check"),
        ([step(uses="golangci/golangci-lint-action@v8", continue_on_error=True)], SILENCED),
        ([step(uses="codecov/codecov-action@v5", continue_on_error=True)], ""),
        ([step("docker logs app", continue_on_error=True)], ""),
        (['pytest || echo "BAD=1" >> "$GITHUB_ENV"', 'test -z "$BAD"'], ""),
        (['pytest || echo "BAD=1" >> "$GITHUB_ENV"', step("exit 1", if_="env.BAD == '1'")], ""),
        ([step('pytest || echo "bad=1" >> "$GITHUB_OUTPUT"', id="t"), step("exit 1", if_="steps.t.outputs.bad")], ""),
        ([step('pytest || echo "::set-output name=bad::1"', id="t"), step("exit 1", if_="steps.t.outputs.bad")], ""),
        (["pytest | tee log", "grep -q passed log"], ""),
        (["cargo test | tee log", "cargo test --all-features"], PIPE),
        (["cargo test || true", "cargo test --all-features"], "note silenced-check"),
        (["pytest -q --junitxml a.xml || true", "pytest -v --last-failed"], ""),
        (["pytest || true", step("pytest", working_directory="other")], SILENCED),
        (["pytest | tee log", "cat log", "test -f other"], PIPE),
        ([step("pytest", background=True, id="t"), {"wait": "t"}], ""),
        ([{"parallel": [step("pytest | cat"), step("mypy .")]}], PIPE),
        ([{"parallel": [TOLERATED]}, step("exit 1", if_="steps.unit.outcome == 'failure'")], ""),
        ([TOLERATED | {"background": True}, step("exit 1", if_="steps.unit.outcome == 'failure'")], OUTCOME),
        ([step("$RUNNER | cat", env={"RUNNER": "pytest -q"})], PIPE),
        ([step("./no-secrets.sh | tee log", name="Verify the sources")], PIPE),
        ([step(uses="nick-fields/retry@v3", with_={"command": "pytest\necho done"})], EXIT),
        ([step(uses="nick-fields/retry@v3", with_={"command": "pytest\necho done", "shell": "python"})], ""),
        ([step(uses="appleboy/ssh-action@v1", with_={"script": "pytest\necho done", "script_stop": True})], ""),
        ([step(uses="vmactions/freebsd-vm@v1", with_={"run": "pytest\necho done"})], "note masked-exit"),
        ([step("for f in a b; do pytest $f; done", shell=LOGIN)], EXIT),
        ([step("for f in *.py; do pytest $f; done", shell=LOGIN)], EXIT),
        ([step("pip install .\npytest", shell=LOGIN)], ""),
        ([step("cosign sign image\necho done", shell=LOGIN)], "note masked-exit"),
    ],
)
def test_across_steps(steps, expected):
    assert one(*steps) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("if (bad) core.error('no')", TOOTHLESS),
        ("if (bad) { core.error('no'); core.setFailed('no') }", ""),
        ("if (bad) { core.error('no'); throw new Error('no') }", ""),
        ("if (bad) { core.error('no'); process.exitCode = 1 }", ""),
        ("if (bad) { core.error('no'); core.setOutput('bad', 1) }", ""),
        ("if (bad) { core.error('no'); return true }", ""),
        ("core.error('no'); await github.rest.issues.createComment({})", ""),
        ("core.error(((", ""),
    ],
)
def test_github_script_that_only_annotates(script, expected):
    assert one(step(name="Check the title", uses="actions/github-script@v8", with_={"script": script})) == expected


def test_an_outcome_that_leaves_the_job_is_left_to_its_readers():
    assert one(TOLERATED, outputs={"outcome": "${{ steps.unit.outcome }}"}) == ""
    assert one(TOLERATED, outputs={"outcome": "${{ steps.unit.conclusion }}"}) == SILENCED


def test_results_that_a_later_job_downloads_may_be_judged_there():
    tests = job(TOLERATED, {"uses": "actions/upload-artifact@v4"})
    assert (
        verdict(workflow(unit=tests, later=job({"uses": "actions/download-artifact@v4"}, needs="unit")))
        == "note silenced-check"
    )
    assert verdict(workflow(unit=tests, later=job("./other.sh", needs="unit"))) == SILENCED


def test_level_follows_intent_and_stakes():
    assert verdict(workflow(unit=job("pytest || true")), require=["unit"]) == "error silenced-check"
    assert verdict(workflow("schedule", unit=job("pytest || true"))) == "note silenced-check"
    assert verdict(workflow("schedule", unit=job("pytest | cat"))) == PIPE
    assert verdict(workflow(nightly=job("pytest || true"))) == "note silenced-check"
    assert verdict(workflow(unit=job("pytest | cat", if_=False))) == ""
    assert (
        verdict(workflow(unit=job("pytest | cat")), {".github/deadgate.yml": "advisory: [unit]"}) == "note masked-pipe"
    )


def test_a_tolerated_job():
    tolerated = job("pytest", continue_on_error=True)
    assert verdict(workflow(unit=tolerated)) == "note silenced-check"
    assert verdict(workflow(unit=tolerated, gate=gate(["unit"]))) == SILENCED
    assert verdict(workflow(beta=tolerated, gate=gate(["beta"]))) == "note silenced-check"
    assert verdict(workflow(tidy=job("rm -rf a", continue_on_error=True))) == ""


@pytest.mark.parametrize(
    ("command", "files", "expected"),
    [
        ("./ci.sh", {"ci.sh": "#!/bin/sh\npytest\necho done\n"}, EXIT),
        ("bash ci.sh", {"ci.sh": "#!/bin/bash -e\npytest\necho done\n"}, EXIT),
        ("cd ci && ./run.sh", {"ci/run.sh": "#!/usr/bin/env bash\nset -e\npytest | cat\n"}, PIPE),
        ("$GITHUB_WORKSPACE/ci.sh", {"ci.sh": "pytest\necho done\n"}, EXIT),
        ("source lib.sh\nall", {"lib.sh": "all() { pytest | cat; }\n"}, PIPE),
        ("./check.sh || true", {"check.sh": "#!/bin/sh\ntest -f a\n"}, SILENCED),
        ("./ci.sh", {"ci.sh": "#!/bin/bash\nset -euo pipefail\npytest | cat\necho done\n"}, ""),
        ("bash -e ci.sh", {"ci.sh": "pytest\necho done\n"}, ""),
        ("./ci.sh", {"ci.sh": "#!/usr/bin/env ruby\npytest\necho done\n"}, ""),
        ("docker run image ./ci.sh", {"ci.sh": "pytest\necho done\n"}, ""),
        ("../ci.sh", {"ci.sh": "pytest\necho done\n"}, ""),
        ("npm test", {"package.json": {"scripts": {"test": "jest; echo done"}}}, EXIT),
        ("yarn ci", {"package.json": {"scripts": {"ci": "npm run inner", "inner": "jest || true"}}}, SILENCED),
        ("npm run lint -- --check", {"package.json": {"scripts": {"lint": "prettier ."}}}, ""),
        ("npm test", {"package.json": {"scripts": {"test": "jest && tsc"}}}, ""),
        ("npm ci", {"package.json": {"scripts": {"ci": "jest || true"}}}, ""),
        ("npm test", {"package.json": "{broken"}, ""),
        ("tsc", {"tsconfig.json": '{"files": [], // none\n "references": [{"path": "a"},],}'}, TOOTHLESS),
        ("tsc a.ts", {"tsconfig.json": {"files": [], "references": [{"path": "a"}]}}, ""),
        ("tsc", {"tsconfig.json": {"files": [], "include": ["a"], "references": [{"path": "a"}]}}, ""),
        ("ruff check", {"ruff.toml": "fix = false", "pyproject.toml": "[tool.ruff]\nfix = true"}, ""),
        ("pnpm -F app test", {"pnpm-workspace.yaml": "packages: [p/*]", "p/a/package.json": {"name": "@x/app"}}, ""),
        (
            "pnpm -F web test",
            {"pnpm-workspace.yaml": "packages: [p/*]", "p/a/package.json": {"name": "app"}},
            TOOTHLESS,
        ),
        ("pnpm -F web test", {"pnpm-workspace.yaml": "packages: [p/*]"}, ""),
        ("pnpm -F web test", {"pnpm-workspace.yaml": "packages: ['p/**']", "p/a/package.json": {"name": "app"}}, ""),
    ],
)
def test_checks_are_followed_to_where_they_live(command, files, expected):
    assert one(CHECKOUT, command, files=files, name="lint") == expected


ACTION = ".github/actions/a/action.yml"
USES = {"uses": "./.github/actions/a"}


def test_a_fault_in_an_action_is_one_finding_there():
    found = report(workflow(a=job(USES), b=job(USES)), {ACTION: composite("pytest || true")})
    assert [(found.from_root(each.place.path), each.job) for each in found.findings] == [(ACTION, None)]


def test_actions_and_called_workflows_are_played_with_their_inputs():
    action = composite(step("${{ inputs.command }} | cat", shell="sh"), inputs={"command": {}})
    assert (
        one(USES | {"with": {"command": "ls"}}, USES | {"with": {"command": "pytest"}}, files={ACTION: action}) == PIPE
    )
    assert one(USES | {"with": {"command": "ls"}}, files={ACTION: action}) == ""
    assert one(USES | {"continue-on-error": True}, files={ACTION: composite("pytest")}) == SILENCED
    called = workflow({"workflow_call": {"inputs": {"c": {"type": "string"}}}}, a=job("${{ inputs.c }} | cat"))
    caller = workflow(a=job(uses="./.github/workflows/b.yml", with_={"c": "pytest"}))
    assert verdict(caller, {".github/workflows/b.yml": called}) == PIPE


def test_a_script_beside_an_action_is_followed():
    files = {ACTION: composite("${{ github.action_path }}/go.sh"), ".github/actions/a/go.sh": "pytest\necho done\n"}
    assert one(USES, files=files) == EXIT


def test_the_location_is_the_line_inside_run():
    found = report("""
        on: push
        jobs:
          unit:
            runs-on: ubuntu-latest
            steps:
              - run: |
                  echo "é ${{ format('{0}',
                    github.sha) }}"
                  echo '${{ toJSON(fromJSON('[1, 2]')) }}'
                  bash -c '
                    cd src
                    pytest -k ${{ vars.K }} | tee log
                  '
        """)
    [finding] = found.findings
    assert (found.from_root(finding.place.path), finding.place.line, finding.place.column) == (CI, 12, 13)


def test_a_comment_on_the_step_excuses_it_and_one_on_the_next_does_not():
    text = (
        "on: pull_request\njobs:\n  a:\n    runs-on: x\n    steps:\n{}      - run: pytest || true\n{}      - run: ls\n"
    )
    excuse = "      # These are flaky for now.\n"
    assert verdict(text.format(excuse, "")) == "note silenced-check"
    assert verdict(text.format("", excuse)) == SILENCED
    assert verdict(text.format("      # Run the tests.\n", "")) == SILENCED


def test_the_search_in_one_step_is_bounded_and_says_so(monkeypatch):
    script = "pytest | tee log\n" + "echo done\n" * 50
    assert one(script) == PIPE
    monkeypatch.setattr("deadgate.limits.STEP_TRIALS", 80)
    result = report(workflow(unit=job(script)))
    assert not result.findings
    assert "too long for each of its commands" in result.undecided[0].reason


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (['if cargo check; then echo "should not compile"; exit 1; fi'], ""),
        (["cargo check && exit 1 || true"], ""),
        (["! cargo check"], ""),
        (["set +e\npytest broken\n[ $? -ne 0 ]"], ""),
        (
            [step("pytest broken", id="t", continue_on_error=True), step("exit 1", if_="steps.t.outcome != 'failure'")],
            "",
        ),
        (["! cargo check\necho ok"], EXIT),
    ],
)
def test_a_command_that_must_fail_is_a_check_if_its_success_turns_the_job_red(steps, expected):
    assert one(*steps) == expected


UPLOAD_SARIF = step(uses="github/codeql-action/upload-sarif@v4")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["pytest || touch /tmp/failed", "[ ! -e /tmp/failed ]"], ""),
        (["pytest || touch failed.txt", step("exit 1", if_="hashFiles('failed.txt') != ''")], ""),
        (["pytest || rm -f good", "test -f good"], ""),
        (["pytest || touch failed", "test -f other"], EXIT),
        (["pytest | tee log\nmkdir out", "test -d out"], PIPE),
        ([step("pytest | tee log", env={"SHELLOPTS": "errexit:pipefail"})], ""),
        ([step("pytest | tee log", env={"SHELLOPTS": "xtrace"})], PIPE),
        (["cargo clippy | clippy-sarif | tee a.sarif", UPLOAD_SARIF], "note masked-pipe"),
        (["cargo test | tee log", UPLOAD_SARIF], PIPE),
        (["ctest -N | tail -n 1"], ""),
        (["docker compose up --exit-code-from tests | tee log"], PIPE),
    ],
)
def test_a_failure_that_travels_by_a_file_the_environment_or_code_scanning(steps, expected):
    assert one(*steps) == expected


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ("pytest || kill $$", "undecided"),
        ("pytest || kill $SERVER", EXIT),
        ("pytest || ./ci/dump-and-fail.sh", "undecided"),
        ("pytest || ./ci/dump.sh", EXIT),
        (step("pytest | tee log", env={"BASH_ENV": "ci/strict.sh"}), "undecided"),
        (step("cargo test\nAssert-Success\ncargo doc", shell="pwsh"), "undecided"),
        (step("cargo test\nGet-Date\ncargo doc", shell="pwsh"), EXIT),
    ],
)
def test_code_that_is_not_seen_may_end_the_job(only, expected):
    assert one(only) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["pytest | tee t.log", "! grep FAILED *.log"], ""),
        (["pytest | tee t.log", "! grep FAILED *.txt"], PIPE),
        (["./gradlew test || true", "python scripts/check_test_results.py"], "note silenced-check"),
        (["mvn verify -Dmaven.test.failure.ignore=true", "! grep -r failure surefire-reports"], "note silenced-check"),
        (["./gradlew test || true", "python scripts/check_licences.py"], SILENCED),
        (["./gradlew test || true", "ls results"], SILENCED),
    ],
)
def test_a_later_step_that_judges_the_reports(steps, expected):
    assert one(*steps) == expected


def test_an_action_may_leave_a_file_for_its_caller_to_judge():
    files = {".github/actions/a/action.yml": composite("pytest || touch bad")}
    assert "warning" not in one(step(uses="./.github/actions/a"), "test ! -f bad", files=files)


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("v=$(acme list | head -n 1)", "note masked-pipe"),
        ("v=$(acme version | head -n 1)", ""),
        ("v=`acme list | head -n 1`\n./go", "note masked-pipe"),
        ("acme list | head -n 1", ""),
        ("pytest a || true\npytest b", SILENCED),
        ("pytest a || true\npytest a", ""),
    ],
)
def test_which_lost_statuses_are_worth_a_word(script, expected):
    assert one(script) == expected


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("bundle exec rspec --failure-exit-code 0", SILENCED),
        ("bundle exec rspec --failure-exit-code 2", ""),
        ("phpcs --runtime-set ignore_errors_on_exit 1", SILENCED),
        ("phpcs --runtime-set ignore_errors_on_exit 0", ""),
        ("phpcs --runtime-set ignore_warnings_on_exit 1", ""),
    ],
)
def test_a_flag_disarms_a_tool_only_with_the_right_value(script, expected):
    assert one(script) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (["pytest | tee log", "./ci/fail-over"], PIPE),
        (["pytest | tee log\n./ci/fail-over"], PIPE),
        ([step("pytest", id="t", continue_on_error=True), step("exit 1", if_="steps['t'].outcome == 'failure'")], ""),
        ([step("pytest", id="t", continue_on_error=True), step("exit 1", if_="job.status == 'failure'")], SILENCED),
    ],
)
def test_what_follows_a_lost_status_counts_only_if_it_can_know(steps, expected):
    assert one(*steps) == expected


@pytest.mark.parametrize("name", ["SHELLOPTS", "BASH_ENV"])
def test_shell_options_from_an_unknown_value_are_not_taken_to_be_off(name):
    assert one(step("pytest | tee log", env={name: "${{ vars.OPTIONS }}"})) == "undecided"
    assert one(f"echo {name}=a >> $GITHUB_ENV", "pytest | tee log") == "undecided"
    assert one(step("pytest | tee log", env={name: ""})) == PIPE
    assert one(step("pytest | tee log", env="${{ fromJSON(vars.ENV) }}")) == PIPE
