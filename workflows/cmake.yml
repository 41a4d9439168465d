# A CMake project that calls find_package(OpenCL).
name: CMake
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, runtime: intel }
          - { os: ubuntu-latest, runtime: pocl }
          - { os: windows-latest, runtime: intel }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: org/ocl-setup@v1
        with:
          runtime: ${{ matrix.runtime }}
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release
      - run: cmake --build build --config Release
      - run: ctest --test-dir build -C Release --output-on-failure
