"""Makes one command fail, plays the rest of its job, and watches for anything that could turn red."""

import re
from collections.abc import Callable
from contextlib import closing

from deadgate.catalog.catalog import Tool, has_word, words_in
from deadgate.catalog.roles import OPAQUE, VERIFYING, Role
from deadgate.catalog.weaknesses import weakness_of
from deadgate.errors import ExpressionError, Undecided
from deadgate.expressions.template import parse_template
from deadgate.expressions.unknowns import FAULT_OUTPUT, carries_fault, opaque
from deadgate.shell.host import Call, Guard, Reply, within_repository
from deadgate.simulate.arguments import FILE_NAME, files_written, has_same_targets, selection
from deadgate.simulate.environment import SUMMARY_FILE
from deadgate.simulate.escapes import Escape, Trace, mentions
from deadgate.simulate.purpose import tools_of
from deadgate.simulate.situation import Situation
from deadgate.simulate.survey import StepStage, Target, turn_of
from deadgate.workflow.model import Action, Job, Step
from deadgate.workflow.nodes import value_of

_PHRASE = re.compile(r"[A-Za-z]+(?: [A-Za-z]+){2,}")
_ABOUT_OUTCOME = re.compile(
    r"(?i)fail|error|panic|fatal|abort|assert|not ok|found|problem|issue|violat|pass|succe|would|warn"
)
_FEW_PATHS = 8
_LEAVES_A_MARK = frozenset({"touch", "mkdir", "rm", "mv", "cp"})
_GIVING_UP = frozenset({"fail", "die", "abort", "bail", "exit", "fatal", "panic"})
_KEEPS_CHANGES = frozenset({"git add", "git commit", "git stash", "git update-index"})


def is_negated_probe(target: Target) -> bool:
    """`! grep ...` on a line of its own, which is meant to stop the script on a match."""
    frames = target.call.frames if target.call else ()
    return target.tool.role is Role.PROBE and [frame.guard for frame in frames] == [Guard.NEGATION]


def plant(situation: Situation, owner: Job | Action, target: Target) -> Escape | None:
    """None if the failure can turn the job red. Raises Undecided if that cannot be told."""
    world = situation.world
    escape = None
    doubt = ""
    # Other work seldom gives more than a note, so it is not worth a long search.
    most = None if target.tool.role in VERIFYING or target.weakness else _FEW_PATHS
    search = world.paths(lambda: _PlantedStage(situation, owner, target, fails=True).play(), each_once=True)
    with world.assuming(target.facts), closing(search):
        for played, trace in enumerate(search):
            if played == most or (trace.reached and not trace.green and not trace.incidental):
                return None
            doubt = doubt or trace.doubt
            if trace.reached and trace.green and escape is None:
                escape = Escape(target, owner, trace, _healthy(situation, owner, target))
                if not escape.healthy.green:
                    return None  # the command is meant to fail, and its success is what turns the job red
    if doubt:
        raise Undecided(doubt)
    return escape


def _healthy(situation: Situation, owner: Job | Action, target: Target) -> Trace:
    try:
        return _PlantedStage(situation, owner, target, fails=False).play()
    except Undecided:
        return Trace()


class _PlantedStage(StepStage):
    def __init__(self, situation: Situation, owner: Job | Action, target: Target, *, fails: bool) -> None:
        super().__init__(situation, owner, target.trail)
        self._target = target
        self._fails = fails
        self._trace = Trace()
        self._stopped = False
        self._touched = {step.id for step in target.trail if step.id}
        self._unseen_library = ""
        self._rewrites = bool(target.weakness and target.weakness["effect"] == "rewrites")

    def play(self) -> Trace:
        steps = self.steps()
        trace = self._trace
        trace.green = steps.play_all()
        trace.printed = self.log + self.files.get(SUMMARY_FILE, [])
        trace.saved |= self.exported
        trace.files = self._tainted_files()
        outputs = self.owner.node.map("outputs")
        for name in outputs if trace.green else ():
            try:
                text = outputs.text(name) or outputs.map(name).text("value")
                trace.exports[name] = parse_template(text).render(steps.scope, branch=False)
            except ExpressionError:
                trace.green = False
        return trace

    def _tainted_files(self) -> set[str]:
        """Files that the target wrote, or that were written on this play and may differ because of it."""
        return {name for name in self.files if name != SUMMARY_FILE and not name.startswith("/dev/")}

    def plays(self, step: Step) -> bool:
        if step in self.route or not self._trace.reached or self._stopped:
            return step in self.route
        reads = any(
            read[0] == "steps" and (len(read) < 2 or read[1] in self._touched or read[1] == "*")
            for read in step.references
        )
        if reads:
            self._trace.readers.append(step)
        inside_reader = bool(self.trail) and self.trail[-1] not in self.route
        if reads or inside_reader or self._mentions_leftovers(step):
            self._touched.add(step.id)
            return True
        if self._target.tool.role not in VERIFYING:
            return False
        job = None if self.trail else self.job
        return any(
            self._may_notice(tool) for tool in tools_of(self.situation.project, self.situation.workflow, job, step)
        )

    def _mentions_leftovers(self, step: Step) -> bool:
        return mentions(step, [*self.exported, *self._tainted_files()])

    def _may_notice(self, tool: Tool) -> bool:
        looks_at_tree = tool.role is Role.WORKTREE or tool.name.startswith("git diff")
        return (
            tool.name == self._target.tool.name or tool.role is Role.REPORT or (looks_at_tree and self._changes_files())
        )

    def _changes_files(self) -> bool:
        return self._rewrites or self._target.tool.name.startswith(("pre-commit", "prek"))

    def before(self, step: Step) -> None:
        if self._trace.reached:
            self._trace.steps.append(step)

    def after(self, step: Step, failed: bool, tolerated: bool, outputs: dict[str, str]) -> None:
        self._trace.saved |= outputs
        if tolerated and step in self.route:
            self._trace.tolerated_by = step
        self._stopped = self._stopped or (failed and not tolerated and len(self.trail) == 1)

    def include_unknown(self, name: str) -> None:
        """Beside the sources, a shell library that is not there is a tool's own, and those set no options."""
        super().include_unknown(name)
        unread = (".ps1",) if self.situation.project.has_sources else (".ps1", ".sh", ".bash")
        if name.endswith(unread) and within_repository(".", name) and "activate" not in name.lower():
            self._unseen_library = name

    def _is_target(self, call: Call) -> bool:
        planted = self._target.call
        if planted is None or self.trail != self.route or call.chain != planted.chain:
            return False
        # In a loop over many things one of them fails; a retry fails every time.
        turns = self._target.turns
        is_next_thing = len(turns) > 1 and (turn_of(call) in turns or call.folder != planted.folder)
        is_retry = call.tested and not is_next_thing
        return is_retry or not self._trace.reached or turn_of(call) == turn_of(planted)

    def _fail(self, call: Call) -> Reply:
        self._trace.reached = True
        for name in files_written(call.argv):
            self.may_write(name, FAULT_OUTPUT if self._fails else opaque(*call.argv))
        if self._unseen_library and not (call.errexit and Guard.PIPE not in (frame.guard for frame in call.frames)):
            self._trace.doubt = f"`{self._unseen_library}` was not read, and may set the shell's options"
        if is_negated_probe(self._target):
            return Reply(int(not self._fails))
        if not self._fails:
            return Reply(0, opaque(*call.argv) + "\n")
        weakness = self._target.weakness
        # A check explains its failure; a command that was to produce a value produces none.
        return Reply(
            int(weakness is None), FAULT_OUTPUT + "\n" if weakness or self._target.tool.role in VERIFYING else ""
        )

    def follow(self, call: Call, interpret: Callable[[], Reply]) -> Reply:
        if self._is_target(call):
            return self._fail(call)
        if self._target.call and self._target.call.chain[: len(call.chain)] == call.chain:
            return interpret()  # the target is inside
        if self._trace.reached and self._is_rerun(call, self.catalog.tool(call.argv)):
            return Reply(int(self._fails))
        return super().follow(call, interpret)

    def execute(self, call: Call, tool: Tool) -> Reply:
        if self._is_target(call):
            return self._fail(call)
        if not self._trace.reached:
            return super().execute(call, tool)
        self._trace.tools.append(tool)
        if tool.name in _LEAVES_A_MARK:
            self._note_marks(tool, [word for word in call.argv[1:] if not word.startswith("-")])
        inputs = [
            call.stdin,
            *call.argv,
            *(self.read(word) for word in call.argv[1:] if word.removeprefix("./") in self.files),
        ]
        if self._fails:
            if self._is_rerun(call, tool):
                return Reply(1)
            if self._changes_files() and self._acts_on_changes(call, tool):
                return Reply(1, FAULT_OUTPUT + "\n")
            self.spend(len(self.files) // 64)
            handed = any(map(carries_fault, inputs)) or any(
                name in word for name in self._tainted_files() for word in call.argv[1:]
            )
            checks = self._target.tool.role in VERIFYING
            reports = tool.role is Role.POLL and self._is_handed_outcome()  # such as by setting a commit's status
            if checks and (reports or (tool.role in OPAQUE | VERIFYING and (handed or self._is_handed_outcome()))):
                self._trace.doubt = f"`{call.argv[0]}` is given what the failed command left, and may fail on it"
            elif checks and self._may_give_up(call):
                self._trace.doubt = f"`{call.argv[0]}` follows the failed command, and may end the job"
        reply = super().execute(call, tool)
        if (
            tool.name == "grep"
            and tool.role is Role.PROBE
            and call.tested
            and not reply.status
            and not self._target.weakness
        ):
            phrases = [word for word in call.argv if _PHRASE.fullmatch(word)]
            self._trace.incidental |= bool(phrases) and not any(map(_ABOUT_OUTCOME.search, phrases))
        if tool.role is Role.FILTER and not call.stdin and not any(map(FILE_NAME.fullmatch, call.argv)):
            return Reply(reply.status)
        return Reply(reply.status, reply.output and opaque(reply.output, *inputs) + "\n")

    def _note_marks(self, tool: Tool, paths: list[str]) -> None:
        """Files that tell of the fault: copies of what it left, and any that the script touches once it has seen it."""
        copied = "".join(map(self.read, paths[:-1])) if tool.name in ("cp", "mv") else ""
        if carries_fault(copied):
            self.may_write(paths[-1], copied)
        if self._target.call and self._target.call.tested:
            for path in paths:
                self.may_write(path, "")
            if isinstance(self.owner, Action):  # its callers may look for them
                self._trace.saved |= dict.fromkeys(paths, "")

    def _may_give_up(self, call: Call) -> bool:
        if call.argv[0] == "kill":
            return "$$" in call.chain[-1].text
        tested = self._target.call is not None and self._target.call.tested
        return tested and not _GIVING_UP.isdisjoint(words_in(call.argv[0]))

    def _is_handed_outcome(self) -> bool:
        step = self.trail[-1]
        return step in self._trace.readers and any(read[0] == "steps" for read in step.handed)

    def _acts_on_changes(self, call: Call, tool: Tool) -> bool:
        """Changes that are committed or saved were the purpose; changes that are asserted against are caught."""
        asserts = has_word(call.argv, "--exit-code") or has_word(call.argv, "--quiet")
        return tool.name in _KEEPS_CHANGES or (tool.name.startswith("git diff") and (asserts or call.captured))

    def _is_rerun(self, call: Call, tool: Tool) -> bool:
        """Whether this is a strict run of the same check, which the same defect would fail."""
        target, planted = self._target, self._target.call
        if planted is None or tool.name != target.tool.name or tool.role is Role.PROBE:
            return False
        if tool.role is Role.VERDICT and weakness_of(
            call.argv, self.catalog, self.repository, call.folder, lambda _: False
        ):
            return False
        if call.folder != planted.folder or not has_same_targets(planted.argv, call.argv):
            return False
        in_same_step = self.trail == self.route
        is_retry = (in_same_step and planted.tested) or self.trail[-1] in self._trace.readers
        if target.weakness or is_retry or selection(planted.argv) == selection(call.argv):
            return True
        self._trace.overlapped = True
        return False

    def may_refuse(self, call: Call) -> bool:
        return call.tested or self._trace.reached

    def run_action(self, step: Step, role: Role) -> bool:
        trace = self._trace
        if self.trail == self.route:
            trace.reached = True
            return not self._fails or self._target.weakness is not None
        trace.tools.append(Tool(role, step.uses))
        if (
            self._fails
            and role in OPAQUE | VERIFYING
            and self._target.tool.role in VERIFYING
            and (self._mentions_leftovers(step) or self._is_handed_outcome())
        ):
            trace.doubt = f"`{step.callee}` is given what the failed command left, and may fail on it"
        same_inputs = value_of(step.node.get("with")) == value_of(self.route[-1].node.get("with"))
        is_retry = step in trace.readers or (same_inputs and not self._target.weakness)
        retried = step.callee.lower() == self._target.tool.name and is_retry
        return not (
            self._fails and (role is Role.REPORT or retried or (role is Role.WORKTREE and self._changes_files()))
        )
