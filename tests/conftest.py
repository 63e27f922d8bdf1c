import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings
from shells import install_stubs

HELPERS = {"conftest.py", "shells.py", "support.py"}

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("DEADGATE_EXAMPLES", "150")),
    suppress_health_check=list(HealthCheck),
    # Mutation testing needs the failure alone, and not the smallest example of it.
    phases=[Phase.explicit, Phase.generate] if os.environ.get("DEADGATE_MUTATING") else list(Phase),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def stubs(tmp_path_factory):
    return install_stubs(tmp_path_factory.mktemp("stubs"))


@pytest.fixture
def repo(tmp_path, monkeypatch):
    """An empty repository, which is also the working directory."""
    root = tmp_path / "repo"
    (root / ".github").mkdir(parents=True)
    monkeypatch.chdir(root)
    return root


def pytest_sessionfinish(session):
    """A test file that yields no test fails the run, and so does a skipped test in CI."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None:
        return
    complaints = [
        f"{each.nodeid} did not run"
        for kind in ("skipped", "xfailed")
        for each in reporter.stats.get(kind, ())
        if os.environ.get("CI")
    ]
    ran = {
        Path(each.nodeid.partition("::")[0]).name
        for kind in ("passed", "failed", "skipped")
        for each in reporter.stats.get(kind, ())
    }
    whole = session.config.args_source == session.config.ArgsSource.TESTPATHS and not reporter.stats.get("deselected")
    if whole and not session.testsfailed and not session.config.option.collectonly:
        files = [path for path in Path(__file__).parent.rglob("*.py") if path.name not in HELPERS]
        complaints += [f"{path.name} contributes no test" for path in files if path.name not in ran]
    for complaint in complaints:
        reporter.write_line(f"\nerror: {complaint}", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
