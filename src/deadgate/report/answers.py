"""The output of `simulate`, `score` and `required`: each as data for JSON, and that data as text."""

from typing import Any

from click import style

from deadgate.expressions.unknowns import readable
from deadgate.report.safe import counted, json_text, plain
from deadgate.views.catching import Fault
from deadgate.views.required import Advice, Candidate, ruleset
from deadgate.views.score import Item, Score
from deadgate.views.what_if import Outcome

Data = dict[str, Any]
_COLOURS = {"success": "green", "failure": "red", "cancelled": "red", "pending": "yellow", "unknown": "magenta"}


def _lines(lines: list[str]) -> str:
    return "".join(line + "\n" for line in lines)


def outcome_data(outcome: Outcome) -> Data:
    workflows = [
        {
            **each._asdict(),
            "jobs": [
                {"job": job.job, "result": job.result, "why": job.why, "decides": job.decides} for job in each.jobs
            ],
        }
        for each in outcome.workflows
    ]
    return {**outcome._asdict(), "workflows": workflows}


def outcome_text(data: Data) -> str:
    lines = []
    idle = [each for each in data["workflows"] if not each["started"] and not each["jobs"] and "trigger" in each["why"]]
    for workflow in (each for each in data["workflows"] if each not in idle or len(idle) == 1):
        lines.append(
            style(plain(workflow["path"]), bold=True)
            + plain(f" {'starts' if workflow['started'] else 'does not start'}: {workflow['why']}")
        )
        width = max((len(plain(job["job"])) for job in workflow["jobs"]), default=0)
        for job in workflow["jobs"]:
            result = style(f"{job['result']:<9}", fg=_COLOURS.get(job["result"]))
            lines.append(
                f"  {'*' if job['decides'] else '-'} {plain(job['job']):<{width}}  {result}  {plain(job['why'])}"
            )
        assumed = ", ".join(f"{name}={value!r}" for name, value in workflow["assumed"].items())
        lines += [f"  assuming {plain(assumed)}"] * bool(assumed) + [""]
    lines += [plain(f"{len(idle)} workflows have no `{data['event']}` trigger.")] * (len(idle) > 1)
    verdict = style(f"The merge is {data['merge']}", bold=True)
    return _lines([*lines, f"{verdict}: {plain(data['why'])}. Judged by {data['basis']}, marked *."])


def _item(item: Item) -> Data:
    return {"path": item.place.path, "line": item.place.line, "job": item.job, "fault": readable(item.fault)}


def score_data(score: Score) -> Data:
    return {
        "score": score.value,
        "basis": score.basis,
        "sub_scores": [
            {
                "name": part.name,
                "title": part.title,
                "score": round(part.value, 1),
                "caught": part.caught,
                "planted": part.planted,
                "undecided": len(part.undecided),
            }
            for part in score.parts
        ],
        "survivors": [{"kind": part.name, **_item(item)} for part in score.parts for item in part.survivors],
        "undecided": [{"kind": part.name, **_item(item)} for part in score.parts for item in part.undecided],
    }


def score_text(data: Data) -> str:
    if data["score"] is None:
        return "There is nothing to measure: no check, gate or condition was found.\n"
    lines = []
    for title in ("survivors", "undecided"):
        listed = dict.fromkeys(
            f"  at {plain(each['path'])}:{each['line']}: {plain(each['fault'])}" for each in data[title]
        )
        lines += [style(title.capitalize(), bold=True), *listed, ""] * bool(listed)
    lines += [
        f"  {part['score']:5.1f}  {part['title']}: {part['caught']} of {part['planted']}"
        + f" ({part['undecided']} undecided)" * bool(part["undecided"])
        for part in data["sub_scores"]
    ]
    return _lines(
        [
            *lines,
            style(f"Score: {data['score']:g} out of 100", bold=True)
            + f", the mean of these. A job's fault is caught when {data['basis']} turns red.",
        ]
    )


def _candidate(candidate: Candidate) -> Data:
    return {
        "names": [readable(name) for name in candidate.names],
        "path": candidate.workflow.source.path,
        "job": candidate.job.id,
    }


def _faults(faults: list[Fault] | None) -> list[Data] | None:
    return None if faults is None else [fault.as_dict() for fault in faults]


def advice_data(advice: Advice) -> Data:
    return {
        "required": advice.names,
        "checks": [{**_candidate(candidate), "new_faults": gain} for candidate, gain in advice.chosen],
        "left_out": [{**_candidate(candidate), "why": candidate.objection} for candidate in advice.left_out],
        "faults": advice.faults,
        "uncaught": _faults(advice.uncaught),
        "undecided": _faults(advice.undecided),
        "missed": _faults(advice.missed),
        "add": advice.add,
        "drop": advice.drop,
        "unchecked_folders": advice.unchecked_folders,
        "ruleset": ruleset(advice.names),
    }


def _fault_lines(faults: list[Data] | None) -> list[str]:
    results: dict[str, list[str]] = {}
    for fault in faults or ():
        results.setdefault(f"`{fault['job']}` in {fault['path']}", []).append(
            "fails" if fault["result"] == "failure" else "is cancelled"
        )
    return [f"{job} {' or '.join(verbs)}" for job, verbs in results.items()]


def advice_text(data: Data) -> str:
    caught = sum(check["new_faults"] for check in data["checks"])
    sections = {
        f"Require {counted(len(data['required']), 'check')}, which "
        f"catch {caught} of {counted(data['faults'], 'fault')}": [
            f"{'; '.join(check['names'])} ({check['path']}): {counted(check['new_faults'], 'new fault')}"
            for check in data["checks"]
        ]
        or ["no check that runs before a merge can be required"],
        "Left out": [f"`{check['job']}` in {check['path']}: {check['why']}" for check in data["left_out"]],
        "No check that can be required catches": _fault_lines(data["uncaught"]),
        "Undecided": _fault_lines(data["undecided"]),
        "Today's required checks miss": _fault_lines(data["missed"]),
        "Add": data["add"],
        "Then you can drop": data["drop"],
        "A change to these folders runs no check": data["unchecked_folders"],
    }
    lines = [
        line
        for title, items in sections.items()
        if items
        for line in (style(f"{title}:", bold=True), *(f"  - {plain(item)}" for item in items), "")
    ]
    return _lines(lines) + (
        style("A ruleset to import:", bold=True) + "\n" + json_text(data["ruleset"]) if data["required"] else ""
    )
