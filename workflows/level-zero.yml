# A SYCL project, tested through Level Zero as on an Intel GPU, with each of the two adapters.
name: Level Zero
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - id: opencl
        uses: org/ocl-setup@v1
        with:
          sycl: true
          level-zero: device
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release
        env:
          CXX: ${{ steps.opencl.outputs.sycl-cxx }}
      - run: cmake --build build --parallel
      - run: ctest --test-dir build --output-on-failure
      - run: ctest --test-dir build --output-on-failure
        env:
          SYCL_UR_USE_LEVEL_ZERO_V2: "1"
