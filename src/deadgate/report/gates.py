"""The output of `deadgate gates`."""

from dataclasses import asdict

from click import style

from deadgate.findings import Report
from deadgate.report.json_format import errors_data
from deadgate.report.picture import mermaid
from deadgate.report.safe import counted, json_text, markdown, plain
from deadgate.rules.rule import listed
from deadgate.simulate.tables import Cells
from deadgate.views.gates import GateView, WorkflowView

_HEADINGS = ("when this need", "fails", "is cancelled", "is skipped")
_WORDS = {"failure": "fails", "success": "passes", "skipped": "is skipped", "unknown": "unknown"}
_VERDICT_COLOURS = {"sound": "green", "leaks": "red", "undecided": "magenta"}
_MOST_ROWS = 30


def _rows(gate: GateView) -> list[tuple[str, Cells]]:
    """Past a screenful, needs with the same row share one."""
    if len(gate.table) <= _MOST_ROWS:
        return list(gate.table.items())
    alike: dict[Cells, list[str]] = {}
    for need, cells in gate.table.items():
        alike.setdefault(cells, []).append(need)
    return [(listed(needs, quote="", most=2), cells) for cells, needs in alike.items()]


def _lets_through(cells: Cells) -> list[bool]:
    return [cells.failure in ("success", "skipped"), cells.cancelled in ("success", "skipped"), False]


def _escaping(gate: GateView) -> str:
    return f"Gets through: {listed(gate.escaping, quote='', most=8)}" if gate.escaping else ""


def gates_text(views: list[WorkflowView], report: Report) -> str:
    blocks = []
    for gate in (gate for view in views for gate in view.gates):
        summary, rows = gate.summary, [(plain(need), cells) for need, cells in _rows(gate)]
        width = max([len(_HEADINGS[0]), *(len(need) for need, _ in rows)])
        name = f" ({summary.name})" if summary.name != summary.job else ""
        lines = [
            style(plain(f"{summary.path}:{summary.line}: {summary.job}{name}: "), bold=True)
            + style(summary.verdict, fg=_VERDICT_COLOURS[summary.verdict]),
            style(
                f"  {_HEADINGS[0]:<{width}}  " + "".join(f"{heading:<17}" for heading in _HEADINGS[1:]).rstrip(),
                dim=True,
            ),
        ]
        for need, cells in rows:
            texts = [f"gate {_WORDS[cell]}" for cell in cells]
            coloured = [
                style(text, fg="red" if bad else None) + " " * (17 - len(text))
                for text, bad in zip(texts, _lets_through(cells), strict=True)
            ]
            lines.append("  " + plain(f"{need:<{width}}  ") + "".join(coloured).rstrip())
        blocks.append("\n".join(lines + [f"  {plain(_escaping(gate))}"] * bool(gate.escaping)) + "\n\n")
    return "".join(blocks) + f"{counted(len(blocks), 'gate')} in {counted(len(report.files), 'file')}.\n"


def gates_json(views: list[WorkflowView], report: Report) -> str:
    gates = [
        {
            **asdict(gate.summary),
            "table": {need: cells._asdict() for need, cells in gate.table.items()},
            "escaping": gate.escaping,
        }
        for view in views
        for gate in view.gates
    ]
    return json_text({"gates": gates, "errors": errors_data(report)})


def gates_mermaid(views: list[WorkflowView], _: Report) -> str:
    return mermaid(views)


def gates_markdown(views: list[WorkflowView], _: Report) -> str:
    lines = ["## Gates", ""] + ["No gates were found.", ""] * (not views)
    for view in views:
        lines += [f"### {markdown(view.path)}", "", "```mermaid", mermaid([view]).rstrip(), "```", ""]
        for gate in view.gates:
            lines += [
                f"#### {markdown(gate.summary.name)}: {gate.summary.verdict}",
                "",
                f"| {' | '.join(_HEADINGS)} |",
                "|---|---|---|---|",
            ]
            for need, cells in _rows(gate):
                texts = [
                    f"**gate {_WORDS[cell]}**" if bad else f"gate {_WORDS[cell]}"
                    for cell, bad in zip(cells, _lets_through(cells), strict=True)
                ]
                lines.append(f"| {markdown(need)} | {' | '.join(texts)} |")
            lines += ["", markdown(_escaping(gate)), ""] if gate.escaping else [""]
    return "\n".join(lines)


GATE_FORMATS = {"text": gates_text, "json": gates_json, "mermaid": gates_mermaid, "markdown": gates_markdown}
