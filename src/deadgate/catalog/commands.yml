# What commands do. docs/catalog.md describes this format; `catalog:` in .github/deadgate.yml adds to it.
# A pattern is a program, then the subcommands it must start with and the flags it must have.

commands:
  # A test, lint, type check, audit or assertion.
  verdict: [
    # Python
    pytest, py.test, unittest, nose2, nosetests, trial, behave, robot, doctest, stestr, ward, tox, nox, hatch test,
    hatch fmt, mypy, dmypy, pyright, basedpyright, pyre, pytype, ty check, pyrefly check, stubtest, mypy.stubtest,
    ruff, ruff check, ruff format, flake8, pylint, pyflakes, pycodestyle, pydocstyle, bandit, vulture, deptry, pip-audit, safety, black,
    isort, yapf, autopep8, autoflake, docformatter, pyupgrade, codespell, twine check, check-manifest, lint-imports,
    interrogate, coverage report --fail-under, diff-cover --fail-under, pip check, uv lock --check, uv lock --locked,
    poetry check, pre-commit run, prek run, lefthook run, manage.py test, manage.py check, django-admin test,
    rye test, rye lint, py_compile, R CMD check, hardhat test, manage.py makemigrations --check, alembic check, sqlfluff lint, sqlfluff fix,
    # JavaScript
    jest, vitest, mocha, ava, tap, jasmine, karma start, playwright test, cypress run, wdio, testcafe, node --test,
    bun test, deno test, deno lint, deno check, deno fmt, eslint, oxlint, xo, standard, stylelint, biome check,
    biome lint, biome ci, biome format, prettier, dprint check, dprint fmt, tsc, vue-tsc, tsgo, svelte-check,
    astro check, flow check, tsd, knip, publint, attw, size-limit, commitlint, ng test, ng lint, next lint,
    react-scripts test, npm test, npm t, npm audit, yarn audit, pnpm audit, audit-ci, lhci autorun, lhci assert,
    # Go
    go test, go vet, gotestsum, ginkgo, golangci-lint run, staticcheck, golint, revive, errcheck, gosec, govulncheck,
    gofmt, goimports, gofumpt, go fmt, go mod verify, go mod tidy -diff,
    # Rust
    cargo test, cargo t, cargo nextest run, cargo clippy, cargo fmt, rustfmt, cargo miri test,
    cargo miri nextest, cargo audit, cargo deny, cargo machete, cargo udeps, cargo shear, cargo semver-checks,
    cargo hack, cargo tarpaulin, cargo llvm-cov, cargo insta test, cargo fuzz run, cargo bench, cargo kani,
    cargo careful test, cargo vet, cargo mutants, cargo msrv verify, cross test, cross check, wasm-pack test,
    # JVM and neighbours
    mvn verify, mvn install, mvnw verify, mvnw install, ktlint, detekt, checkstyle, pmd check, scalafmt,
    google-java-format, clj-kondo, bazel test, bazelisk test, bazel coverage, buck2 test, pants test, pants lint,
    # .NET
    dotnet test, dotnet vstest, dotnet format, vstest.console, nunit3-console, xunit.console, csharpier,
    # C and C++
    ctest, ctest -V, meson test, clang-tidy, run-clang-tidy, clang-format, cppcheck, cpplint, scan-build, colcon test,
    colcon test-result,
    # Ruby and PHP
    rspec, cucumber, rubocop, standardrb, brakeman, bundler-audit, bundle-audit, bundle audit, srb tc, steep check,
    rails test, phpunit, simple-phpunit, pest, paratest, behat, codecept run, phpspec run, phpstan, psalm, phpcs,
    phpmd, parallel-lint, php-cs-fixer, pint, infection, php -l, artisan test, composer validate, composer audit,
    # Swift, Dart and others
    xcodebuild test, xcodebuild test-without-building, xcodebuild analyze, swift test, swiftlint, swiftformat,
    swift-format lint, pod lib lint, fastlane scan, dart test, dart analyze, dart format, flutter test,
    flutter analyze, mix test, mix credo, mix dialyzer, mix format, rebar3 eunit, rebar3 ct, rebar3 dialyzer,
    cabal test, cabal check, stack test, hlint, dune runtest, dune test, zig test, zig build test, zig fmt,
    crystal spec, prove, busted, luacheck, stylua, forge test, nix flake check, treefmt,
    # Shell, text and configuration
    shellcheck, shfmt, bats, shellspec, checkbashisms, yamllint, actionlint, zizmor, deadgate, markdownlint,
    markdownlint-cli2, vale, typos, cspell, lychee, taplo, editorconfig-checker, check-jsonschema, reuse lint,
    buf lint, buf breaking, buf format, spectral lint, mdbook test,
    # Containers and infrastructure
    hadolint, container-structure-test, dockle, helm lint, helm test, helm unittest, ct lint, ct install,
    kubeconform, kubeval, kube-linter lint, conftest test, opa test, chainsaw test, terraform validate,
    terraform test, terraform fmt, tofu validate, tofu test, tofu fmt, tflint, tfsec, checkov, cfn-lint,
    ansible-lint, ansible-test, molecule test, packer validate, promtool check, promtool test, k6 run, newman run,
    # Scanners
    trivy fs, trivy image, trivy config, trivy repo, trivy rootfs, trivy filesystem, grype, snyk test, semgrep,
    gitleaks, trufflehog, osv-scanner, valgrind,
    # Assertions
    git diff --exit-code, git diff --check, sha256sum -c, sha256sum --check, sha512sum -c, shasum -c, gpg --verify,
    cosign verify, cosign verify-blob, gh attestation verify, docker compose up --exit-code-from,
    docker-compose up --exit-code-from,
  ]
  # A verdict too, but one that release jobs also run.
  build: [
    go build, cargo build, cargo b, cargo check, cargo doc, cargo package, cargo fuzz build, cross build, cmake --build, ninja, meson compile,
    msbuild, dotnet build, dotnet pack, dotnet publish, xcodebuild, swift build, cabal build, stack build, dune build,
    zig build, mix compile, bazel build, bazelisk build, nix build, nix-build, docker build, docker buildx build,
    docker buildx bake, podman build, buildah bud, cibuildwheel, uv build, poetry build, hatch build, maturin build,
    pyproject-build, build, sphinx-build, mkdocs build, mdbook build, webpack, vite build, next build, ng build,
    flutter build, wasm-pack build, javac, gcc, g++, clang, clang++,
  ]
  publish: [
    npm publish, yarn publish, yarn npm publish, pnpm publish, bun publish, changeset publish, lerna publish,
    semantic-release, jsr publish, deno publish, twine upload, uv publish, poetry publish, hatch publish,
    flit publish, pdm publish, maturin publish, maturin upload, cargo publish, gem push, dotnet nuget push,
    nuget push, mvn deploy, mvnw deploy, goreleaser release, gh release create, gh release upload, docker push,
    podman push, helm push, pod trunk push, dart pub publish, mix hex.publish, vsce publish, ovsx publish,
    wrangler deploy, wrangler publish, flyctl deploy, firebase deploy, netlify deploy, vercel deploy, cdk deploy,
    serverless deploy, gcloud run deploy, gcloud app deploy, mkdocs gh-deploy,
  ]
  # Other work whose failure matters.
  work: [
    git push, cosign sign, cosign sign-blob, cosign attest, signtool sign, codesign, gpg --detach-sign,
    terraform apply, terraform plan, tofu apply, tofu plan, pulumi up, helm install, helm upgrade, kubectl apply,
    kubectl wait, kubectl rollout status, go run, cargo run, dotnet run, cargo metadata, cargo llvm-cov report,
    docker compose up, docker-compose up, go-junit-report -set-exit-code, npm audit fix, mypy --install-types,
    jest -u, jest --updateSnapshot, playwright test --update-snapshots,
  ]
  # Work whose status says whether a server answered.
  request: [curl, wget, http, nc, grpcurl]
  # A question: either answer is normal.
  probe: [
    grep, egrep, fgrep, rg, diff, cmp, which, hash, type, pgrep, jq -e, jq -er, jq -re, jq -ne, jq -en, jq -ce, jq -ec, jq --exit-status, yq -e, git diff --quiet, git diff-index,
    git diff-files, git grep, git ls-files --error-unmatch, git merge-base --is-ancestor, git rev-parse --verify,
    git cat-file -e, git show-ref, git ls-remote --exit-code, awk, gawk, perl,
  ]
  # Passes text through, and does not fail on what the text says.
  filter: [
    cat, tee, head, tail, sed, gsed, tr, cut, sort, uniq, wc, paste, column, fold, nl, rev, tac, ts, less, more,
    base64, gzip, xz, zstd, sponge, envsubst, ansi2txt, ansifilter, strip-ansi, xcpretty, xcbeautify, ccze, c++filt,
    rustfilt, go-junit-report, clippy-sarif, sarif-fmt, benchstat, jq, yq, grep -v,
  ]
  # Housekeeping: its status is nobody's verdict.
  chore: [
    ctest -N, ctest --show-only, ls, pwd, date, sleep, mkdir, rm, rmdir, cp, mv, ln, chmod, chown, touch, mktemp, tar, zip, unzip, 7z, find, du, df,
    free, ps, top, kill, pkill, killall, uname, whoami, id, hostname, nproc, lscpu, printenv, stat, file, tree,
    basename, dirname, realpath, readlink, seq, expr, bc, "yes", sync, sysctl, ulimit, umask, cygpath, sha256sum,
    sha512sum, shasum, md5sum, openssl, rsync, scp, xcopy, copy, robocopy, del, dir, move, md, where, ldd, otool, nm,
    objdump, readelf, strip, dmesg, journalctl, systemctl, service, lsof, git, gh, docker, docker-compose, podman,
    kubectl, kind, helm, apt, apt-get, apt-cache, dpkg, yum, dnf, apk, pacman, brew, choco, winget, snap, pip, pip3,
    uv, pipx, conda, mamba, micromamba, poetry, rustup, gem, bundle, corepack, ccache, sccache, go, cargo, dotnet, cargo add,
    cargo new, cargo update, dotnet add, dotnet new, dotnet tool, dotnet restore, npm, npm ci, npm install, npm i, yarn install, yarn add, yarn config, yarn cache, pnpm install, pnpm i, pnpm add,
    pnpm store, pnpm config, bun install, composer install, composer update, composer require, composer config,
    coverage, cmake, meson, terraform, tofu, mise, xcrun, security, aws, az, gcloud, ruff clean, tox list, tox -l,
    tox -a, tox --notest, nox -l, nox --install-only, cargo llvm-cov show-env, cargo llvm-cov clean, rustc, cd, venv,
    pnpm ls, pnpm list, xcodebuild -list, xcodebuild -showsdks, xcodebuild -showBuildSettings, xcodebuild -showdestinations,
    xcodebuild -downloadPlatform, xcodebuild -runFirstLaunch, xcodebuild -resolvePackageDependencies, vitest list,
    phpstan clear-result-cache, gcc -dumpversion, gcc -dumpmachine, gcc -v, gcc -E, clang -v, clang -E, make -n,
    make -p, tsc -v, eslint -v, prettier -v, rubocop -v, jest -v, vitest -v, cargo clippy -V, swift test list,
    cargo deny list, cargo deny fetch, grype db, golangci-lint linters, cypress verify, cypress info, cypress cache,
  ]
  # Asks GitHub how jobs or checks ended.
  poll: [gh api, gh run, gh pr checks, gh pr view]
  notify: [gh pr comment, gh issue, gh pr edit, gh pr close, gh label, mail, sendmail]
  # Looks at, or keeps, what a rewriting tool changed.
  worktree: [git diff, git status, git add, git commit, git stash, git ls-files, git update-index]
  # Moves the working tree to other code.
  checkout: [git checkout, git switch, git merge, git pull, git reset, git apply, git clone, git worktree, gh pr checkout]

# These run the project's own targets, which are judged by name. The value is the role of a call with no target.
runners: {
  make: build, gmake: build, mingw32-make: build, nmake: build, just: script, task: script, mage: script,
  rake: verdict, invoke: script, poe: script, gradle: script, gradlew: script, mvn: script, mvnw: script, ant: build,
  sbt: script, mill: script, lein: script, fastlane: script, composer: chore, turbo: script, nx: script, lerna: script,
  gulp: script, grunt: script, nix run: script, mise run: script, pixi run: script, cargo xtask: script,
  cargo make: script, deno task: script, earthly: script,
  npm run: chore, npm run-script: chore, yarn: chore, pnpm: chore, bun: chore, bun run: chore,
}

# Projects and plug-ins add subcommands to these, so one that is not listed is judged by its name.
extensible: [cargo, dotnet]

# These look a target up in the `scripts` of package.json.
package-managers: [npm, yarn, pnpm, bun]

# Words in the name of a script, target, step or action, and the role that each suggests. Earlier roles win.
words:
  chore: [
    install, setup, prepare, prep, bootstrap, init, clean, cleanup, teardown, start, stop, download, upload, cache,
    deps, logs, dump, print, show, help, login, delete, remove, restore, save, toolchain, server, serve, daemon,
  ]
  script: [
    generate, gen, list, report, summary, summarize, summarise, collect, matrix, merge, parse, get, find, select,
    detect, determine, changed, update, fix, create, comment, post, notify, format, sync, bump, compare, convert, wait,
  ]
  verdict: [
    test, tests, unittest, unittests, check, checks, lint, linter, linters, linting, verify, validate, audit,
    typecheck, e2e, smoke, smoketest, spec, specs, bench, benchmark, benchmarks, clippy, vet, assert, enforce,
    conformance, regression, doctest, selftest, testsuite, runtests, distcheck, spellcheck, checkstyle, tidy, mypy,
    pytest, eslint, shellcheck, tsc, gate, detekt,
  ]
  publish: [publish, deploy, release]
  build: [build, compile, assemble, package, all]

# These run another command.
#   values: flags that take a value; or switches: flags that do not, when all others do
#   operands: words between the flags and the command
#   script: the flag whose value is a shell script, or "rest" when the remaining words are joined into one
#   elsewhere: the command runs in a container or on another machine
#   detached: flags with which the command's status is not waited for
launchers:
  sudo: {values: [-u, -g, --user, --group]}
  env: {values: [-u, -C, --unset, --chdir]}
  time: {values: [-f, -o]}
  timeout: {values: [-s, -k, --signal, --kill-after], operands: 1}
  gtimeout: {values: [-s, -k], operands: 1}
  nice: {values: [-n]}
  nohup: {}
  stdbuf: {values: [-o, -e, -i]}
  unbuffer: {}
  setsid: {}
  taskset: {operands: 1}
  arch: {values: [-arch]}
  xvfb-run: {values: [-s, -n, -f, -e, -w, --server-args, --server-num]}
  dbus-run-session: {}
  cross-env: {}
  dotenv: {values: [-e, -c, -v]}
  retry: {values: [-t, -d, --times, --delay]}
  uv run: &uv
    values: [--with, --with-requirements, --with-editable, -w, --python, -p, --group, --only-group, --no-group, --extra,
      --package, --project, --directory, --from, --env-file, --index, --resolution, --exclude-newer, --constraints, -c]
  uv tool run: *uv
  uvx: *uv
  pipx run: {values: [--spec, --python, --pip-args]}
  poetry run: {}
  pipenv run: {}
  pdm run: {values: [-p]}
  rye run: {}
  hatch run: {}
  conda run: &conda {values: [-n, -p, --name, --prefix]}
  mamba run: *conda
  micromamba run: *conda
  coverage run: {values: [--source, --rcfile, --omit, --include, --context, --data-file, --concurrency]}
  npx: &npx {values: [-p, --package, -w, --workspace]}
  npm exec: *npx
  bunx: *npx
  pnpx: *npx
  pnpm exec: {}
  pnpm dlx: *npx
  yarn dlx: *npx
  yarn exec: {}
  nyc: {values: [-r, --reporter]}
  c8: {values: [-r, --reporter]}
  bundle exec: {}
  composer exec: {}
  go tool: {}
  rustup run: {operands: 1}
  opam exec: {values: [--switch]}
  mise exec: {}
  mise x: {}
  dotnet tool run: {}
  nix develop: {command: [-c, --command]}
  nix shell: {command: [-c, --command]}
  nix-shell: {script: [--run, --command], shell: bash}
  su: {script: [-c], shell: sh}
  ssh: {values: [-i, -o, -p, -l, -F, -J, -L, -R], operands: 1, script: [rest], shell: bash, elsewhere: true}
  docker run: &container
    switches: [--rm, -i, -t, -it, -ti, -d, -dit, -itd, -P, -q, --detach, --interactive, --tty, --init, --privileged,
      --read-only, --quiet, -T, --no-deps, --build, --service-ports, --remove-orphans, --use-aliases, --no-TTY]
    operands: 1
    elsewhere: true
    detached: [-d, -dit, -itd, --detach]
  docker exec: *container
  podman run: *container
  podman exec: *container
  docker compose run: *container
  docker compose exec: *container
  docker-compose run: *container
  docker-compose exec: *container
  kubectl exec: {command: [--], elsewhere: true}

# These run the file or module that they are given, which is then judged by its name.
interpreters: [python, pypy, py, node, tsx, ts-node, ruby, php, Rscript, julia, lua, elixir, pwsh, powershell]

# On Windows these are batch files: without `call`, a cmd script does not come back from them.
batch-files: [npm, npx, yarn, pnpm, mvn, mvnw, gradle, gradlew, ant, sbt, conda, bundle, rake, composer, flutter, az]

# With one of these, a command only prints something about itself.
informational: [--version, -version, --help, --list, -list, --listenvs, --list-tests, --collect-only, --co, --show-config,
  --print-config, --showConfig, --listTests, --show-only, --dry-run, --fixtures, --markers, --dump-config, --list-groups,
  --list-suites, --list-checks, --list-rules, --show-files, --show-settings, --clearCache, --download-db-only,
  --download-java-db-only]

# Ways to call a tool so that it finds a defect and still exits 0.
#   when, unless: any one of these words (`--flag=value` also matches `--flag value`)
#   effect: silenced (told not to fail), prints (only reports), rewrites (repairs the files instead)
#   only-if: named (the step's name promises a check), tested (the script acts on the status)
#   setting: the files where the tool's own configuration does it, and the values there
#   unsure: it depends on the tool's version, so this is a note at most
weaknesses:
  - {command: [ruff, flake8, pylint, bandit], when: [--exit-zero], effect: silenced}
  - {command: [golangci-lint run], when: [--issues-exit-code=0], effect: silenced}
  - {command: [gosec], when: [-no-fail], effect: silenced}
  - {command: [checkov, tfsec], when: [--soft-fail, -s], effect: silenced}
  - {command: [hadolint], when: [--no-fail], effect: silenced}
  - {command: [tflint], when: [--force], effect: silenced}
  - {command: [gitleaks, trivy], when: [--exit-code=0], effect: silenced}
  - {command: [zizmor], when: [--no-exit-codes], effect: silenced}
  - {command: [brakeman], when: [--no-exit-on-warn], effect: silenced}
  - {command: [vale], when: [--no-exit], effect: silenced}
  - {command: [cspell, knip, hlint], when: [--no-exit-code], effect: silenced}
  - {command: [sqlfluff lint], when: [--nofail], effect: silenced}
  - {command: [phpmd], when: [--ignore-violations-on-exit], effect: silenced}
  - {command: [k6 run], when: [--no-thresholds], effect: silenced}
  - {command: [newman run], when: [--suppress-exit-code, -x], effect: silenced}
  - {command: [cargo nextest run, cargo llvm-cov], when: [--ignore-run-fail], effect: silenced}
  - {command: [rspec], when: [--failure-exit-code=0], effect: silenced}
  - {command: [robot], when: [--nostatusrc], effect: silenced}
  - {command: [pytest], when: [--suppress-tests-failed-exit-code], effect: silenced}
  - {command: [phpcs], when: [ignore_errors_on_exit=1], effect: silenced}
  - {command: [mocha], when: [--pass-on-failing-test-suite], effect: silenced}
  - {command: [jest], when: [--testFailureExitCode=0], effect: silenced}
  - {command: [mix credo], when: [--mute-exit-status], effect: silenced}
  - {command: [mix dialyzer], when: [--ignore-exit-status], effect: silenced}
  - {command: [cfn-lint], when: [--non-zero-exit-code=none], effect: silenced}
  - {command: [conftest test], when: [--no-fail], effect: silenced}
  - {command: [make, gmake], when: [-i, --ignore-errors], effect: silenced}
  - command: [mvn, mvnw]
    when: [-Dmaven.test.failure.ignore, -Dmaven.test.failure.ignore=true, -DtestFailureIgnore=true, -fn, --fail-never]
    effect: silenced

  - {command: [gofmt, goimports, gofumpt], when: [-w], effect: rewrites, advice: 'use `test -z "$(gofmt -l .)"`'}
  - {command: [gofmt, goimports, gofumpt], when: [-d], effect: prints, unsure: true, advice: fail when it prints anything}
  - {command: [gofmt, goimports, gofumpt], effect: prints, advice: 'fail when it prints anything: `test -z "$(gofmt -l .)"`'}
  - {command: [go fmt], effect: rewrites, advice: 'use `test -z "$(gofmt -l .)"`'}
  - {command: [golint], unless: [-set_exit_status], effect: prints, advice: add `-set_exit_status`}
  - {command: [black, ruff format], unless: [--check, --diff, --exit-non-zero-on-format], effect: rewrites, advice: add `--check`}
  - {command: [black], when: [--diff], unless: [--check], effect: prints, advice: add `--check`}
  - {command: [isort], unless: [--check, --check-only, -c], effect: rewrites, advice: add `--check-only`}
  - {command: [yapf], when: [-i, --in-place], effect: rewrites, advice: use `--diff`}
  - {command: [autopep8], unless: [--exit-code], effect: rewrites, advice: add `--diff --exit-code`}
  - {command: [autoflake], unless: [--check, -c, --check-diff, -cd], effect: rewrites, advice: add `--check`}
  - command: [ruff check]
    when: [--fix, --fix-only]
    unless: [--exit-non-zero-on-fix, --no-fix, --diff]
    effect: rewrites
    advice: drop `--fix`, or add `--exit-non-zero-on-fix`
  - command: [ruff check]
    unless: [--exit-non-zero-on-fix, --no-fix, --diff, --config, --isolated]
    setting: {.ruff.toml: {fix: true}, ruff.toml: {fix: true}, pyproject.toml: {tool.ruff.fix: true}}
    effect: rewrites
    advice: add `--no-fix`
  - command: [prettier]
    unless: [--check, -c, --list-different, -l]
    effect: rewrites
    advice: use `--check`
  - {command: [eslint, stylelint, oxlint, xo, standard, markdownlint, standardrb, swiftlint], when: [--fix], effect: rewrites, advice: drop `--fix`}
  - {command: [biome], when: [--write, --apply, --fix], effect: rewrites, advice: use `biome ci`}
  - {command: [dprint fmt], unless: [--fail-on-change], effect: rewrites, advice: use `dprint check`}
  - {command: [cargo fmt, rustfmt, deno fmt, zig fmt, stylua, taplo fmt, taplo format], unless: [--check, -c, --write-mode=diff], effect: rewrites, advice: add `--check`}
  - {command: [cargo clippy], when: [--fix], effect: rewrites, advice: drop `--fix`}
  - {command: [clang-format], when: [-i], unless: [--dry-run, -n], effect: rewrites, advice: use `--dry-run --Werror`}
  - {command: [clang-format], when: [--dry-run, -n], unless: [--Werror, -Werror], effect: prints, advice: add `--Werror`}
  - {command: [cppcheck], unless: [--error-exitcode], effect: prints, advice: add `--error-exitcode=1`}
  - {command: [scan-build], unless: [--status-bugs], effect: prints, advice: add `--status-bugs`}
  - {command: [valgrind], unless: [--error-exitcode, --tool=callgrind, --tool=cachegrind, --tool=massif], effect: prints, advice: add `--error-exitcode=1`}
  - {command: [colcon test], unless: [--return-code-on-test-failure], effect: prints, unsure: true, advice: add `--return-code-on-test-failure`}
  - {command: [dotnet format], unless: [--verify-no-changes, --check], effect: rewrites, advice: add `--verify-no-changes`}
  - {command: [rubocop], when: [-a, -A, --autocorrect, --autocorrect-all, --auto-correct], unless: [--fail-level], effect: rewrites, advice: drop the autocorrect flag}
  - {command: [php-cs-fixer fix], unless: [--dry-run], effect: rewrites, advice: use `php-cs-fixer check`}
  - {command: [pint], unless: [--test, --repair, --bail], effect: rewrites, advice: add `--test`}
  - {command: [swiftformat], unless: [--lint], effect: rewrites, advice: add `--lint`}
  - {command: [dart format, google-java-format], unless: [--set-exit-if-changed], effect: rewrites, advice: add `--set-exit-if-changed`}
  - {command: [mix format], unless: [--check-formatted], effect: rewrites, advice: add `--check-formatted`}
  - {command: [scalafmt], unless: [--test, --check, --list], effect: rewrites, advice: add `--test`}
  - {command: [ktlint], when: [-F, --format], effect: rewrites, advice: drop `--format`}
  - {command: [shfmt], when: [-w, --write], unless: [-d, --diff], effect: rewrites, advice: use `-d`}
  - {command: [terraform fmt, tofu fmt], unless: [-check, --check], effect: rewrites, advice: add `-check`}
  - {command: [buf format], unless: [--exit-code], effect: rewrites, advice: add `--exit-code`}
  - {command: [treefmt], unless: [--fail-on-change, --ci], effect: rewrites, advice: add `--fail-on-change`}
  - {command: [trivy], unless: [--exit-code, --config, -c, --format, -f, --download-db-only], effect: prints, overridden-by: [trivy.yaml, TRIVY_EXIT_CODE], advice: add `--exit-code 1`}
  - {command: [grype], unless: [--fail-on, -f, --config, -c, -o, db], effect: prints, overridden-by: [.grype.yaml, GRYPE_FAIL_ON_SEVERITY], advice: add `--fail-on high`}
  - {command: [semgrep], unless: [ci, --error, --test, --validate, login, --sarif, --json], effect: prints, advice: add `--error`}
  - {command: [trufflehog], unless: [--fail], effect: prints, advice: add `--fail`}
  - {command: [dockle], unless: [--exit-code, -c], effect: prints, advice: add `--exit-code 1`}
  - {command: [git status, git diff], unless: [--exit-code, --quiet, --check], effect: prints, only-if: tested, advice: 'test its output: `test -z "$(git status --porcelain)"`'}
  - command: [docker compose up, docker-compose up]
    unless: [-d, --detach, --wait, --no-start, --exit-code-from, --abort-on-container-exit, --abort-on-container-failure]
    effect: prints
    only-if: named
    advice: add `--exit-code-from SERVICE`
  - command: [curl]
    unless: [-f, --fail, --fail-with-body, -o, --output, -O, --remote-name, -w, --write-out, -K, --config, --retry]
    effect: prints
    only-if: named
    advice: add `--fail`, without which an HTTP error exits 0
  - command: [tsc, vue-tsc]
    unless: [-b, --build, -p, --project, --init]
    setting: {tsconfig.json: {files: [], include: null, extends: null, references: present}}
    effect: prints
    because: tsconfig.json lists no files, only references, which are not followed
    advice: use `--build`
  - command: [pnpm]
    when: [--filter, -F]
    unless: [--fail-if-no-match]
    selects: {flags: [--filter, -F], workspace: pnpm-workspace.yaml, list: packages, manifest: package.json}
    effect: prints
    because: no package of the workspace has that name, so nothing runs
    advice: correct the name, and add `--fail-if-no-match`
