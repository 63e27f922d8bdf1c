"""Time whole processes side by side: bench.py SHARED [peers|commands|scaling]...

It needs zizmor, actionlint and shellcheck on PATH. Each figure is the best of several interleaved runs.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import deadgate

DEADGATE = shutil.which("deadgate") or sys.exit("deadgate is not on PATH")
SMALL = {
    "on": "pull_request",
    "jobs": {
        "test": {
            "runs-on": "ubuntu-latest",
            "steps": [
                {"uses": "actions/checkout@v5"},
                {"run": "pytest | tee log", "if": "github.event_name != 'push'", "shell": "bash"},
            ],
        }
    },
}
SMALL_NEEDS = "import click, ruamel.yaml, lark, tree_sitter, tree_sitter_bash"
GATE = {
    "if": "always()",
    "runs-on": "ubuntu-latest",
    "steps": [{"env": {"N": "${{ toJSON(needs) }}"}, "run": 'jq -e \'all(.result == "success")\' <<< "$N"'}],
}


def measure(folder, command):
    """Seconds, and the peak megabytes of the largest process."""
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert command[0] != DEADGATE or process.returncode in (0, 1), f"{command} failed in {folder}"
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def best(*runs, times=3):
    rounds = [[measure(*run) for run in runs] for _ in range(times)]
    return [min(samples) for samples in zip(*rounds, strict=True)]


def show(title, ours, theirs, target):
    ratio = ours[0] / theirs[0]
    verdict = "" if target is None else f"target {target:g}: {'met' if ratio <= target else 'missed'}"
    print(
        f"{title:<44} {ours[0]:7.3f} s {ours[1]:4.0f} MB  against {theirs[0]:7.3f} "
        f"s {theirs[1]:4.0f} MB  ratio {ratio:5.2f}  {verdict}",
        flush=True,
    )


def repository(folder, workflow):
    path = folder / ".github/workflows/ci.yml"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(workflow, indent=1))
    return folder


def peers(repos, scratch):
    names = sorted(path.name for path in repos.iterdir())
    show(
        "all repositories, against zizmor",
        *best((repos, [DEADGATE, *names]), (repos, ["zizmor", "--offline", *names])),
        0.5,
    )
    ruff = repos / "astral-sh+ruff"
    files = sorted(str(path) for path in ruff.glob(".github/workflows/*"))
    assert shutil.which("shellcheck"), "without shellcheck, actionlint does not parse the scripts"
    show(
        "ruff, against actionlint with ShellCheck",
        *best((ruff, [DEADGATE, *files]), (ruff, ["actionlint", *files]), times=7),
        0.4,
    )
    small = repository(scratch / "small", SMALL)
    show(
        "one small file, against its imports",
        *best((small, [DEADGATE]), (small, [sys.executable, "-c", SMALL_NEEDS]), times=15),
        1.4,
    )


def commands(repos, _):
    variants = [["gates"], ["simulate"], ["score"], ["required"], ["--diff"], ["--format", "sarif"]]
    plain, *others = best(*((repos, [DEADGATE, *variant, "."]) for variant in [[], *variants]), times=1)
    for variant, timing in zip(variants, others, strict=True):
        show(f"{' '.join(variant)}, against a check", timing, plain, None)
    largest = sorted(
        repos.iterdir(), key=lambda root: -sum(path.stat().st_size for path in root.glob(".github/workflows/*"))
    )[:20]
    timings = {
        root.name: best(*((root, [DEADGATE, *variant]) for variant in [[], *variants[:4]]), times=1) for root in largest
    }
    name, (plain, *others) = max(timings.items(), key=lambda item: max(item[1][1:])[0] / item[1][0][0])
    show(f"slowest view: {name}"[:44], max(others), plain, 5)


def scaling(repos, scratch):
    def job(**more):
        return {"runs-on": "ubuntu-latest", "steps": [{"run": "make test"}], **more}

    def wide(size):
        jobs = {f"j{n}": job() for n in range(size)}
        return jobs | {"gate": GATE | {"needs": list(jobs)}}

    def chain(size):
        jobs = {f"j{n}": job(needs=[f"j{n - 1}"][:n]) for n in range(size)}
        return jobs | {"gate": GATE | {"needs": list(jobs)}}

    def script(size):
        lines = ["pytest t{0}", "x=$(ls a{0})", "if [ -f a{0} ]; then echo {0}; fi", "mypy p{0}", "echo {0}"]
        text = "\n".join(lines[n % 5].format(n) for n in range(size))
        return {"a": job(steps=[{"run": text + "\npytest | tee log"}])}

    for title, jobs, size in (
        ("a gate over 4,000 jobs", wide, 4000),
        ("a chain of 4,000 jobs", chain, 4000),
        ("a 5,000-line script", script, 5000),
    ):
        folders = [
            repository(scratch / f"{jobs.__name__}{each}", {"on": "pull_request", "jobs": jobs(each)})
            for each in (size, size // 10)
        ]
        show(f"{title}, against a tenth", *best(*((folder, [DEADGATE]) for folder in folders), times=2), 15)
    for copy in range(10):
        shutil.copytree(repos, scratch / "many" / str(copy), copy_function=shutil.copyfile)
    for folder in [path for path in (scratch / "many").rglob("*") if path.is_dir()]:
        folder.chmod(0o755)
    show(
        "ten times the repositories, against once",
        *best((scratch / "many", [DEADGATE]), (repos, [DEADGATE]), times=1),
        15,
    )


def main(shared, *chosen):
    compileall.compile_dir(Path(deadgate.__file__).parent, quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as scratch:
        for part in (peers, commands, scaling):
            if not chosen or part.__name__ in chosen:
                part(Path(shared).resolve() / "real/repos", Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])
