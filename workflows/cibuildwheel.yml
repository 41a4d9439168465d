# Wheels, built and tested in manylinux containers. The action cannot reach into those, so pip
# brings the tool there.
name: Wheels
on: [push, pull_request]
permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: pipx run cibuildwheel
        env:
          CIBW_SKIP: "*musllinux*" # every runtime needs glibc
          CIBW_TEST_REQUIRES: ocl-setup pytest
          CIBW_TEST_COMMAND: ocl-setup run pocl -- pytest {project}/tests
