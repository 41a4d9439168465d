# A pyopencl project, across Python versions. pyopencl picks the device with no prompt.
name: pyopencl
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install pyopencl pytest
      - uses: org/ocl-setup@v1
        with:
          runtime: intel
          build-kit: false
      - name: Test on Intel's runtime
        run: python -m pytest
      - name: Test on PoCL
        run: ocl-setup run pocl -- python -m pytest
