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
        include:
          # Paddle's GPU build is another distribution, on an index for each release of CUDA.
          # Its loss scaler raises with NumPy 2.4.
          - framework: paddle
            options: --install paddlepaddle-gpu==3.3.1 numpy<2.4
            index: https://www.paddlepaddle.org.cn/packages/stable/cu126/
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: python -m venv .venv && .venv/bin/python -m pip install .
      # Exits 2 if the framework finds no GPU.
      - run: echo "$OPTIONS" | xargs .venv/bin/lrparity run -f "$FRAMEWORK" --place gpu
        env:
          FRAMEWORK: ${{ matrix.framework }}
          OPTIONS: ${{ matrix.options }}
          PIP_EXTRA_INDEX_URL: ${{ matrix.index }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: gpu-${{ matrix.framework }}
          path: build/runs
