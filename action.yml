name: lrparity gate
description: Fail when a learning-rate scheduler got worse between two releases of a framework.
branding:
  icon: trending-down
  color: blue

inputs:
  baseline:
    description: A requirement, wheel or source folder. Without `framework`, run files.
    required: true
  candidate:
    description: As `baseline`. Either may be a pattern that matches one file, like `dist/*.whl`.
    required: true
  framework:
    description: The framework to install and run, such as torch or jax.
    default: ""
  with:
    description: More requirements for both sides, one to a line.
    default: ""
  accept:
    description: The TOML file of intended changes.
    default: ""
  options:
    description: More arguments for `lrparity gate`, split at white space, like `--quick -k cosine`.
    default: ""
  out:
    description: The folder for junit.xml, gate.json and the run files.
    default: build/gate

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false
    - name: Install lrparity
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/lrparity"
        "$RUNNER_TEMP/lrparity/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - name: Gate
      shell: bash
      env:
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_FRAMEWORK: ${{ inputs.framework }}
        GATE_WITH: ${{ inputs.with }}
        GATE_ACCEPT: ${{ inputs.accept }}
        GATE_OPTIONS: ${{ inputs.options }}
        GATE_OUT: ${{ inputs.out }}
      run: PATH="$RUNNER_TEMP/lrparity/bin:$PATH" bash "$GITHUB_ACTION_PATH/.github/gate.sh"
