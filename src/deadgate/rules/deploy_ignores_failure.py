from collections.abc import Collection, Iterator

from deadgate.catalog.catalog import words_in
from deadgate.catalog.roles import OPAQUE, POLLING, VERIFYING, Role
from deadgate.findings import Finding, Moment
from deadgate.rules.intent import excuses, is_advisory
from deadgate.rules.rule import Rule, listed, workflows_only
from deadgate.rules.witness import replay_arguments, story
from deadgate.simulate.events import MERGING, events_of
from deadgate.simulate.gates import gates_of, precedes_merging
from deadgate.simulate.ordinary import runs_on
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import is_release, reads_result, roles_of, tools_of, verifies
from deadgate.simulate.reach import can_run
from deadgate.simulate.trials import Bench, Trial
from deadgate.workflow.model import Job, Step, Workflow

# What these publish is about the checks, or is no release.
_NOT_A_RELEASE = frozenset("report reports results coverage preview docs pages benchmark cache nightly".split())


def _is_test(project: Project, workflow: Workflow, job: Job) -> bool:
    """A failed build is not one: it leaves the release without its artifacts."""
    roles = roles_of(project, workflow, job)
    named = project.catalog.promises_check(job.labels) and "outputs" not in job.node
    return (
        verifies(project, workflow, job)
        and (named or (Role.VERDICT in roles and Role.UPLOAD not in roles))
        and not job.may_be_tolerated
    )


def _steps_with(project: Project, workflow: Workflow, job: Job, roles: Collection[Role]) -> list[Step]:
    return [step for step in job.steps if any(tool.role in roles for tool in tools_of(project, workflow, job, step))]


def _asks_how_jobs_ended(project: Project, workflow: Workflow, release: Job) -> bool:
    """`gh api` alone is no sign of that: a release has many other uses for it."""
    polling = _steps_with(project, workflow, release, POLLING)
    return any(not step.run or words_in(step.run) & {"conclusion", "jobs", "checks"} for step in polling)


def _goes_out(project: Project, workflow: Workflow, trial: Trial, release: Job) -> bool:
    publishing = _steps_with(project, workflow, release, {Role.PUBLISH})
    programs = _steps_with(project, workflow, release, OPAQUE | VERIFYING | {Role.PUBLISH})
    in_time = programs[: programs.index(publishing[-1]) + 1] if publishing else []
    given = release.handed.union(*(step.handed for step in in_time))
    if any(map(reads_result, given)) or _asks_how_jobs_ended(project, workflow, release):
        return False  # code that is not modelled has the results, and may hold the release back
    judges = any(reads_result(read) for step in release.steps for read in step.references)
    for ending in trial.endings:
        run = ending.run
        result = run.states[release.key].result
        if result == "skipped" or (judges and result != "success") or release.key not in run.disturbed:
            return False
        if run.doubt_about(release.needs) or (
            publishing and not any(ending.may_run(release, each) for each in publishing)
        ):
            return False
    return bool(trial.endings) and not trial.doubt


def _despite_failure(project: Project, workflow: Workflow, release: Job) -> Finding | None:
    for event in sorted(events_of(workflow), key=lambda event: not event.tag):
        if event.name in MERGING or not can_run(project, workflow, event, release):
            continue
        bench = Bench(project, workflow, event, [release.key], wanted=[release])
        leaks = [
            (job, trial)
            for trial in bench.trials(["failure"])
            if _goes_out(project, workflow, trial, release)
            for job in trial.jobs
            if job is not release and _is_test(project, workflow, job)
        ]
        if leaks:
            names = [job.id for job, _ in leaks]
            trial = bench.trial(leaks[0][0], "failure") or leaks[0][1]
            chosen = (
                all(is_advisory(project, job) for job, _ in leaks)
                or excuses(release.header_comments)
                or words_in(release.labels) & _NOT_A_RELEASE
            )
            return Finding(
                "deploy-ignores-failure",
                "note" if chosen else "warning",
                release.place_of_value("if") if "if" in release.node else release.place_of_key("needs"),
                release.id,
                f"`{release.id}` goes out when {listed(names, joiner='or')} fails",
                tuple(story(trial, release, "runs all the same")),
                "add `!failure() && !cancelled()` to the condition, or test each result",
                escaped=tuple(names),
                replay=replay_arguments(trial.event, trial.jobs[0], trial.result),
                cause=f"{workflow.source.path}:{names}",
            )
    return None


def _beside_tests(project: Project, workflow: Workflow, release: Job) -> Finding | None:
    related = workflow.graph.up_to([release.key])
    if any(Role.VERDICT in roles_of(project, workflow, workflow.jobs[key]) for key in related):
        return None
    related |= workflow.graph.descendants([release.key])
    for job in workflow.jobs.values():
        if job.key not in related and not job.needs and _is_test(project, workflow, job):
            for event in (event for event in events_of(workflow) if runs_on(project, workflow, event, job, release)):
                witness = (
                    Moment(f"`{job.id}` fails on {event}", job.place),
                    Moment(f"`{release.id}` runs all the same", release.place),
                )
                message, advice = f"`{release.id}` does not wait for `{job.id}`", f"add `{job.id}` to its needs"
                replay = replay_arguments(event, job)
                return Finding(
                    "deploy-ignores-failure", "note", release.place, release.id, message, witness, advice, replay=replay
                )
    return None


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    # Only a status function lets a job start after a failure.
    unguarded = {
        key for key, job in workflow.jobs.items() if job.needs and job.condition.status_functions - {"success"}
    }
    only_releases = len(workflow.jobs) > 1 and not precedes_merging(project, workflow)
    for key, job in workflow.jobs.items():
        if (
            (key in unguarded or only_releases)
            and key not in gates_of(project, workflow)
            and Role.PUBLISH in roles_of(project, workflow, job)
            and is_release(project, workflow, job)
        ):
            found = _despite_failure(project, workflow, job) if key in unguarded else None
            if found := found or (_beside_tests(project, workflow, job) if only_releases else None):
                yield found


RULE = Rule(
    "deploy-ignores-failure",
    "A release goes out although its checks failed.",
    """`always()` and `!cancelled()` are added so that an optional job may be skipped, and they also lift the rule that
    everything before must have succeeded. A release that simply does not wait for the tests beside it is a
    note.""",
    """
    on:
      push:
        tags: ['v*']
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      publish:
        needs: test
        if: ${{ !cancelled() }}
        runs-on: ubuntu-latest
        steps:
          - run: npm publish
    """,
    """
    on:
      push:
        tags: ['v*']
    jobs:
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
      publish:
        needs: test
        if: ${{ !cancelled() && !failure() }}
        runs-on: ubuntu-latest
        steps:
          - run: npm publish
    """,
    workflows_only(_check),
)
