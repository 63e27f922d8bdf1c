"""The manual, the Action and the hook do what they say."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import write_rule_docs
from ruamel.yaml import YAML
from shells import installed
from support import CI, ROOT, check_paths, composite, job, report, run, step, workflow, write

from deadgate.cli.main import main


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_rules_page_is_current():
    assert write_rule_docs.PAGE.read_text("utf-8") == write_rule_docs.page(), "run scripts/write_rule_docs.py"


def test_every_gate_in_the_guide_is_sound():
    jobs = "on: pull_request\njobs:\n  plan: {steps: [run: ./plan.sh]}\n  test: {needs: plan, steps: [run: pytest]}\n"
    for gate in blocks("docs/gates.md", "yaml"):
        found = report(jobs + "".join(f"  {line}\n" for line in gate.splitlines()))
        assert (found.findings, [each.verdict for each in found.gates]) == ([], ["sound"]), gate


def test_the_snippets_in_the_manual_are_valid():
    hook, *workflows = blocks("README.md", "yaml")
    assert YAML().load(hook)["repos"][0]["hooks"] == [{"id": "deadgate"}]
    for text in workflows:
        assert (report(text).errors, report(text).findings) == ([], [])
    for text in [*blocks("docs/configuration.md", "yaml")[:1], *blocks("docs/catalog.md", "yaml")]:
        assert report(workflow(a=job("ls")), {".github/deadgate.yml": text}).errors == []


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text("utf-8")
    commands = [main.get_command(None, name) for name in main.list_commands(None)]
    assert [
        option
        for command in commands
        for each in command.params
        for option in each.opts
        if option.startswith("--") and option not in manual
    ] == []


def test_our_own_gate_is_sound():
    found = check_paths(ROOT)
    assert (found.shown(pedantic=False), found.undecided, [gate.verdict for gate in found.gates]) == ([], [], ["sound"])


@pytest.mark.parametrize(("script", "status"), [("pytest", 0), ("pytest | cat", 1)])
def test_the_action_annotates_summarises_and_writes_sarif_while_failing(repo, tmp_path, script, status):
    write(repo, {CI: workflow(test=job(script, name="Unit tests"))})
    check = next(each for each in YAML().load(ROOT / "action.yml")["runs"]["steps"] if each.get("id") == "check")
    files = {name: tmp_path / name for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    given = {
        "PATHS": ".github/workflows\n",
        "REQUIRE": "Unit tests\n",
        "BASELINE": "",
        "FAIL_ON": "warning",
        "RUNNER_TEMP": tmp_path,
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {name: str(value) for name, value in (files | given).items()} | {"PATH": path}
    done = subprocess.run(
        [installed("bash"), "-eo", "pipefail", "-c", check["run"]], env=environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.count("::error file=.github/workflows/ci.yml")) == (status, status)
    assert files["GITHUB_STEP_SUMMARY"].read_text().startswith("## Gates")
    sarif = Path(files["GITHUB_OUTPUT"].read_text().strip().removeprefix("sarif-file="))
    assert len(json.loads(sarif.read_text())["runs"][0]["results"]) == status


def test_the_hook_finds_what_a_changed_action_does_to_its_caller(repo):
    [hook] = YAML().load(ROOT / ".pre-commit-hooks.yaml")
    action = "tools/judge/action.yml"
    gate = job(step(uses="./tools/judge", with_={"r": "${{ needs.test.result }}"}), needs="test", if_="always()")
    write(
        repo,
        {
            CI: workflow(test=job("pytest"), gate=gate),
            action: composite("[ ${{ inputs.r }} != failure ]", inputs={"r": {}}),
        },
    )
    assert re.search(hook["files"], action)
    assert "gate-ignores-cancel" in run(*[action] * hook["pass_filenames"]).stdout


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, as in Debian 12, matches those wrongly."""
    sources = (ROOT / "src").rglob("*.py")
    assert [path.name for path in sources if re.search(r"(?<!\\)\)[*+?]\+", path.read_text("utf-8"))] == []
