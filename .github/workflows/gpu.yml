name: GPU

# Never on pull requests: they would run strangers' code on a self-hosted machine.
on:
  schedule:
    - cron: "23 3 * * 2"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  gpu:
    # Set the repository variable GPU_RUNNER to true once a runner has these labels.
    if: github.event_name == 'workflow_dispatch' || vars.GPU_RUNNER == 'true'
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        framework: [torch, jax, paddle]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: python -m venv .venv && .venv/bin/pip install .
      # Exits 2 if the framework finds no GPU.
      - run: .venv/bin/lrparity run -f "$FRAMEWORK" --place gpu
        env:
          FRAMEWORK: ${{ matrix.framework }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gpu-${{ matrix.framework }}
          path: build/runs
