"""The twins in corpus/cases and the examples of each rule are the specification."""

import json

import pytest
from record_corpus import said_of
from support import ROOT, check_paths, report, run_json

from deadgate.rules.registry import GROUPS, RULES

CASES = sorted(path.parent for path in (ROOT / "corpus/cases").glob("*/case.json"))
EXPECTED = json.loads((ROOT / "corpus/expected.json").read_text())
SCORED = {module.RULE.name for title in ("Gates", "Steps") for module in GROUPS[title]}


def described(case):
    return json.loads((case / "case.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_bad_twin_is_reported_as_recorded(case):
    said = said_of(case)
    assert said
    assert said == EXPECTED[case.name]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_good_twin_is_quiet_and_decided(case):
    found = check_paths(case / "good", require=described(case).get("required", ()))
    assert (found.shown(pedantic=False), found.errors, found.undecided) == ([], [], [])
    assert all(gate.verdict == "sound" for gate in found.gates)


@pytest.mark.parametrize(
    "case", [case for case in CASES if described(case)["kind"] in SCORED], ids=lambda case: case.name
)
def test_good_twin_scores_higher(case):
    required = [f"--require={name}" for name in described(case).get("required", ())]
    bad, good = (run_json("score", case / twin, *required)["score"] for twin in ("bad", "good"))
    assert bad < good


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_documented_examples(rule):
    bad, good = (report(rule.example(text), require=rule.required) for text in (rule.bad, rule.good))
    assert [finding.rule for finding in bad.shown(pedantic=False)] == [rule.name]
    assert (good.findings, good.errors, good.undecided) == ([], [], [])
