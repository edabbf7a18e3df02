name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  readme:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Run the README's test command
        if: runner.os != 'Windows'
        shell: bash
        run: |
          tests=$(grep -m 1 '^python3 .* -m pytest$' README.md)
          bash -ec "$tests"
      - name: Run the README's test command for PowerShell
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          PY_PYTHON: ${{ matrix.python }} # The version that `py` starts.
        run: |
          $tests = (Select-String -Path README.md -Pattern '^py .* -m pytest$' -List).Line
          if (-not $tests) { throw 'README.md has no test command for PowerShell.' }
          Invoke-Expression $tests
          exit $LASTEXITCODE
