"""Rewrite corpus/expected.json from what deadgate says of each bad twin. Read the diff before committing it."""

import json
from pathlib import Path

from deadgate.check.examine import examine
from deadgate.check.loading import Options
from deadgate.check.settle import settle
from deadgate.settings.model import Requirements
from deadgate.workflow.discovery import discover

CORPUS = Path(__file__).parent.parent / "corpus"


def said_of(case):
    required = json.loads((case / "case.json").read_text()).get("required", ())
    options = Options(Requirements(dict.fromkeys(required, "`--require`"), complete=bool(required)))
    report = settle(examine(target, options) for target in discover([str(case / "bad")])[0])
    return [
        {
            "at": f"{report.from_root(each.place.path)}:{each.place.line}:{each.place.column}",
            "says": f"{each.level}[{each.rule}]: {each.message}",
            "witness": [moment.text for moment in each.witness],
            "help": each.help,
        }
        for each in report.findings
    ]


if __name__ == "__main__":
    recorded = {case.name: said_of(case) for case in sorted((CORPUS / "cases").iterdir())}
    (CORPUS / "expected.json").write_text(json.dumps(recorded, indent=1) + "\n")
