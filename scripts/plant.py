"""Plant faults in sound real gates and steps, and count those that are found: plant.py SHARED

Whether a plant opens a leak is settled without deadgate's simulator. For gates it follows from the table that was
obtained by really running each one; for steps, from the fact that the step is one test command and nothing else.
"""

import io
import json
import re
import sys
from collections import Counter
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from deadgate.check.examine import examine
from deadgate.check.loading import Options
from deadgate.check.settle import settle
from deadgate.rules.registry import GROUPS
from deadgate.workflow.discovery import Target

LEAST = 0.98
GATE_RULES, STEP_RULES = ({module.RULE.name for module in GROUPS[title]} for title in ("Gates", "Steps"))
ONE_TEST = re.compile(
    r"(uv run |poetry run |bundle exec |npx )?(pytest|mypy|cargo test|cargo clippy|go test|go vet"
    r"|npm test|make test|make lint|rspec|dotnet test|tox)( [^|&;<>`\n\\#]*)?\n?"
)
STEPS_PER_REPOSITORY = 3


def load(path):
    try:
        return YAML(typ="safe", pure=True).load(path.read_text("utf-8-sig"))
    except YAMLError:
        return None


def findings(root, path, workflow, job, rules):
    text = io.StringIO()
    json.dump(workflow, text, indent=1, default=str, ensure_ascii=False)
    report = settle([examine(Target(str(root), {path: True}, {path: text.getvalue().encode()}), Options())])
    assert not report.errors, report.errors
    found = [each for each in report.findings if each.rule in rules and (job is None or each.job == job)]
    return {(each.rule, each.level, each.escaped) for each in found}


def needs_of(job):
    needs = job.get("needs", [])
    return [needs] if isinstance(needs, str) else needs


def rewritten(job, old, new):
    text = json.dumps(job["steps"]) + "\0" + json.dumps(job.get("env", {}))
    steps, env = map(json.loads, re.sub(old, new, text).split("\0"))
    return job | {"steps": steps, "env": env} if re.search(old, text) else None


def gate_plants(workflow, row):
    gate, jobs = workflow["jobs"][row["job"]], workflow["jobs"]
    yield "drop always()", {key: value for key, value in gate.items() if key != "if"}
    text = json.dumps(gate["steps"])
    # A gate that accepts only 'success' is not weakened by either of these.
    if "'success'" not in text and '"success\\"' not in text and "success ==" not in text:
        yield "drop the test for cancelled", rewritten(gate, "cancelled(?!\\()", "failure")
        yield "misspell a result", rewritten(gate, "failure(?!\\()", "failed")
    for need in needs_of(gate):
        is_leaf = not any(need in needs_of(other) for other in jobs.values() if other is not gate)
        runs = (
            "if" not in jobs[need]
            and not jobs[need].get("continue-on-error")
            and row["table"][need]["failure"] == "failure"
        )
        if is_leaf and runs and not re.search(rf"needs\.{need}\b", json.dumps(gate)) and len(needs_of(gate)) > 1:
            yield "drop a need", gate | {"needs": [each for each in needs_of(gate) if each != need]}


def step_plants(workflow):
    for name, job in workflow["jobs"].items():
        on_linux = "ubuntu" in str(job.get("runs-on")) and "container" not in job
        for position, step in enumerate(job.get("steps", ())):
            plain = not step.keys() & {"shell", "continue-on-error", "if"} and not job.keys() & {
                "defaults",
                "continue-on-error",
                "if",
            }
            command = str(step.get("run", "")).strip()
            if (
                on_linux
                and plain
                and "defaults" not in workflow
                and ONE_TEST.fullmatch(command)
                and not re.search("--(notest|version)", command)
            ):
                for ending in ("| tee log", "|| true"):
                    steps = [
                        *job["steps"][:position],
                        step | {"run": f"{command} {ending}"},
                        *job["steps"][position + 1 :],
                    ]
                    yield f"append {ending}", name, job | {"steps": steps}
                break


def plants(shared):
    repos = shared / "real/repos"
    for row in map(json.loads, (shared / "real/gates.jsonl").read_text().splitlines()):
        root = repos / row["repo"]
        if row["verdict"] == "sound" and (workflow := load(root / row["path"])):
            yield from (
                (root, row["path"], workflow, kind, row["job"], job, GATE_RULES)
                for kind, job in gate_plants(workflow, row)
                if job
            )
    for root in sorted(repos.iterdir()):
        paths = [
            path
            for path in sorted(root.glob(".github/workflows/*.y*ml"))
            if "pull_request" in path.read_text() and ONE_TEST.search(path.read_text())
        ]
        loaded = [(path.relative_to(root).as_posix(), workflow) for path in paths if (workflow := load(path))]
        found = [
            (root, path, workflow, *plant, STEP_RULES) for path, workflow in loaded for plant in step_plants(workflow)
        ]
        yield from found[: 2 * STEPS_PER_REPOSITORY]


def main(shared):
    planted, found, by_default = Counter(), Counter(), Counter()
    baselines = {}
    for root, path, workflow, kind, name, job, rules in plants(Path(shared).resolve()):
        scope = None if kind == "drop a need" else name  # with several gates, another may be blamed
        key = (root, path, scope)
        if key not in baselines:
            baselines[key] = findings(root, path, workflow, scope, rules)
        new = findings(root, path, workflow | {"jobs": workflow["jobs"] | {name: job}}, scope, rules) - baselines[key]
        planted[kind] += 1
        found[kind] += bool(new)
        by_default[kind] += any(level != "note" for _, level, _ in new)
        if not new:
            print(f"missed: {kind}: {root.name}/{path} {name}")
    for kind, count in planted.items():
        print(f"{kind:<30} {found[kind]:>4}/{count:<4} found, {by_default[kind]} of them by default")
    share = found.total() / planted.total()
    print(f"plants: {found.total()}/{planted.total()} ({share:.1%}), {by_default.total()} by default")
    return int(share < LEAST)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
