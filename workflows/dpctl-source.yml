# dpctl, built from its source with the compiler, and Level Zero's headers and loader.
name: dpctl from source
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          repository: IntelPython/dpctl
          ref: 0.21.1 # the release for oneAPI 2025.3
          fetch-depth: 0 # its build reads the version from git
          persist-credentials: false
      - uses: actions/setup-python@e797f83bcb11b83ae66e0230d6156d7c80228e7c # v6.0.0
        with:
          python-version: "3.12"
      - id: opencl
        uses: org/ocl-setup@v1
        with:
          sycl: true
          level-zero: true
      - run: python -m pip install --no-deps . numpy
        env:
          CC: ${{ steps.opencl.outputs.sycl-cc }}
          CXX: ${{ steps.opencl.outputs.sycl-cxx }}
          CMAKE_ARGS: >-
            -DDPCTL_ENABLE_L0_PROGRAM_CREATION=ON
            -DDPCTL_LEVEL_ZERO_INCLUDE_DIR=${{ steps.opencl.outputs.level-zero-include-dir }}
            -DLIBZE_SET_LOADER_FILENAME=${{ steps.opencl.outputs.level-zero-loader }}
      - run: python -I -c "import dpctl; print(dpctl.select_cpu_device())"
