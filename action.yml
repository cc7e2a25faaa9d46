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
    - name: Refuse Windows
      if: runner.os == 'Windows'
      shell: bash
      run: |
        echo "::error::lrparity runs on Linux and macOS only"
        exit 2
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.11"
        update-environment: false
    - id: python-for-caffe2
      if: inputs.framework == 'caffe2'
      uses: actions/setup-python@v7
      with:
        python-version: "3.9"
        update-environment: false
    - name: Install lrparity
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/lrparity"
        "$RUNNER_TEMP/lrparity/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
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
        OLD_PYTHON: ${{ steps.python-for-caffe2.outputs.python-path }}
      run: |
        export PATH="$RUNNER_TEMP/lrparity/bin:$PATH${OLD_PYTHON:+:${OLD_PYTHON%/*}}"
        sh "$GITHUB_ACTION_PATH/.github/gate.sh"
