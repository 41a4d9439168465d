# A job in a container. The image needs glibc and sh; it needs neither root nor bash.
name: Container
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: gcc:14 # zizmor: ignore[unpinned-images] your own image goes here
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: org/ocl-setup@v1
        with:
          require: fp64
      - run: cc main.c -o main -lOpenCL
      - run: ./main
