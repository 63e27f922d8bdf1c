"""Builds small repositories and checks them."""

import json
import tempfile
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

from deadgate.check.examine import examine
from deadgate.check.loading import Options
from deadgate.check.settle import settle
from deadgate.cli.main import main
from deadgate.settings.model import Requirements, Settings
from deadgate.simulate.project import Project
from deadgate.workflow.discovery import discover
from deadgate.workflow.repository import Repository

ROOT = Path(__file__).parent.parent
CI = ".github/workflows/ci.yml"
ANY_BAD = "contains(needs.*.result, 'failure') || contains(needs.*.result, 'cancelled')"
CHECKOUT = {"uses": "actions/checkout@v5"}


def write(root, files):
    """A mapping is written as JSON, which is YAML too."""
    for name, content in files.items():
        path = Path(root) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content, indent=1) if isinstance(content, dict) else content
        path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return root


def check_paths(*paths, require=()):
    options = Options(Requirements(dict.fromkeys(require, "`--require`"), complete=bool(require)))
    targets, problems = discover([str(path) for path in paths])
    assert not problems
    return settle(examine(target, options) for target in targets)


def report(workflow, files=None, require=()):
    with tempfile.TemporaryDirectory() as root:
        return check_paths(write(root, {CI: workflow, **(files or {})}), require=require)


def verdict(workflow, files=None, require=()):
    """Everything that is said about a repository, such as "warning masked-pipe, undecided"."""
    found = report(workflow, files, require)
    assert not found.errors
    said = [f"{finding.level} {finding.rule}" for finding in found.findings]
    return ", ".join(said + ["undecided"] * bool(found.undecided))


def keys(given):
    return {name.rstrip("_").replace("_", "-"): value for name, value in given.items()}


def step(run=None, **given):
    return ({"run": run} if run else {}) | keys(given)


def job(*steps, **given):
    listed = [step(each) if isinstance(each, str) else each for each in steps]
    return keys(given) if "uses" in given else {"runs-on": "ubuntu-latest", **keys(given), "steps": listed}


def workflow(on="pull_request", top=None, **jobs):
    return {"on": on, **(top or {}), "jobs": keys(jobs)}


def gate(needs, *steps, **given):
    return job(*(steps or [step("exit 1", if_=ANY_BAD)]), **{"needs": needs, "if_": "always()", **given})


def composite(*steps, **given):
    listed = [step(each, shell="bash") if isinstance(each, str) else each for each in steps]
    return {"name": "action", **keys(given), "runs": {"using": "composite", "steps": listed}}


def run(*arguments, **options):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False, **options)


def run_json(*arguments):
    return json.loads(run(*arguments, "--format", "json").stdout)


def only_finding(workflow, files=None, require=()):
    [finding] = report(workflow, files, require).findings
    return finding


def told(finding):
    """All the words of a finding, for a test to look for its own in."""
    return "\n".join([finding.message, finding.label, *(moment.text for moment in finding.witness), finding.help])


def project_of(root, workflow, files=None):
    """The simulator's view of a repository, and its one workflow."""
    repository = Repository(str(write(root, {CI: workflow, **(files or {})})))
    return Project(repository, Settings()), repository.load(CI)
