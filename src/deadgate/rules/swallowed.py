"""What the five rules about lost exit statuses share: how a status was lost, how much that matters, and where."""

import re
from collections.abc import Callable, Iterator
from enum import Enum

from deadgate.expressions.unknowns import MARKER, readable
from deadgate.findings import Finding, Moment, Place, aside
from deadgate.rules.rule import Check, Unit, brief
from deadgate.rules.severity import level_of
from deadgate.shell.host import Guard
from deadgate.simulate.commands import command_trials
from deadgate.simulate.escapes import Escape
from deadgate.simulate.planting import is_negated_probe
from deadgate.simulate.project import Project, remembered
from deadgate.simulate.survey import Target
from deadgate.workflow.model import Workflow
from deadgate.workflow.nodes import place_in

_SHRUG = re.compile(r"(?:true|:|echo|printf|exit 0|exit /b 0|/bin/true)(?:\s|$)")


class Loss(Enum):
    PIPE = "masked-pipe"
    EXIT = "masked-exit"
    SILENCED = "silenced-check"
    TOOTHLESS = "toothless-check"
    OUTCOME = "ignored-outcome"


class Swallowed:
    def __init__(self, escape: Escape) -> None:
        target, call = escape.target, escape.target.call
        self.escape = escape
        self.step = target.trail[-1]
        self.frames = call.frames if call else ()
        self.language = call.interpreter.language if call else ""
        self.errexit = bool(call and call.errexit)
        # The innermost command that is written in the step itself.
        self.site = next((site for site in reversed(call.chain) if not site.origin), None) if call else None
        self.text = call.chain[-1].text if call else self.step.callee
        self.subject = f"`{brief(MARKER.sub('...', self.text), 50)}`"
        self.loss = self._loss()

    def frame(self, guard: Guard) -> str:
        return readable(next((frame.detail for frame in reversed(self.frames) if frame.guard is guard), ""))

    def _loss(self) -> Loss:
        target, faulty = self.escape.target, self.escape.faulty
        if target.weakness:
            return Loss.SILENCED if target.weakness["effect"] == "silenced" else Loss.TOOTHLESS
        if faulty.tolerated_by:
            return Loss.OUTCOME if faulty.readers else Loss.SILENCED
        guards = [frame.guard for frame in self.frames]
        if _SHRUG.match(self.frame(Guard.OR)):
            return Loss.SILENCED
        if Guard.PIPE in guards:
            return Loss.PIPE
        turned_off = target.call and not guards and not self.errexit and "errexit" in target.call.interpreter.options
        return Loss.SILENCED if turned_off and "$?" not in self.step.run else Loss.EXIT

    @property
    def command_place(self) -> Place:
        target = self.escape.target
        if not self.site or not target.script:
            return self.step.place_of_value("uses")
        line = target.lines[min(self.site.line, len(target.lines) - 1)] if target.lines else self.site.line
        written = MARKER.split(self.site.text)[0].partition("\n")[0].rstrip(" \\`^")
        return place_in(self.step.source, target.script.node, line, written)

    @property
    def place(self) -> Place:
        tolerant = self.escape.faulty.tolerated_by
        return (
            tolerant.place_of_key("continue-on-error")
            if tolerant and self.loss is not Loss.TOOTHLESS
            else self.command_place
        )


@remembered
def swallowed_in(project: Project, unit: Unit) -> list[Swallowed]:
    return [Swallowed(escape) for escape in command_trials(project, unit).escapes]


def _remedy(found: Swallowed) -> str:
    call = found.escape.target.call
    if call is None or len(call.chain) > 1 or found.loss not in (Loss.PIPE, Loss.EXIT):
        return ""
    if found.loss is Loss.PIPE:
        return "pipefail" if found.language == "bash" else ""
    if found.language == "powershell":
        return "lastexitcode"
    return "" if found.errexit or found.language == "cmd" else "errexit"


def swallowed_rule(loss: Loss, describe: Callable[[Swallowed], tuple[str, str, str]]) -> Check:
    """`describe` gives the message, how the status was lost, and the help."""

    def check(project: Project, unit: Unit) -> Iterator[Finding]:
        for found in swallowed_in(project, unit):
            if found.loss is not loss:
                continue
            escape, call, place = found.escape, found.escape.target.call, found.place
            level = level_of(
                project,
                unit if isinstance(unit, Workflow) else None,
                escape,
                found.command_place,
                on_purpose=loss in (Loss.SILENCED, Loss.OUTCOME),
            )
            if level is None:
                continue
            message, how, advice = describe(found)
            inside = call.chain[-1] if call and call.chain[-1].origin else None
            where = f" ({inside.origin}:{inside.line + 1})" if inside else ""
            shell = [aside(f"the shell is {readable(call.interpreter.description)}")] if call else []
            job = escape.job.id if escape.job and place.path == escape.job.source.path else None
            readers = escape.faulty.readers if loss is Loss.OUTCOME else []
            yield Finding(
                loss.value,
                level,
                place,
                job,
                message,
                (
                    Moment(f"{found.subject}{where} {_event(escape.target)}", found.command_place),
                    Moment(how, place),
                    Moment("the job succeeds"),
                    *shell,
                ),
                advice,
                how,
                remedy=_remedy(found),
                cause=_cause(found),
                explains=range(readers[0].node.line, readers[-1].node.last_line + 1) if readers else range(0),
            )

    return check


def _event(target: Target) -> str:
    if target.weakness:
        return "finds a defect"
    return "finds a match" if is_negated_probe(target) else "fails"


def _cause(found: Swallowed) -> str:
    """One missing `set -e` or `pipefail` is one finding, however many commands it lets through."""
    call = found.escape.target.call
    origin = call.chain[-1].origin if call else ""
    shared = found.loss is Loss.PIPE or (found.loss is Loss.EXIT and not found.errexit and not found.frames)
    if origin and not found.escape.faulty.tolerated_by:
        return origin if shared and not origin.endswith(".json") else f"{origin}:{call and call.chain[-1].line}"
    return f"{found.step.source.path}:{found.step.node.line}" if shared else ""
