name: ocl-setup cleanup
description: Undoes what jobs installed, unless another running job still uses it.

inputs:
  install-dir:
    description: Where runtimes live. By default, where the main action put them.
  binary-path:
    description: An ocl-setup binary to use instead of the main action's or the release's.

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
      run: sh "$GITHUB_ACTION_PATH/../lib/call.sh" cleanup
    - id: windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:GITHUB_ACTION_PATH/../lib/call.ps1" cleanup'
