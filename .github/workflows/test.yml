name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
        target: [test, package]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip clones this checkout
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make ${{ matrix.target }} PYTHON=python

  elsewhere:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    env:
      PYTHONUTF8: "1"
      GALLIUM_DRIVER: llvmpipe
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install software OpenGL
        if: runner.os == 'Windows'
        uses: ssciwr/setup-mesa-dist-win@v3
      - run: python -m pip install -e '.[dev,package]'
      - run: python -m mypy
      - name: Look for OpenGL
        id: opengl
        run: tandem2d info
        # GLFW asks for a GPU, which hosted Macs may lack.
        continue-on-error: ${{ runner.os == 'macOS' }}
      - name: Test
        if: steps.opengl.outcome == 'success'
        run: |
          python -m pytest
          python -m pytest --timeout 900 scripts/package_checks
      - name: Test what draws nothing
        if: steps.opengl.outcome != 'success'
        run: |
          echo "::warning::This runner has no OpenGL, so nothing was drawn."
          python -m pytest --collect-only -q
          python -m pytest --timeout 900 scripts/package_checks -k 'types or holds_every_file'
