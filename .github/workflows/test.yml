name: Test
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:
permissions:
  contents: read

jobs:
  suite:
    runs-on: ubuntu-24.04
    container:
      image: debian:12 # zizmor: ignore[unpinned-images] the suite follows its security updates
      options: --privileged # the tests make namespaces and mounts
      volumes:
        - /usr/share/miniconda:/usr/share/miniconda # the runner's conda, which gets micromamba
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: PATH=$PATH:/usr/share/miniconda/condabin .ci/run

  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - run: scripts/release all "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/v$(scripts/release version)"
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release
          path: |
            build/release
            actions/release.txt

  runners:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, runtime: intel, binary: linux-x64 }
          - { os: ubuntu-22.04, runtime: pocl, binary: linux-x64 }
          - { os: ubuntu-24.04-arm, runtime: pocl, binary: linux-arm64, never-run: true }
          - { os: windows-latest, runtime: intel, binary: windows-x64.exe }
          - { os: macos-latest, runtime: pocl, binary: macos-arm64, never-run: true }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    # What is only built (tier 3 in docs/platforms.md) does not hold back a release.
    continue-on-error: ${{ matrix.never-run == true }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - id: opencl
        uses: ./
        with:
          runtime: ${{ matrix.runtime }}
          binary-path: build/release/ocl-setup-${{ matrix.binary }}
          cache: true
      - if: runner.os != 'macOS'
        run: cmake -S fixtures/project -B build/project
      - if: runner.os == 'macOS'
        env:
          LIBRARY: ${{ steps.opencl.outputs.opencl-library }}
        run: cmake -S fixtures/project -B build/project -DOpenCL_LIBRARY="$LIBRARY" -DCMAKE_FIND_FRAMEWORK=NEVER
      - run: cmake --build build/project --config Release
      - run: ctest --test-dir build/project -C Release --output-on-failure
      - uses: ./actions/check
        with:
          runtime: ${{ matrix.runtime }}
      - if: always()
        uses: ./actions/cleanup

  dpctl:
    needs: build
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - run: python -m venv venv && venv/Scripts/pip install dpctl intel-opencl-rt
      - run: venv/Scripts/python -c "import dpctl; assert not dpctl.has_cpu_devices()"
      - run: build/release/ocl-setup-windows-x64.exe wire --python venv/Scripts/python.exe --no-export
      - run: venv/Scripts/python -c "import dpctl; assert dpctl.has_cpu_devices()"

  from-source:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          persist-credentials: false
      - uses: ./
