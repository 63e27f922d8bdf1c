"""What must hold on the real repositories, beyond the figures of score.py: acceptance.py SHARED

It needs actionlint on PATH.
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import jsonschema
from click.testing import CliRunner

from deadgate.cli.main import main as deadgate_main

LEAKS = {"gate-skipped", "gate-ignores-failure", "gate-ignores-cancel", "gate-hidden-failure"}
FIXABLE = LEAKS | {"masked-pipe"}


def output(folder, *arguments):
    done = subprocess.run([sys.executable, "-m", "deadgate", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr or done.stdout[-2000:]
    return done.stdout


def data(folder, *arguments):
    return json.loads(output(folder, *arguments, "--format", "json"))


def data_in_process(*arguments):
    return json.loads(CliRunner().invoke(deadgate_main, [*map(str, arguments), "--format", "json"]).stdout)


def named_repositories(shared, found):
    def of(repository, level=("error", "warning")):
        return [each for each in found["findings"] if each["path"].startswith(repository) and each["level"] in level]

    assert not [each for each in of("Arize-ai+openinference/") if each["rule"].startswith("gate-")]
    assert [each["escaped"] for each in of("astral-sh+ruff/") if each["rule"].startswith("gate-")] == [
        ["determine_changes"]
    ]
    assert not [
        each
        for each in of("astral-sh+ruff/", ("error", "warning", "note"))
        if each["rule"] == "masked-pipe" and re.search("/(ci|sync_typeshed).yaml", each["path"])
    ]
    assert any(
        "`Check Completion` is required by `.asf.yaml`" in each["witness"]
        for each in of("apache+pulsar-client-cpp/", ["error"])
    )
    suggested = data(shared / "real/repos/Arize-ai+openinference", "required")["required"]
    assert {f"{name} CI Required" for name in ("Go", "Java", "Python", "Typescript")} <= set(suggested)
    return "openinference, ruff and pulsar-client-cpp are as expected"


def sarif(shared, _):
    schema = json.loads((shared / "sarif-schema-2.1.0.json").read_text())
    log = json.loads(output(shared / "real", "repos", "--pedantic", "--format", "sarif"))
    jsonschema.validate(log, schema)
    return f"SARIF with {len(log['runs'][0]['results'])} results is valid"


def replays(shared, found):
    replayable = [each for each in found["findings"] if each["replay"]]
    for finding in replayable:
        path, *options = shlex.split(finding["replay"])[2:]
        played = data_in_process("simulate", shared / "real/repos" / path, *options)["workflows"][0]
        results = {job["job"]: job["result"] for job in played["jobs"]}
        assert results[options[-1]] in ("failure", "cancelled"), finding
        skipped = any("counts as passing" in moment for moment in finding["witness"])
        assert finding["job"] == options[-1] or results[finding["job"]] == ("skipped" if skipped else "success"), (
            finding
        )
    return f"{len(replayable)} witnesses replay"


def views(shared, _):
    repos = shared / "real/repos"
    for command in ("gates", "simulate", "score"):
        assert not data(repos, command, ".")["errors"]
    advised = data(repos, "required", ".")["repositories"]
    for advice in (each for each in advised if each["required"]):
        again = data_in_process(
            "required", repos / advice["repository"], *(f"--require={name}" for name in advice["required"])
        )
        missed, open_faults = (
            {(Path(each["path"]).name, each["job"], each["result"]) for each in faults}
            for faults in (again["missed"], advice["uncaught"] + advice["undecided"])
        )
        assert missed <= open_faults, (advice["repository"], missed - open_faults)
    return f"gates, simulate, score and required run on {len(advised)} repositories, and each suggested set holds"


def actionlint(path):
    command = ["actionlint", "-shellcheck=", "-pyflakes=", "-format", "{{json .}}", "-"]
    done = subprocess.run(command, input=path.read_bytes(), capture_output=True)
    return Counter(re.sub(r"line:\d+|\{.*\}", "", each["message"]) for each in json.loads(done.stdout))


def keeps_other_bytes(before, after):
    """Apart from `if` lines, which are rewritten, a fix only inserts."""
    remaining = iter(after)
    return all(byte in remaining for byte in re.sub(rb"(?m)^    if:.*", b"", before))


def fixes(shared, found):
    original = shared / "real/repos"
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copytree(original, Path(folder) / "repos", copy_function=shutil.copyfile))
        for path in [copy, *copy.rglob("*")]:
            path.chmod(0o755)
        left = data(copy, ".", "--fix")["findings"]
        assert output(copy, ".", "--diff") == "", "a second run would change something"
        for path in copy.rglob("*.y*ml"):
            before = original / path.relative_to(copy)
            if before.read_bytes() != path.read_bytes():
                assert not actionlint(path) - actionlint(before), path
                assert keeps_other_bytes(before.read_bytes(), path.read_bytes()), path
    total, still = (
        sum(each["rule"] in FIXABLE and each["level"] != "note" for each in group)
        for group in (found["findings"], left)
    )
    for each in (each for each in left if each["rule"] in FIXABLE):
        print(f"  not fixed: {each['path']} {each['job']} {each['rule']}")
    assert still <= total / 10, f"--fix closes only {total - still} of {total}"
    return f"--fix closes {total - still} of {total}, and actionlint finds nothing new"


def main(shared):
    shared = Path(shared).resolve()
    found = data(shared / "real/repos", ".", "--pedantic")
    for check in (named_repositories, sarif, replays, views, fixes):
        print(check(shared, found), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
