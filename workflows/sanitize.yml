# Finds bad accesses and races in kernels. A fault fails the job when it ends, with an annotation on
# its line, even if the tests pass.
name: Sanitize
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
      - uses: org/ocl-setup@v1
        with:
          sanitize: true
          expect-kernels: true
      - run: cmake -B build -DCMAKE_BUILD_TYPE=Release
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure
