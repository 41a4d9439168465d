name: ocl-setup doctor
description: Says why there is no working OpenCL device, in the job summary. Fails on an error.

inputs:
  for:
    description: Check with this program's loader and libraries. The program is not run.
  python:
    description: Check through this Python interpreter instead, and through its pyopencl and dpctl.
  import:
    description: With python, the modules that your script imports first.
  fix:
    description: Make the safe repairs.
    default: "false"
  sycl:
    description: Compute through SYCL too.
    default: "false"
  install-dir:
    description: Where runtimes live. By default, where the main action put them.
  binary-path:
    description: An ocl-setup binary to use instead of the main action's or the release's.

outputs:
  ok:
    description: true if the program gets a working device, else false.
    value: ${{ steps.posix.outputs.ok || steps.windows.outputs.ok }}
  findings:
    description: The ids of the findings, most important first, joined by commas.
    value: ${{ steps.posix.outputs.findings || steps.windows.outputs.findings }}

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
      run: sh "$GITHUB_ACTION_PATH/../lib/call.sh" doctor
    - id: windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:GITHUB_ACTION_PATH/../lib/call.ps1" doctor'
