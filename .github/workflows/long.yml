# The tests that only --long runs: whole outside suites, full grids, and the release.
name: Long tests
on:
  schedule:
    - cron: "17 2 * * 6"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  suite:
    strategy:
      fail-fast: false
      matrix:
        # A hosted job has six hours, so the tests are dealt out to several.
        part: [1, 2, 3, 4]
    runs-on: ubuntu-24.04
    container:
      image: debian:12 # zizmor: ignore[unpinned-images] the suite follows its security updates
      options: --privileged # the tests make namespaces and mounts
      volumes:
        - /usr/share/miniconda:/usr/share/miniconda # the runner's conda, which gets micromamba
    timeout-minutes: 360
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - env:
          PART: ${{ matrix.part }}
        run: PATH=$PATH:/usr/share/miniconda/condabin scripts/test --long --no-skips -I "$PART,,4"
