"""The five rules about gates, and what counts as one."""

import json

import pytest
from support import ANY_BAD, CHECKOUT, composite, gate, job, report, step, verdict, workflow

TEST, LINT = job("make test"), job("make lint")
BOTH = ["test", "lint"]
ENV = {
    "NEEDS": "${{ toJSON(needs) }}",
    "RESULTS": "${{ join(needs.*.result, ' ') }}",
    "A": "${{ needs.test.result }}",
    "B": "${{ needs.lint.result }}",
}
SKIPPED, FAILURE, HIDDEN = "error gate-skipped", "error gate-ignores-failure", "error gate-hidden-failure"
CANCEL = "warning gate-ignores-cancel"


def with_gate(*steps, **given):
    return workflow(test=TEST, lint=LINT, gate=gate(BOTH, *steps, **given))


def python(text):
    return step(text, shell="python")


def javascript(text):
    return step(uses="actions/github-script@v8", with_={"script": text})


def pwsh(text):
    return step(text, shell="pwsh")


def alls_green(**given):
    inputs = {name.replace("_", "-"): value for name, value in given.items()}
    return step(uses="re-actors/alls-green@v1", with_={"jobs": "${{ toJSON(needs) }}", **inputs})


# None of these spellings is in the corpus or in the repositories that the rules were developed against.
CORRECT_SPELLINGS = [
    '[ "$A$B" = successsuccess ]',
    'test "${RESULTS//success/}" = " "',
    "[[ $RESULTS =~ ^(success ?)+$ ]]",
    "[[ $RESULTS != *failure* && $RESULTS != *cancel* ]]",
    'set -- $RESULTS; while [ $# -gt 0 ]; do [ "$1" = success ] || exit 1; shift; done',
    'read -r first second <<< "$RESULTS"; [ "$first" = "$second" -a "$first" = success ]',
    'mapfile -t all < <(jq -r ".[].result" <<< "$NEEDS"); for r in "${all[@]}"; do test $r = success; done',
    "all=($RESULTS); for ((i = 0; i < ${#all[@]}; i++)); do [[ ${all[i]} = success ]] || exit 1; done",
    'for name in A B; do [ "${!name}" = success ] || exit 1; done',
    'ok() { case $1 in succ*|skip*) return 0;; esac; return 1; }\nok "$A" && ok "$B"',
    'exit $(echo "$RESULTS" | tr " " "\\n" | grep -cv "^success$")',
    '[ "$(printf "%s\\n" $RESULTS | sort | uniq)" = success ]',
    '[ "$(echo $RESULTS | grep -o success | wc -l)" -eq 2 ]',
    '[ -z "$(echo $RESULTS | sed "s/success//g" | tr -d "[:space:]")" ]',
    'if grep -Eq \'"result": "(failure|cancelled)"\' <<< "$NEEDS"; then exit 1; fi',
    'echo "$NEEDS" > needs.json\njq -e \'[.[] | select(.result != "success")] == []\' needs.json',
    "jq -ne 'env.NEEDS | fromjson | all(.[]; .result == \"success\")'",
    'jq -n --argjson n "$NEEDS" \'if any($n[]; .result != "success") then error("red") else empty end\'',
    'jq \'.[] | select(.result != "success") | halt_error(3)\' <<< "$NEEDS"',
    "printenv NEEDS | jq -r '.[].result' | while read r; do [ $r = success ] || exit 1; done",
    "declare -i bad=0; for r in $RESULTS; do [ $r = success ] || bad+=1; done; ((bad == 0))",
    "trap 'exit $bad' EXIT; bad=0; for r in $RESULTS; do [ $r = success ] || bad=1; done",
    "${{ needs['test'].result == 'success' && needs.LINT.result == 'SUCCESS' }}",
    "exit ${{ case(contains(toJSON(needs.*.result), 'failure'), 1, contains(join(needs.*.result), 'cancel'), 2, 0) }}",
    'python3 -c \'import os, sys; sys.exit(os.environ["RESULTS"] != "success success")\'',
    "python - <<EOF\nassert {'$A', '$B'} == {'success'}\nEOF",
    python("import json, os\nassert all(j['result'] == 'success' for j in json.loads(os.getenv('NEEDS')).values())"),
    python(
        "from os import environ\ndef main():\n  for r in environ['RESULTS'].split():\n    if r "
        "not in ('success',):\n      return 1\n  return 0\nraise SystemExit(main())"
    ),
    javascript("const r = process.env.RESULTS.split(' '); if (!r.every(x => x === 'success')) throw new Error('red')"),
    javascript(
        "const needs = ${{ toJSON(needs) }}; for (const [id, {result}] of "
        "Object.entries(needs)) { if (result != 'success') core.setFailed(id) }"
    ),
    javascript("if (/failure|cancelled/.test(process.env.RESULTS)) process.exit(1)"),
    pwsh("if ($env:A -ne 'success' -or $env:B -ne 'success') { throw 'red' }"),
    pwsh(
        "$n = $env:NEEDS | ConvertFrom-Json\nforeach ($j in $n.PSObject.Properties) "
        "{ if ($j.Value.result -notin 'success', 'skipped') { exit 1 } }"
    ),
    step('if not "%A%%B%"=="successsuccess" exit /b 1', shell="cmd"),
    step(uses="matrix-org/done-action@v3", with_={"needs": "${{ toJSON(needs) }}"}),
    alls_green(allowed_skips="${{ toJSON(needs) }}"),
    alls_green(allowed_skips='["lint"]', allowed_failures="lint"),
]


@pytest.mark.parametrize("spelling", CORRECT_SPELLINGS, ids=range(len(CORRECT_SPELLINGS)))
def test_a_correct_gate_is_sound_however_it_is_spelt(spelling):
    found = report(with_gate(spelling, env=ENV))
    assert (found.findings, found.undecided, [each.verdict for each in found.gates]) == ([], [], ["sound"])


@pytest.mark.parametrize("spelling", CORRECT_SPELLINGS, ids=range(len(CORRECT_SPELLINGS)))
def test_and_is_reported_without_always(spelling):
    broken = with_gate(spelling, env=ENV)
    del broken["jobs"]["gate"]["if"]
    assert verdict(broken) == SKIPPED


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        (['[ "$A" = success ]'], FAILURE),
        (['[ "$A" = success ] || [ "$B" = success ]'], FAILURE),
        (['[ "$A" = success ] && [ "$B" = success ]\necho done'], FAILURE),
        (['! echo "$RESULTS" | grep -E "failure|cancelled"\necho done'], FAILURE),
        (['echo "$NEEDS" | grep -q \'"result":"failure"\' && exit 1 || true'], FAILURE),
        (['jq -e \'.[] | .result == "success"\' <<< "$NEEDS"'], FAILURE),
        (
            ['bad=0; echo $RESULTS | tr " " "\\n" | while read r; do [ $r = success ] || bad=1; done; exit $bad'],
            FAILURE,
        ),
        (["if [[ $RESULT == *failure* ]]; then exit 1; fi"], FAILURE),
        ([step('[ "$A$B" = successsuccess ]', continue_on_error=True)], FAILURE),
        ([step("exit 1", if_="needs.*.result == 'failure'")], FAILURE),
        ([step("exit 1", if_="contains(needs.*.results, 'failure')")], FAILURE),
        ([python("import os\nif 'failed' in os.environ['RESULTS']:\n  exit(1)")], FAILURE),
        (["[[ $RESULTS != *failure* ]]"], CANCEL),
        ([step("exit 1", if_="contains(needs.*.result, 'failure') || contains(needs.*.result, 'canceled')")], CANCEL),
        ([javascript("if (process.env.RESULTS.includes('failure')) core.setFailed('red')")], CANCEL),
        ([alls_green(allowed_failures="lint")], "note gate-ignores-failure"),
        (
            [
                step('echo "bad=$RESULTS" >> "$GITHUB_OUTPUT"', id="s"),
                step("exit 1", if_="steps.s.outputs.bad != 'success success'"),
            ],
            "",
        ),
        (['echo "BAD<<END\n$RESULTS\nEND" >> "$GITHUB_ENV"', '[ "$BAD" = "success success" ]'], ""),
        (['if [ "$SKIP" = true ]; then exit 0; fi; [ "$A$B" = successsuccess ]'], ""),
        ([step('[ "$A$B" = successsuccess ]', if_="!github.event.pull_request.draft")], ""),
        ([step('[ "$A$B" = successsuccess ]', if_="vars.STRICT == 'yes'")], ""),
        (["./ci/check-results.sh"], "undecided"),
        (["echo \"$RESULTS\" | awk '/failure|cancelled/ { exit 1 }'"], "undecided"),
        (['echo "$RESULTS" | rev | grep -q eruliaf && exit 1; exit 0'], "undecided"),
        (['jq -e \'all(.outputs.ok == "yes")\' <<< "$(./fetch.sh)"'], "undecided"),
        (['test "$(gh api repos/x/y/actions/runs/1/jobs)" = ok'], "undecided"),
        (["if then fi"], "undecided"),
        ([python("import requests\nassert requests.get('x').ok")], "undecided"),
        (
            [
                javascript(
                    "const jobs = await github.rest.actions.listJobsForWorkflowRun({}); "
                    "if (jobs.bad) core.setFailed('x')"
                )
            ],
            "undecided",
        ),
        ([step(uses="someone/verdict@v1", with_={"results": "${{ toJSON(needs) }}"})], "undecided"),
    ],
)
def test_what_a_gate_does_with_the_results(steps, expected):
    assert verdict(with_gate(*steps, env=ENV)) == expected


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("always()", ""),
        ("${{ !cancelled() }}", ""),
        ("always() && !github.event.pull_request.head.repo.fork", ""),
        ("always() && github.repository == 'a/b'", ""),
        ("success() || failure()", CANCEL),
        ("failure() || cancelled()", CANCEL),
        ("success()", SKIPPED),
        ("true", SKIPPED),
        ("github.event_name == 'pull_request'", SKIPPED),
        ("always() && !failure()", SKIPPED),
        ("always() && needs.test.result == 'success'", SKIPPED),
        ("always() && ${{ true }}", SKIPPED),
    ],
)
def test_the_condition_of_a_gate(condition, expected):
    assert verdict(with_gate(if_=condition)) == expected


@pytest.mark.parametrize(
    ("candidate", "expected"),
    [
        (job("echo ok", needs=BOTH), "warning gate-skipped"),
        (job("exit 0", needs=BOTH, if_="always()"), "warning gate-ignores-failure"),
        (job("exit 1", needs=BOTH, if_="failure()"), CANCEL),
        (job("exit 1", needs=BOTH, if_="${{ !success() }}"), ""),
        (job("exit 1", needs=BOTH, if_=f"always() && ({ANY_BAD})"), ""),
        (job("make e2e", needs=BOTH), ""),
        (job("./other.sh", needs=BOTH), ""),
        (job(CHECKOUT, needs=BOTH), ""),
        (job("echo ok", needs=BOTH, environment="production"), ""),
        (job("echo ok", needs=BOTH, outputs={"a": "b"}), ""),
        (job("echo ok", needs=BOTH, name="Deploy"), ""),
        (job("echo ok", needs=BOTH, name="Something failed", if_="failure()"), ""),
        (job("echo ${{ needs.test.result }}", needs=BOTH, if_="always()"), ""),
        (job("echo a\necho b\necho c\necho d", needs=BOTH), ""),
        (job("npm publish", step("exit 1", if_=ANY_BAD), needs=BOTH, if_="always() && !failure()"), ""),
        (job('[ -n "$URL" ] || exit 1\ncurl -d ${{ needs.test.result }} "$URL"', needs=BOTH, if_="always()"), ""),
        (
            job(
                step(uses="slackapi/slack-github-action@v2", with_={"text": "${{ needs.test.result }}"}),
                needs=BOTH,
                if_="always()",
            ),
            "",
        ),
        (
            job(
                uses="org/shared/.github/workflows/tell.yml@v1",
                with_={"r": "${{ needs.test.result }}"},
                needs=BOTH,
                if_="always()",
            ),
            "",
        ),
        (job("exit 1", needs=BOTH, if_="failure()", name="Notify"), ""),
        (job("echo ok", needs=BOTH, strategy={"matrix": {"n": [1]}}), ""),
    ],
)
def test_what_counts_as_a_gate(candidate, expected):
    assert verdict(workflow(test=TEST, lint=LINT, last=candidate)) == expected


def test_a_job_that_hands_results_to_a_local_notifier_is_no_gate():
    called = {"workflow_call": {"inputs": {"result": {"type": "string"}}}}
    notifier = workflow(called, tell=job("curl -d ${{ inputs.result }} https://example.com"))
    caller = job(
        uses="./.github/workflows/b.yml", with_={"result": "${{ needs.test.result }}"}, needs="test", if_="always()"
    )
    found = report(workflow(test=TEST, status=caller), {".github/workflows/b.yml": notifier})
    assert (found.findings, found.gates, found.undecided) == ([], [], [])


@pytest.mark.parametrize(("test", "expected"), [('[ "$R" = success ]', ""), ('[ "$R" != failure ]', CANCEL)])
def test_gates_in_called_workflows_actions_and_scripts_are_followed(test, expected):
    env, given = {"R": "${{ inputs.result }}"}, {"result": "${{ needs.test.result }}"}
    called = workflow({"workflow_call": {"inputs": {"result": {"type": "string"}}}}, judge=job(test, env=env))
    caller = job(uses="./.github/workflows/b.yml", with_=given, needs="test", if_="always()")
    assert verdict(workflow(test=TEST, gate=caller), {".github/workflows/b.yml": called}) == expected
    action = composite(step(test, shell="bash", env=env), inputs={"result": {}})
    by_action = gate(["test"], step(uses="./.github/actions/a", with_=given))
    assert verdict(workflow(test=TEST, gate=by_action), {".github/actions/a/action.yml": action}) == expected
    by_script = gate(["test"], "./ci/gate.sh", env={"R": given["result"]})
    assert verdict(workflow(test=TEST, gate=by_script), {"ci/gate.sh": f"#!/bin/sh\n{test}\n"}) == expected


def test_a_barrier_is_no_gate_but_a_release_may_follow_one():
    done = job("echo ok", needs="lint")
    assert verdict(workflow(lint=LINT, done=done, test=job("make test", needs="done"))) == ""
    assert verdict(workflow(lint=LINT, done=done, release=job("npm publish", needs="done"))) == "warning gate-skipped"


@pytest.mark.parametrize(
    ("on", "idle", "judging"),
    [
        ("push", "warning gate-skipped", SKIPPED),
        ("merge_group", "warning gate-skipped", SKIPPED),
        ("workflow_call", "warning gate-skipped", SKIPPED),
        ({"push": {"branches": ["main", "staging"]}}, "warning gate-skipped", SKIPPED),
        ({"push": {"branches": ["main"]}}, "", "note gate-skipped"),
        ({"push": {"tags": ["v*"]}}, "", "note gate-skipped"),
        ({"pull_request": {"types": ["closed"]}}, "", "note gate-skipped"),
        ("schedule", "", "note gate-skipped"),
    ],
)
def test_a_gate_matters_before_merging(on, idle, judging):
    assert verdict(workflow(on, test=TEST, done=job("echo ok", needs="test"))) == idle
    assert (
        verdict(workflow(on, test=TEST, done=job("test ${{ needs.test.result }} = success", needs="test"))) == judging
    )


def chain(*gates, middle=None):
    return workflow(build=job("make build"), test=middle or job("make test", needs="build"), **dict(gates))


def test_a_path_in_the_graph_is_not_coverage():
    [finding] = report(chain(("gate", gate(["test"])))).findings
    assert (finding.rule, finding.escaped) == ("gate-hidden-failure", ("build",))


def test_a_failure_further_up():
    strict = "test ${{ needs.test.result }} = success"
    assert verdict(chain(("gate", gate(["test"], strict)))) == ""
    assert verdict(chain(("gate", gate(["build", "test"])))) == ""
    assert (
        verdict(chain(("gate", gate(["test"], strict)), middle=job("make test", needs="build", if_="always()")))
        == HIDDEN
    )
    downloads = job({"uses": "actions/download-artifact@v4"}, "make test", needs="build", if_="always()")
    assert verdict(chain(("gate", gate(["test"], strict)), middle=downloads)) == "undecided"
    guards = job(step("exit 1", if_=ANY_BAD), "make test", needs="build", if_="always()")
    assert verdict(chain(("gate", gate(["test"])), middle=guards)) == ""
    assert (
        verdict(
            chain(
                (
                    "gate",
                    gate(
                        ["test"],
                        "exit 1",
                        if_="failure() || contains(needs.*.result, 'cancelled') || contains(needs.*.result, 'skipped')",
                    ),
                )
            )
        )
        == ""
    )


def test_a_matrix_made_from_a_missing_output_fails_its_job():
    plan = job(step("./plan.sh", id="p"), outputs={"m": "${{ steps.p.outputs.m }}"})
    test = job("make test", needs="plan", if_="always()", strategy={"matrix": "${{ fromJSON(needs.plan.outputs.m) }}"})
    assert verdict(workflow(plan=plan, test=test, gate=gate(["test"]))) == ""


def test_being_saved_only_by_undocumented_behaviour_is_a_warning():
    [finding] = report(chain(("gate", gate(["test"], "exit 1", if_=f"always() && ({ANY_BAD})")))).findings
    assert (finding.level, finding.rule) == ("warning", "gate-hidden-failure")
    assert "undocumented" in finding.witness[-1].text


def test_gates_are_judged_together():
    passed = job("echo ok", needs="test", name="CI")
    assert (
        verdict(workflow(test=TEST, a=passed, b=job("exit 1", needs="test", name="CI", if_="${{ !success() }}"))) == ""
    )
    inner = job("test ${{ needs.test.result }} = success", needs="test")
    assert (
        verdict(workflow(test=TEST, inner=inner, outer=gate(["inner"], "test ${{ needs.inner.result }} = success")))
        == ""
    )
    assert [each.job for each in report(workflow(test=TEST, inner=inner, outer=gate(["inner"]))).findings] == ["inner"]


def test_required_checks_decide_what_counts():
    leaky = with_gate("test ${{ needs.test.result }} = success")
    assert verdict(leaky, require=["gate", "lint"]) == ""
    assert verdict(leaky, require=["gate"]) == FAILURE
    leaky["jobs"]["other"] = gate(["lint"])
    assert verdict(leaky) == ""
    assert verdict(leaky, require=["gate"]) == FAILURE
    incomplete = {
        ".asf.yaml": {"github": {"protected_branches": {"main": {"required_status_checks": {"contexts": ["gate"]}}}}}
    }
    assert verdict(leaky, incomplete) == ""
    assert verdict(workflow(test=TEST, done=job("echo ok", needs="test")), require=["done"]) == SKIPPED


def test_the_merge_queue_is_judged_too():
    both = ["pull_request", "merge_group"]
    [finding] = report(
        workflow(both, test=TEST, gate=gate(["test"], if_="always() && github.event_name == 'pull_request'"))
    ).findings
    assert (finding.rule, finding.replay[1:3]) == ("gate-skipped", ("--event", "merge_group"))
    assert (
        verdict(workflow(both, test=TEST, gate=gate(["test"], if_="always() && github.event_name == 'merge_group'")))
        == ""
    )
    strict_in_queue = step(
        "exit 1", if_=f"{ANY_BAD} || (github.event_name == 'merge_group' && needs.test.result == 'skipped')"
    )
    assert verdict(chain(("gate", gate(["test"], strict_in_queue))) | {"on": both}) == "note gate-hidden-failure"


def test_a_gate_that_a_skipped_need_always_skips():
    judge = job(alls_green(allowed_skips="nightly"), needs=["test", "nightly"])
    jobs = {"test": TEST, "nightly": job("make test", if_="github.event_name == 'schedule'"), "gate": judge}
    assert verdict(workflow(["pull_request", "schedule"], **jobs)) == SKIPPED


def test_a_gate_for_a_merge_bot_is_judged_on_its_own_event():
    bot = job("echo ok", needs="test", if_="github.event_name == 'push'")
    assert verdict(workflow(["pull_request", "push"], test=TEST, done=bot)) == "warning gate-skipped"


def test_an_unknown_that_switches_the_gate_off_is_not_a_leak():
    plan = job(step("./plan.sh", id="p"), outputs={"skip": "${{ steps.p.outputs.skip }}"})
    tell = job("./tell.sh", needs="plan", if_="needs.plan.outputs.skip == 'true'", name="notify")
    judge = step("exit 1", if_=f"needs.plan.outputs.skip != 'true' && ({ANY_BAD})")
    assert (
        verdict(workflow(plan=plan, tell=tell, test=TEST, gate=gate(["plan", "tell", "test"], judge)))
        == "note gate-ignores-failure"
    )


def test_a_job_that_runs_only_when_another_does_not_is_still_tried():
    one, other = (job("make test", if_=f"vars.MODE {symbol} 'a'") for symbol in ("==", "!="))
    found = report(
        workflow(one=one, other=other, gate=gate(["one", "other"], "[[ ${{ needs.one.result }} != [fc]* ]]"))
    )
    assert [each.escaped for each in found.findings] == [("other",)]


def test_leaks_behind_a_polling_gate_are_notes():
    poller = {".github/workflows/all.yml": workflow(wait=job({"uses": "upsidr/merge-gatekeeper@v1"}))}
    assert verdict(workflow(test=TEST, done=job("echo ok", needs="test")), poller) == "note gate-skipped"


def yaml_gate(comment="", lint="lint"):
    return f"""
        on: pull_request
        jobs:
          test: {json.dumps(TEST)}
          {lint}: {json.dumps(LINT)}
          gate:
            needs: [test, {lint}] {comment}
            if: always()
            runs-on: x
            steps: [run: "test ${{{{ needs.test.result }}}} = success"]
        """


def test_a_leak_that_looks_deliberate_is_a_note():
    assert verdict(yaml_gate("# lint is optional")) == "note gate-ignores-failure"
    assert verdict(yaml_gate(lint="lint-experimental")) == "note gate-ignores-failure"
    assert verdict(yaml_gate("# docs is optional")) == FAILURE
    assert verdict(yaml_gate("# lint comes last")) == FAILURE
    assert verdict(yaml_gate(), {".github/deadgate.yml": "advisory: ['ci.yml:lint']"}) == "note gate-ignores-failure"


def test_configuration_can_declare_a_gate_or_disown_one():
    assert (
        verdict(workflow(test=TEST, last=job("./tell.sh", needs="test")), {".github/deadgate.yml": "gates: [last]"})
        == "warning gate-skipped"
    )
    assert (
        verdict(workflow(test=TEST, last=job("echo ok", needs="test")), {".github/deadgate.yml": "advisory: [last]"})
        == ""
    )


MISSING, CHOSEN = "warning gate-missing-job", "note gate-missing-job"


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"types": job("mypy .")}, MISSING),
        ({"types": job("mypy .", needs="test")}, MISSING),
        ({"coverage": job("pytest --cov")}, CHOSEN),
        ({"beta": job("pytest")}, CHOSEN),
        ({"slow": job("pytest", if_="contains(github.event.pull_request.labels.*.name, 'slow')")}, CHOSEN),
        ({"other": job("./other.sh")}, CHOSEN),
        ({"lockfile": job(CHECKOUT, "cargo update --locked")}, CHOSEN),
        ({"test-restore": job("test -f restored")}, MISSING),
        ({name: job("mypy .") for name in "abc"}, CHOSEN),
        ({"types": job("mypy .", if_="github.event_name == 'push'")}, ""),
        ({"types": job("mypy .", needs="gate")}, ""),
        ({"release": job("cargo build", "cargo publish")}, ""),
        ({"label": job({"uses": "actions/labeler@v5"})}, ""),
        ({"check-base": job({"uses": "someone/add-pr-comment@v2"})}, ""),
        ({"check-docs": job({"uses": "someone/doc-comment-lint@v2"})}, MISSING),
        ({"types": job("mypy ."), "second": gate(["types"])}, ""),
    ],
)
def test_jobs_outside_the_gate(others, expected):
    assert verdict(workflow(["pull_request", "push"], test=TEST, lint=LINT, gate=gate(BOTH), **others)) == expected


def test_a_gate_that_only_names_a_matrix_is_selective_and_a_required_job_needs_no_gate():
    legs = job("make test N=${{ matrix.n }}", strategy={"matrix": {"n": [1, 2]}})
    assert verdict(workflow(test=legs, lint=LINT, gate=gate(["test"]))) == CHOSEN
    assert verdict(workflow(test=TEST, lint=LINT, gate=gate(["test"])), require=["gate", "lint"]) == ""


def test_like_jobs_are_grouped_without_hiding_the_odd_one():
    names = [f"job{number}" for number in range(12)]
    jobs = dict.fromkeys(names, TEST)
    last_only = gate(names, "for r in ${{ join(needs.*.result, ' ') }}; do last=$r; done; [ $last = success ]")
    assert report(workflow(**jobs, gate=last_only)).findings[0].escaped == tuple(names[:-1])
    assert report(workflow(**jobs, gate=gate(names, alls_green(allowed_failures="job5")))).findings[0].escaped == (
        "job5",
    )
    jobs["job7"] = job("make test", needs="setup")
    assert report(workflow(setup=TEST, **jobs, gate=gate(names))).findings[0].escaped == ("setup",)
