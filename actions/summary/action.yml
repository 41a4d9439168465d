name: ocl-setup summary
description: Says what this job's programs did, and fails on a fault or on too few launches.

inputs:
  strict:
    description: Fail on a profile's warnings and refusals too, even if the main action was not asked to.
    default: "false"
  expect-kernels:
    description: With true, fail if the job has launched no kernel. With a number, if it has launched fewer.
    default: "false"
  install-dir:
    description: Where runtimes live. By default, where the main action put them.
  binary-path:
    description: An ocl-setup binary to use instead of the main action's or the release's.

outputs:
  launches:
    description: How many kernels the job has launched.
    value: ${{ steps.posix.outputs.launches || steps.windows.outputs.launches }}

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
      run: sh "$GITHUB_ACTION_PATH/../lib/call.sh" summary
    - id: windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:GITHUB_ACTION_PATH/../lib/call.ps1" summary'
