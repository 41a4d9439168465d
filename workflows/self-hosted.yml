# A runner that outlives the job, and may run several jobs at once.
name: Self-hosted
on: push
permissions:
  contents: read

jobs:
  test:
    runs-on: [self-hosted, linux] # zizmor: ignore[self-hosted-runner] that is this example's point
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: org/ocl-setup@v1
        with:
          only: true # hide the machine's GPU from this job
      - run: cmake -B build && cmake --build build
      - run: ctest --test-dir build --output-on-failure
      - if: always()
        uses: org/ocl-setup/actions/cleanup@v1
