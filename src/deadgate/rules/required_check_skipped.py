from collections.abc import Iterator

from deadgate.findings import Finding, aside
from deadgate.rules.rule import Rule, listed, workflows_only
from deadgate.rules.witness import replay_arguments, story
from deadgate.simulate.gates import gates_of
from deadgate.simulate.names import required_jobs
from deadgate.simulate.project import Project
from deadgate.simulate.purpose import step_verifies
from deadgate.simulate.trials import Trial, catchers_for, gate_trials
from deadgate.workflow.model import Job, Workflow


def _goes_quiet(project: Project, workflow: Workflow, trial: Trial, job: Job) -> str:
    """How the required job passes without checking, if it does so on every path."""
    if trial.healthy.states[job.key].result == "skipped" or not all(
        job.key in ending.run.disturbed for ending in trial.endings
    ):
        return ""
    if all(ending.run.states[job.key].result == "skipped" for ending in trial.endings):
        return "is skipped, which GitHub counts as passing"
    checks = [step for step in job.steps if step_verifies(project, workflow, job, step)]
    if checks and not any(ending.may_run(job, step) for ending in trial.endings for step in checks):
        return "runs none of its checks, and succeeds"
    return ""


def _check(project: Project, workflow: Workflow) -> Iterator[Finding]:
    for key, name in required_jobs(project, workflow).items():
        job = workflow.jobs[key]
        if key in gates_of(project, workflow) or not job.needs:
            continue
        catchers = catchers_for(project, workflow, key)
        trials = [
            trial
            for _, trials in gate_trials(project, workflow)
            for trial in trials
            if trial.result == "failure" and trial.escapes(catchers)
        ]
        found = [(trial, how) for trial in trials if (how := _goes_quiet(project, workflow, trial, job))]
        if not found:
            continue
        trial, how = found[0]
        names = list(dict.fromkeys(each.id for trial, _ in found for each in trial.jobs))
        yield Finding(
            "required-check-skipped",
            "error",
            job.place_of_key("needs"),
            job.id,
            f"the required check `{name}` passes without checking when {listed(names, joiner='or')} fails",
            (*story(trial, job, how), aside(f"`{name}` is required by {project.settings.required.sources[name]}")),
            f"require {listed(names)} too, or require a gate that waits for them all",
            f"`{names[0]}` is not required",
            escaped=tuple(names),
            replay=replay_arguments(trial.event, trial.jobs[0], trial.result),
            cause=f"{workflow.source.path}:{names}",
        )


RULE = Rule(
    "required-check-skipped",
    "A required check is skipped, or does nothing, after an unrequired job fails.",
    """Branch protection accepts a skipped check. If a required job needs one that is not required, a failure there
    skips the check and unblocks the merge. This rule applies only where the required checks are known.""",
    """
    on: pull_request
    jobs:
      lint:
        runs-on: ubuntu-latest
        steps:
          - run: make lint
      test:
        needs: lint
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    """
    on: pull_request
    jobs:
      lint:
        runs-on: ubuntu-latest
        steps:
          - run: make lint
      test:
        runs-on: ubuntu-latest
        steps:
          - run: make test
    """,
    workflows_only(_check),
    required=("test",),
)
