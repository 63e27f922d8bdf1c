"""Hold the findings on real repositories against their labels in corpus/census.jsonl.

census.py report REPOS            precision per rule and per repository; fails on a false or unlabelled finding
census.py compare REPOS OLD NEW   the findings that differ between two git revisions, on the same bytes
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MOST_DELIBERATE = 0.10
UNDECIDED_UNDER = 0.02


def check(repos, source=None, *options):
    environment = os.environ | ({"PYTHONPATH": str(source)} if source else {})
    command = [
        sys.executable,
        "-m",
        "deadgate",
        "--format",
        "json",
        *options,
        *sorted(path.name for path in Path(repos).iterdir()),
    ]
    return json.loads(subprocess.run(command, cwd=repos, env=environment, capture_output=True, text=True).stdout)


def place_of(finding):
    return f"{finding['path']}:{finding['line']}", finding["rule"]


def table(title, groups, most=None):
    print(f"\n{title:<44} true  deliberate  false  precision")
    rows = sorted(
        groups.items(),
        key=lambda item: (-item[1]["false"] / item[1].total(), -item[1]["deliberate"], -item[1].total(), item[0]),
    )
    for name, counts in rows[:most]:
        precision = 1 - counts["false"] / counts.total()
        print(f"{name:<44} {counts['true']:>4}  {counts['deliberate']:>10}  {counts['false']:>5}  {precision:>9.0%}")


def report(repos):
    rows = map(json.loads, (ROOT / "corpus/census.jsonl").read_text().splitlines())
    labels = {(row["place"], row["rule"]): row["label"] for row in rows}
    found = check(repos)
    by_rule, by_repository, whole = defaultdict(Counter), defaultdict(Counter), Counter()
    problems = [f"unreadable: {error}" for error in found["errors"]]
    for place, rule in map(place_of, found["findings"]):
        label = labels.get((place, rule), "unlabelled")
        for counts in (by_rule[rule], by_repository[place.partition("/")[0]], whole):
            counts[label] += 1
        if label not in ("true", "deliberate"):
            problems.append(f"{label}: {place} {rule}")
    lost = {key for key, label in labels.items() if label == "true"} - set(map(place_of, found["findings"]))
    problems += [f"labelled true, but no longer reported: {' '.join(key)}" for key in sorted(lost)]
    table("rule", by_rule)
    table("repository, worst first", by_repository)
    gates = Counter(gate["verdict"] for gate in found["gates"])
    deliberate, undecided = whole["deliberate"] / whole.total(), gates["undecided"] / gates.total()
    print(f"\nfindings: {dict(whole)}, {deliberate:.1%} deliberate; gates: {dict(gates)}, {undecided:.1%} undecided")
    problems += ["too many findings are deliberate"] * (deliberate > MOST_DELIBERATE)
    problems += ["too many gates are undecided"] * (undecided >= UNDECIDED_UNDER)
    print("\n".join(problems))
    return int(bool(problems))


def findings_at(repos, revision):
    archive = subprocess.run(["git", "archive", revision, "src", "grammar"], cwd=ROOT, capture_output=True, check=True)
    with tempfile.TemporaryDirectory() as folder, tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
        return {
            (*place_of(each), each["level"]) for each in check(repos, Path(folder) / "src", "--pedantic")["findings"]
        }


def compare(repos, old, new):
    before, after = findings_at(repos, old), findings_at(repos, new)
    for finding in sorted(before ^ after):
        print("+" if finding in after else "-", *finding)
    print(f"{len(after - before)} added, {len(before - after)} removed, {len(before & after)} the same")
    return 0


if __name__ == "__main__":
    commands = {("report", 3): report, ("compare", 5): compare}
    command = commands.get(("".join(sys.argv[1:2]), len(sys.argv)))
    sys.exit(command(*sys.argv[2:]) if command else __doc__)
