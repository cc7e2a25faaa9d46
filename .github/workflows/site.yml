name: Site

on:
  schedule:
    - cron: "23 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: site

env:
  # PyPI's torch brings several GB of CUDA libraries.
  PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu

jobs:
  pinned:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        framework:
          [torch, jax, paddle, mindspore, jittor, caffe2, mindelec, keras, keras-tensorflow,
           keras-torch, transformers, timm, diffusers, deepspeed, mmengine, lightning, accelerate]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          # Caffe2 needs 3.9. The last one is the default.
          python-version: |
            3.9
            3.11
      - run: pip install .
      - run: lrparity run -f "$FRAMEWORK" --full --record
        env:
          FRAMEWORK: ${{ matrix.framework }}
      - uses: actions/upload-artifact@v7
        with:
          name: pinned-${{ matrix.framework }}
          path: build/runs
          if-no-files-found: error

  # Caffe2 and MindElec are tested at their last releases only.
  newest:
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - { framework: torch, install: torch }
          - { framework: jax, install: jax optax }
          - { framework: paddle, install: paddlepaddle }
          - { framework: mindspore, install: mindspore }
          - { framework: jittor, install: jittor }
          - { framework: keras, install: keras jax }
          - { framework: keras-tensorflow, install: keras tensorflow }
          - { framework: keras-torch, install: keras torch }
          - { framework: transformers, install: transformers torch }
          - { framework: timm, install: timm torch }
          - { framework: diffusers, install: diffusers torch }
          - { framework: deepspeed, install: deepspeed torch }
          - { framework: mmengine, install: mmengine-lite torch }
          - { framework: lightning, install: lightning torch }
          - { framework: accelerate, install: accelerate torch }
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      - run: xargs lrparity run -f "$FRAMEWORK" --full --record --install <<<"$INSTALL"
        env:
          FRAMEWORK: ${{ matrix.framework }}
          INSTALL: ${{ matrix.install }}
      - uses: actions/upload-artifact@v7
        with:
          name: newest-${{ matrix.framework }}
          path: build/runs
          if-no-files-found: error

  publish:
    needs: [pinned, newest]
    # A newest release that cannot be installed shows as a failed job, and holds nothing up.
    if: ${{ !cancelled() && needs.pinned.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install .
      # In this order, so that the pinned run stays where the newest release is the pinned one.
      - uses: actions/download-artifact@v8
        with: { pattern: newest-*, path: build/runs, merge-multiple: true }
      - uses: actions/download-artifact@v8
        with: { pattern: pinned-*, path: build/runs, merge-multiple: true }
      - run: lrparity report build/runs --html build/site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: build/site
      - id: deploy
        uses: actions/deploy-pages@v5
