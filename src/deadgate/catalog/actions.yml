# What actions do, by name without `@ref`. docs/catalog.md describes this format.
# An action that is not listed is judged by the words in its name.

actions:
  verdict: [
    pre-commit/action, j178/prek-action, golangci/golangci-lint-action, astral-sh/ruff-action, chartboost/ruff-action,
    psf/black, crate-ci/typos, embarkstudios/cargo-deny-action, rustsec/audit-check, lycheeverse/lychee-action,
    obi1kenobi/cargo-semver-checks-action, ludeeus/action-shellcheck, hadolint/hadolint-action, cypress-io/github-action,
    davidanson/markdownlint-cli2-action, golang/govulncheck-action, actions/dependency-review-action,
    aquasecurity/trivy-action, anchore/scan-action, bridgecrewio/checkov-action, aquasecurity/tfsec-action,
    super-linter/super-linter, github/super-linter, oxsecurity/megalinter, gitleaks/gitleaks-action,
    codespell-project/actions-codespell, streetsidesoftware/cspell-action, jakebailey/pyright-action,
    bufbuild/buf-breaking-action, chainguard-dev/actions/nodiff, google/oss-fuzz/infra/cifuzz/actions/run_fuzzers,
    gradle/actions/wrapper-validation, pypa/gh-action-pip-audit, actions-rust-lang/rustfmt, fsfe/reuse-action,
    wagoid/commitlint-github-action, dominikh/staticcheck-action, raven-actions/actionlint, bnjbvr/cargo-machete,
    zizmorcore/zizmor-action,
  ]
  build: [
    docker/build-push-action, docker/bake-action, pypa/cibuildwheel, pyo3/maturin-action,
    hynek/build-and-inspect-python-package,
  ]
  publish: [
    pypa/gh-action-pypi-publish, softprops/action-gh-release, ncipollo/release-action, actions/create-release,
    actions/deploy-pages, peaceiris/actions-gh-pages, jamesives/github-pages-deploy-action, js-devtools/npm-publish,
    cloudflare/wrangler-action, rubygems/release-gem, goreleaser/goreleaser-action, azure/webapps-deploy,
    taiki-e/create-gh-release-action, taiki-e/upload-rust-binary-action, helm/chart-releaser-action,
  ]
  chore: [
    actions/cache, swatinem/rust-cache, actions/create-github-app-token, actions/labeler,
    actions/stale, geekyeggo/delete-artifact, codecov/codecov-action, codecov/test-results-action,
    coverallsapp/github-action, helm/chart-testing-action, release-drafter/release-drafter, test-summary/action,
    re-actors/checkout-python-sdist, fkirc/skip-duplicate-actions, tj-actions/changed-files,
    benchmark-action/github-action-benchmark, datadog/test-visibility-github-action,
    launchableinc/record-build-and-test-results-action,
  ]
  checkout: [actions/checkout, taiki-e/checkout-action]
  upload: [actions/upload-artifact, github/codeql-action/upload-sarif]
  download: [actions/download-artifact, dawidd6/action-download-artifact]
  # Says which paths changed; every output is 'true' or 'false'.
  paths: [dorny/paths-filter]
  notify: [
    slackapi/slack-github-action, 8398a7/action-slack, rtcamp/action-slack-notify, tsickert/discord-webhook,
    sarisia/actions-status-discord, dawidd6/action-send-mail, peter-evans/create-or-update-comment,
    marocchino/sticky-pull-request-comment, jayqi/failed-build-issue-action, peter-evans/create-issue-from-file,
    jasonetco/create-an-issue,
  ]
  # Asks GitHub how this run's jobs ended.
  poll: [technote-space/workflow-conclusion-action, martialonline/workflow-status]
  # Waits for every check on the commit, whichever workflow it is in.
  poll-all: [
    upsidr/merge-gatekeeper, lewagon/wait-on-check-action, datadog/ensure-ci-success, wechuli/allcheckspassed,
    poseidon/wait-for-status-checks, kachick/wait-other-jobs, int128/wait-for-workflows-action,
  ]
  worktree: [
    stefanzweifel/git-auto-commit-action, endbug/add-and-commit, peter-evans/create-pull-request, autofix-ci/action,
    pre-commit-ci/lite-action, reviewdog/action-suggester, parkerbxyz/suggest-changes, tj-actions/verify-changed-files,
    ad-m/github-push-action, planetscale/ghcommit-action, getsentry/action-git-diff-suggestions,
  ]
  # Reads test results, and fails its step or a check of its own when they hold a failure.
  report: [
    dorny/test-reporter, phoenix-actions/test-reporting, enricomi/publish-unit-test-result-action,
    mikepenz/action-junit-report, scacap/action-surefire-report, pmeier/pytest-results-action,
    trunk-io/analytics-uploader, ctrf-io/github-test-reporter, kishikawakatsumi/xcresulttool,
    ataylorme/eslint-annotate-action,
  ]
  # Their rules are in deadgate.simulate.gate_actions.
  gate: [re-actors/alls-green, matrix-org/done-action]

# Chores that guard or measure the runner, and so say nothing about what a job is for.
monitors: [
  step-security/harden-runner, bullfrogsec/bullfrog, githubsecuritylab/actions-permissions/monitor, runs-on/action,
  catchpoint/workflow-telemetry-action,
]

# These add `set -eo pipefail` to the profile that a login shell, such as `bash -l {0}`, reads.
strict-profiles: [conda-incubator/setup-miniconda, goanpeca/setup-miniconda]

# Inputs that hold a script, and how it is run. `strict` names an input that turns on errexit.
# `unsure`: it depends on the action's version (newer vmactions stop at the first failure), so it is a note at most.
scripts:
  actions/github-script: {input: script, shell: "github-script {0}"}
  appleboy/ssh-action: {input: script, shell: "bash {0}", strict: script_stop, elsewhere: true}
  addnab/docker-run-action: {input: run, shell: "sh {0}", elsewhere: true}
  nick-fields/retry: &retry {input: command, shell: "bash {0}", shell-input: shell, posix-only: true}
  nick-invision/retry: *retry
  reactivecircus/android-emulator-runner: {input: script, shell: "sh -e {0}"}
  vmactions/freebsd-vm: &vm {input: run, shell: "sh {0}", elsewhere: true, unsure: true}
  vmactions/openbsd-vm: *vm
  vmactions/netbsd-vm: *vm
  vmactions/dragonflybsd-vm: *vm
  vmactions/solaris-vm: *vm
  vmactions/omnios-vm: *vm

# Inputs with which an action does not fail on what it finds. `default` marks the value it has when left out.
disarming-inputs:
  lycheeverse/lychee-action: {input: fail, value: "false"}
  aquasecurity/trivy-action: {input: exit-code, value: "0", default: true, unless: [output, trivy-config]}
  anchore/scan-action: {input: fail-build, value: "false"}
  bridgecrewio/checkov-action: {input: soft_fail, value: "true"}
  aquasecurity/tfsec-action: {input: soft_fail, value: "true"}
  hadolint/hadolint-action: {input: no-fail, value: "true"}
  actions/dependency-review-action: {input: warn-only, value: "true"}
  streetsidesoftware/cspell-action: {input: strict, value: "false"}
  codespell-project/actions-codespell: {input: only_warn, value: "1"}
  raven-actions/actionlint: {input: fail-on-error, value: "false"}
  nick-fields/retry: {input: continue_on_error, value: "true"}

# Inputs that are passed on to a command of commands.yml.
arguments:
  astral-sh/ruff-action: {input: args, command: ruff}
  chartboost/ruff-action: {input: args, command: ruff}
  golangci/golangci-lint-action: {input: args, command: golangci-lint run}
  psf/black: {input: options, command: black}

# Inputs with which a building action also publishes.
publishing-inputs:
  docker/build-push-action: push
  docker/bake-action: push
