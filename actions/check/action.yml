name: ocl-setup check
description: Lists the OpenCL devices that this step's environment gives, and computes on each.

inputs:
  runtime:
    description: Runtimes of ocl-setup's that must pass. By default any one device must.
  require:
    description: What the device must have, such as fp64, images or opencl>=3.0.
  for:
    description: Check with this program's loader and libraries. The program is not run.
  python:
    description: Check through this Python interpreter instead, and through its pyopencl and dpctl.
  import:
    description: With python, the modules that your script imports first.
  sycl:
    description: Compute through SYCL too.
    default: "false"
  install-dir:
    description: Where runtimes live. By default, where the main action put them.
  binary-path:
    description: An ocl-setup binary to use instead of the main action's or the release's.

outputs:
  platform-name:
    description: The platform of the first device that passed.
    value: ${{ steps.posix.outputs.platform-name || steps.windows.outputs.platform-name }}
  device-name:
    description: That device's name.
    value: ${{ steps.posix.outputs.device-name || steps.windows.outputs.device-name }}
  device-count:
    description: How many devices passed.
    value: ${{ steps.posix.outputs.device-count || steps.windows.outputs.device-count }}
  fp64:
    description: Whether that device has double precision, true or false.
    value: ${{ steps.posix.outputs.fp64 || steps.windows.outputs.fp64 }}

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
      run: sh "$GITHUB_ACTION_PATH/../lib/call.sh" check
    - id: windows
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:GITHUB_ACTION_PATH/../lib/call.ps1" check'
