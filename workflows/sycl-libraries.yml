# A CMake project that calls find_package for MKL, oneDPL and TBB.
name: SYCL libraries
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
          sycl-libraries: onemkl-blas, onemkl-dft, onedpl, onetbb
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release
        env:
          CXX: ${{ steps.opencl.outputs.sycl-cxx }}
      - run: cmake --build build --parallel
      - run: ctest --test-dir build --output-on-failure
