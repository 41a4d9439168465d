name: ocl-setup report
description: Records this step's environment, for `ocl-setup reproduce` and `ocl-setup diff`.

inputs:
  path:
    description: The file to write. By default it is in the runner's temporary folder.
  python:
    description: The interpreter whose packages to record. By default, the one on PATH.
  install-dir:
    description: Where runtimes live. By default, where the main action put them.
  binary-path:
    description: An ocl-setup binary to use instead of the main action's or the release's.

outputs:
  report-path:
    description: The report.
    value: ${{ steps.posix.outputs.report-path || steps.windows.outputs.report-path }}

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
      run: sh "$GITHUB_ACTION_PATH/../lib/call.sh" report
    - id: windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:GITHUB_ACTION_PATH/../lib/call.ps1" report'
