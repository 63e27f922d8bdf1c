"""The needs graph as a Mermaid flowchart, with like jobs drawn as one when there are many."""

import re
from collections.abc import Callable, Hashable

from deadgate.report.safe import plain
from deadgate.views.gates import JobView, WorkflowView

_MOST_BOXES = 20
_STYLES = {
    "gate": "fill:#ddf4ff,stroke:#0969da,stroke-width:2px,color:#1f2328",
    "caught": "fill:#dafbe1,stroke:#1a7f37,color:#1f2328",
    "leaking": "fill:#ffebe9,stroke:#cf222e,stroke-width:3px,color:#1f2328",
    "undecided": "fill:#fff8c5,stroke:#9a6700,color:#1f2328",
    "ungated": "fill:#f6f8fa,stroke:#6e7781,stroke-dasharray:4 3,color:#1f2328",
}


def _label(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9 ,./-]", lambda found: f"#{ord(found[0])};", plain(text)[:60])


def _boxes(jobs: list[JobView]) -> list[list[JobView]]:
    depths: dict[str, int] = {}
    for job in jobs:
        depths[job.id] = 1 + max((depths[need] for need in job.needs), default=0)
    deepest = max(depths.values())
    ever_coarser: list[Callable[[JobView], Hashable]] = [
        lambda job: job.id,
        lambda job: job.id if job.fate == "gate" else frozenset(job.needs),
        lambda job: job.id if job.fate == "gate" else depths[job.id],
        lambda job: job.id if job.fate == "gate" else depths[job.id] > 1 and 1 + 3 * depths[job.id] // (deepest + 1),
        lambda job: None,
    ]
    for likeness in ever_coarser:
        boxes: dict[Hashable, list[JobView]] = {}
        for job in jobs:
            boxes.setdefault((job.fate, job.on_leak, likeness(job)), []).append(job)
        if len(boxes) <= _MOST_BOXES:
            break
    return list(boxes.values())


def mermaid(views: list[WorkflowView]) -> str:
    lines = ["flowchart LR"]
    edges: dict[tuple[str, str], bool] = {}
    for number, view in enumerate(views):
        lines += [f'  subgraph w{number} ["{_label(view.path)}"]'] * (len(views) > 1)
        box_of: dict[str, str] = {}
        for position, box in enumerate(_boxes(view.jobs)):
            name, fate = f"w{number}j{position}", box[0].fate
            box_of |= {job.id: name for job in box}
            names = [_label(job.id) for job in box[:3]] + [f"and {len(box) - 3} more"] * (len(box) > 3)
            text = "<br/>".join([*names, f"<i>{fate}</i>"])
            lines.append(f'    {name}{{{{"{text}"}}}}:::gate' if fate == "gate" else f'    {name}["{text}"]:::{fate}')
        on_leak = {job.id for job in view.jobs if job.on_leak}
        for job in view.jobs:
            for need in (need for need in job.needs if box_of[need] != box_of[job.id]):
                edges[box_of[need], box_of[job.id]] = need in on_leak and job.on_leak
        lines += ["  end"] * (len(views) > 1)
    lines += [f"  {start} {'==>' if leaks else '-->'} {end}" for (start, end), leaks in edges.items()]
    if marked := [str(position) for position, leaks in enumerate(edges.values()) if leaks]:
        lines.append(f"  linkStyle {','.join(marked)} stroke:#cf222e,stroke-width:3px")
    return "\n".join([*lines, *(f"  classDef {fate} {look}" for fate, look in _STYLES.items())]) + "\n"
