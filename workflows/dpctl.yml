# dpctl from pip. The action comes after pip, and wires the runtime that pip has installed.
name: dpctl
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: "3.12"
      - run: python -m pip install dpctl intel-opencl-rt
      - uses: org/ocl-setup@v1
        with:
          python: python
          build-kit: false
      - run: python -c "import dpctl; print(dpctl.select_cpu_device())"
