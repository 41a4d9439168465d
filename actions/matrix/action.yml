name: ocl-setup matrix
description: Runs a script in each cell, which is one Python version with one runtime; or gives that matrix for fromJSON.

inputs:
  python:
    description: Python versions, such as "3.10, 3.13".
    required: true
  runtime:
    description: Runtimes, such as "intel, pocl@6".
    default: auto
  run:
    description: The script for each cell; sh runs it, or pwsh on Windows. With no script, the action only gives the matrix.
  with:
    description: What pip should install in each cell, such as ".[test]".
  build-kit:
    description: Give each cell headers and a library to link with.
    default: "false"
  lock:
    description: A lock or a report. It decides the runtimes and their exact packages.
  like:
    description: Make each cell's device behave like this GPU, as the main action's input does.
  sanitize:
    description: Find bad accesses and races in each cell's kernels, as the main action's input does.
    default: "false"
  expect-kernels:
    description: With true, fail a cell that launches no kernel. With a number, one that launches fewer.
    default: "false"
  strict:
    description: Fail a cell on the profile's warnings and refusals too.
    default: "false"
  suppress:
    description: Findings and refusals to accept, as KIND:KERNEL, one a line.
  kernel-cache:
    description: A folder for compiled kernels. By default the main action's, which that action saves.
  jobs:
    description: How many cells to run at once.
    default: "1"
  timeout:
    description: Seconds for each cell's script. The default is 3600.
  junit:
    description: A file for JUnit XML.
  from:
    description: Folders, Python indexes or conda channels to take the runtimes from, one a line.
  install-dir:
    description: Where runtimes live. By default, where the main action put them.
  binary-path:
    description: An ocl-setup binary to use instead of the main action's or the release's.

outputs:
  matrix:
    description: The cells, for a job's strategy.matrix through fromJSON. Each has python and runtime.
    value: ${{ steps.posix.outputs.matrix || steps.windows.outputs.matrix }}
  logs:
    description: The folder with each cell's log and report.
    value: ${{ steps.posix.outputs.logs || steps.windows.outputs.logs }}

runs:
  using: composite
  steps:
    - id: posix
      if: runner.os != 'Windows'
      shell: sh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
        OCL_SETUP_RUNNER: ${{ toJSON(runner) }}
      run: sh "$GITHUB_ACTION_PATH/../lib/call.sh" matrix
    - id: windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:GITHUB_ACTION_PATH/../lib/call.ps1" matrix'
