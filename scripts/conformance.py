"""Run GitHub's conformance cases for `${{ }}`: python scripts/conformance.py FOLDER"""

import json
import math
import sys
from pathlib import Path

from deadgate.errors import ExpressionError
from deadgate.expressions.evaluator import Scope
from deadgate.expressions.parser import parse
from deadgate.expressions.world import World


def outcome(case):
    contexts = {name.lower(): value for name, value in case.get("contexts", {}).items()}
    try:
        return Scope(World(), contexts.get).evaluate(parse(case["expr"], frozenset(contexts)))
    except ExpressionError as error:
        return error


def passes(case):
    got = outcome(case)
    if "err" in case:
        return isinstance(got, ExpressionError) and got.kind == case["err"]["kind"]
    expected = case["result"]["value"]
    if isinstance(expected, float) and math.isnan(expected):
        return isinstance(got, float) and math.isnan(got)
    return got == expected and isinstance(got, type(expected))


def main(folder):
    cases = [
        (path.name, case)
        for path in sorted(Path(folder).glob("*.json"))
        for group in json.loads(path.read_text("utf-8"), parse_int=float).values()
        for case in group
    ]
    failed = [(name, case) for name, case in cases if not passes(case)]
    for name, case in failed:
        print(f"{name}: {case['expr']!r} gave {outcome(case)!r}, not {case.get('result') or case['err']}")
    print(f"expressions: {len(cases) - len(failed)}/{len(cases)}")
    return int(bool(failed) or not cases)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
