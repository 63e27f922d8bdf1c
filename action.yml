name: deadgate
description: Find GitHub Actions checks that cannot fail
branding:
  icon: shield
  color: red

inputs:
  paths:
    description: Files, folders or repository roots to check, one a line.
    default: .
  require:
    description: The required checks, one a line.
    default: ""
  baseline:
    description: A file of accepted findings.
    default: ""
  fail-on:
    description: "The least that fails the job: error, warning or undecided."
    default: warning
  upload-sarif:
    description: "Whether to upload the findings to code scanning. It needs `security-events: write`."
    default: "false"

outputs:
  sarif-file:
    description: The path of the SARIF report.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.12"
        update-environment: false

    - name: Install deadgate
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/deadgate"
        scripts="$RUNNER_TEMP/deadgate/bin"
        [ -d "$scripts" ] || scripts="$RUNNER_TEMP/deadgate/Scripts"
        "$scripts/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - id: check
      name: Check the workflows
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        REQUIRE: ${{ inputs.require }}
        BASELINE: ${{ inputs.baseline }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: |
        PATH="$RUNNER_TEMP/deadgate/bin:$RUNNER_TEMP/deadgate/Scripts:$PATH"
        sarif="$RUNNER_TEMP/deadgate.sarif"
        shared=()
        while read -r name; do
          if [ -n "$name" ]; then shared+=("--require=$name"); fi
        done <<< "$REQUIRE"
        shared+=(--)
        while read -r path; do
          if [ -n "$path" ]; then shared+=("$path"); fi
        done <<< "$PATHS"
        options=("--fail-on=$FAIL_ON")
        if [ -n "$BASELINE" ]; then options+=("--baseline=$BASELINE"); fi

        # The last command gives the verdict, so these two must not stop the script.
        # deadgate: ignore[silenced-check] as above
        deadgate gates --format markdown "${shared[@]}" >> "$GITHUB_STEP_SUMMARY" || true
        # deadgate: ignore[silenced-check] as above
        deadgate check --format sarif --output "$sarif" --quiet "${options[@]}" "${shared[@]}" || true
        if [ -s "$sarif" ]; then echo "sarif-file=$sarif" >> "$GITHUB_OUTPUT"; fi
        deadgate check --format github "${options[@]}" "${shared[@]}"

    - name: Upload to code scanning
      if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif-file != '' }}
      uses: github/codeql-action/upload-sarif@ff2f1c621b7f889edc0d3c761ac2e6a3f8cdb0dd # v4.37.7
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: deadgate
