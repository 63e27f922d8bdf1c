"""Signs that a leak is deliberate. They lower a finding to a note, and never create or remove one."""

import re

from deadgate.catalog.catalog import words_in
from deadgate.settings.model import lists_job
from deadgate.simulate.project import Project
from deadgate.workflow.model import Job, Step

_LENIENT_NAMES = frozenset(
    """experimental experiment optional advisory informational nonblocking flaky unstable canary preview
    prerelease nightly beta upstream quarantine quarantined xfail soft""".split()
)
_LENIENT_PHRASE = re.compile(
    r"(?i)non.?(blocking|fatal|gating)|allow(ed)?.{0,4}fail|best.effort"
    r"|may fail|not required|(warn|warning|report).only|ignor"
)
_EXCUSE = re.compile(
    r"(?i)\b(not? (be )?(yet )?(required|block|gat|fail|fatal|enforc|critical|stop"
    r"|care)|\w+n.t (want|fail|block|gate|care|require|stop|break)"
    r"|never (fail|block)|non.?(blocking|fatal|gating|zero|required)|(allow|permit"
    r"|expect|ok|okay|fine|safe|known)\w* (\w+ ){0,4}(fail|error)"
    r"|(may|might|can|could|will|sometimes|currently|still) (\w+ )?fails?|fail\w* "
    r"(is|are) (\w+ )?(ok|fine|expected|allowed|tolerated|acceptable)"
    r"|optional|advisory|informational|intentional|deliberate|on purpose"
    r"|best.effort|flak[ey]|experimental|unstable|tolerat|ignor(e|ing)"
    r"|for now|temporar|until|todo|fixme|broken|regardless|even if|exit (code"
    r"|status)|\|\| true|continue.on.error|soft.fail|exit-zero)"
)


def has_lenient_name(labels: str) -> bool:
    return bool(words_in(labels) & _LENIENT_NAMES or _LENIENT_PHRASE.search(labels))


def excuses(comments: str) -> bool:
    return bool(_EXCUSE.search(re.sub(r"deadgate: *ignore.*|(?:zizmor|shellcheck|noqa)\b.*", "", comments)))


def is_advisory(project: Project, job: Job) -> bool:
    """Whether a job looks as if it is allowed to fail."""
    return lists_job(project.settings.advisory, job.source.path, job.id) or has_lenient_name(job.labels)


def comments_on(part: Job | Step) -> str:
    """The comments above and inside a job or step, but not those that introduce the next one."""
    last = part.node.last_line
    while (
        last > part.node.line
        and part.source.line(last).lstrip()[:1] in ("", "#")
        and part.source.line(last).find("#") <= _indent(part)
    ):
        last -= 1
    in_script = re.findall(r"(?m)^ {0,40}#(.*)", part.run) if isinstance(part, Step) else []
    return "\n".join([part.source.comments(part.place.line, last), *in_script])


def _indent(part: Job | Step) -> int:
    return part.place.column - 1


def is_excused_by_gate(gate: Job, job: Job) -> bool:
    """Whether a comment in the gate speaks of this job, or one on the job speaks of being left out."""
    named = re.search(rf"(?i)(?<![\w-]){re.escape(job.id)}(?![\w-])", comments_on(gate))
    return bool(named) or bool(
        re.search(
            r"(?i)not (a )?(required|part of|block|gat)|non.?(blocking|required)"
            r"|optional|advisory|informational|allowed to fail",
            job.header_comments,
        )
    )
