name: wetcheck
description: Judge an OpenAI- or Anthropic-compatible API against its documentation
branding: {icon: check-circle, color: green}
inputs:
  base-url:
    description: The target's root or /v1 URL
    required: true
  api-key:
    description: The target's API key
  header:
    description: "Headers for every request, one `Name: value` on each line"
  model:
    description: The model to call
  profile:
    description: A bundled profile's name, or a profile file
  operator:
    description: Who answers (control, model, offline, none or module:Class)
  control-url:
    description: The root of the `wetcheck serve` whose operator is played
  control-token:
    description: Its control token
  other-api-key:
    description: A second key that sees fewer models
  via:
    description: Drivers, separated by commas, or all
  scenarios:
    description: Files or folders of your own scenarios, separated by commas
  baseline:
    description: A file of known failures
  out:
    description: Where the results go
    default: wetcheck-results
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with: {python-version: "3.12", update-environment: false}
    - name: Install wetcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/wetcheck"
        "$RUNNER_TEMP/wetcheck/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    # Inputs travel in the environment, so that none is read as shell and no key stands in a command line.
    - name: Judge the target
      shell: bash
      env:
        WETCHECK_BASE_URL: ${{ inputs.base-url }}
        WETCHECK_API_KEY: ${{ inputs.api-key }}
        WETCHECK_HEADER: ${{ inputs.header }}
        WETCHECK_MODEL: ${{ inputs.model }}
        WETCHECK_PROFILE: ${{ inputs.profile }}
        WETCHECK_OPERATOR: ${{ inputs.operator }}
        WETCHECK_CONTROL_URL: ${{ inputs.control-url }}
        WETCHECK_CONTROL_TOKEN: ${{ inputs.control-token }}
        WETCHECK_OTHER_API_KEY: ${{ inputs.other-api-key }}
        WETCHECK_VIA: ${{ inputs.via }}
        WETCHECK_SCENARIOS: ${{ inputs.scenarios }}
        WETCHECK_BASELINE: ${{ inputs.baseline }}
        WETCHECK_OUT: ${{ inputs.out }}
      run: |
        status=0
        began=$(mktemp "$RUNNER_TEMP/wetcheck-began.XXXXXX")
        "$RUNNER_TEMP/wetcheck/bin/wetcheck" run --base-url "$WETCHECK_BASE_URL" || status=$?
        # The summary of an earlier run is never published as this one's.
        if [ "$WETCHECK_OUT/summary.md" -nt "$began" ]; then cat "$WETCHECK_OUT/summary.md" >> "$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
