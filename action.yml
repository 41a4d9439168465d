name: ocl-setup
description: Installs a CPU OpenCL runtime and a build kit, and proves that the device computes.
branding:
  icon: cpu
  color: green

# An empty input means its default.
inputs:
  runtime:
    description: auto, intel, pocl, rusticl, oclgrind, or none for the build kit alone. A list and NAME@VERSION work too.
    default: auto
  version:
    description: The version of the one runtime that `runtime` names, whole or cut short. The default is the newest tested one.
  version-file:
    description: A lock, from `ocl-setup lock`. It decides the runtimes and their exact packages.
  from:
    description: Folders, Python indexes or conda channels to take the packages from, one a line.
  url:
    description: Archives to install instead, such as oclcpuexp and oneTBB, one a line.
  sha256:
    description: The digest of each url, one a line.
  python:
    description: An interpreter that must work. A runtime that pip or conda put in its environment is used.
  import:
    description: With python, the modules that your script imports first.
  prefix:
    description: A conda environment, oneAPI or other folder whose runtime is used, if it has one.
  level-zero:
    description: Add the Level Zero loader and its headers. With `device`, also a device that computes on the CPU. Linux x86-64 only.
    default: "false"
  sycl:
    description: Add a SYCL and OpenMP offload compiler, with icpx, icx and sycl-ls on PATH. Linux x86-64 only.
    default: "false"
  sycl-libraries:
    description: Any of onemkl, onedpl and onetbb; this implies sycl. For a part of oneMKL, name domains such as onemkl-blas.
  level-zero-loader:
    description: The Level Zero loader's name, if not the detected one.
  scope:
    description: auto, system (machine-wide) or job (variables only).
    default: auto
  only:
    description: Hide the machine's other drivers.
    default: "false"
  require:
    description: What the device must have, such as fp64, images or opencl>=3.0.
  like:
    description: Make the device behave like a GPU. Give a built-in name, such as h100 or gpu, or a file from `clinfo`.
  sanitize:
    description: Find bad accesses and races in kernels. A fault fails the job when it ends, with an annotation on its line.
    default: "false"
  strict:
    description: Fail the job, when it ends, on the profile's warnings and refusals too.
    default: "false"
  expect-kernels:
    description: With true, fail the job when it ends if it launched no kernel. With a number, if it launched fewer.
    default: "false"
  suppress:
    description: Findings and refusals to accept, as KIND:KERNEL, one a line.
  check:
    description: Run the compute check.
    default: "true"
  build-kit:
    description: Add headers, a library to link with, and the variables that find them.
    default: "true"
  cache:
    description: Keep the downloaded packages in GitHub's cache.
    default: "false"
  kernel-cache:
    description: Keep compiled kernels in GitHub's cache, even if the job fails. Give true, or a folder for them.
    default: "false"
  kernel-cache-key:
    description: Separates the kernel caches of jobs that have the same name. The default is the job's matrix values.
    default: ${{ toJSON(matrix) }}
  install-dir:
    description: Where runtimes live. The default depends on the scope.
  update-environment:
    description: Give later steps the variables, and ocl-setup on PATH.
    default: "true"
  binary-path:
    description: An ocl-setup binary to use instead of the release's.
  verify:
    description: Another name for check, as setup-opencl has it.
  require-fp64:
    description: Another way to require fp64, as setup-opencl has it.

outputs:
  runtime-name:
    description: The runtime that was installed, or none; the first, if several were named.
    value: ${{ steps.posix.outputs.runtime-name || steps.windows.outputs.runtime-name }}
  runtime-version:
    description: Its version.
    value: ${{ steps.posix.outputs.runtime-version || steps.windows.outputs.runtime-version }}
  platform-name:
    description: The name of its OpenCL platform.
    value: ${{ steps.posix.outputs.platform-name || steps.windows.outputs.platform-name }}
  device-name:
    description: The name of its device. Empty with no check.
    value: ${{ steps.posix.outputs.device-name || steps.windows.outputs.device-name }}
  device-count:
    description: How many devices passed the check, of all platforms. Empty with no check.
    value: ${{ steps.posix.outputs.device-count || steps.windows.outputs.device-count }}
  fp64:
    description: Whether its device has double precision, true or false. Empty with no check.
    value: ${{ steps.posix.outputs.fp64 || steps.windows.outputs.fp64 }}
  opencl-root:
    description: The build kit's folder, which holds include and lib.
    value: ${{ steps.posix.outputs.opencl-root || steps.windows.outputs.opencl-root }}
  opencl-include-dir:
    description: The folder that holds CL/cl.h.
    value: ${{ steps.posix.outputs.opencl-include-dir || steps.windows.outputs.opencl-include-dir }}
  opencl-library:
    description: The library to link with.
    value: ${{ steps.posix.outputs.opencl-library || steps.windows.outputs.opencl-library }}
  icd-vendors-path:
    description: The folder of .icd files that loaders should read. Empty on Windows.
    value: ${{ steps.posix.outputs.icd-vendors-path || steps.windows.outputs.icd-vendors-path }}
  level-zero-loader:
    description: The name under which programs open the Level Zero loader.
    value: ${{ steps.posix.outputs.level-zero-loader || steps.windows.outputs.level-zero-loader }}
  level-zero-include-dir:
    description: The folder that holds ze_api.h.
    value: ${{ steps.posix.outputs.level-zero-include-dir || steps.windows.outputs.level-zero-include-dir }}
  cmake-args:
    description: The loaders' names, as CMake settings for dpctl's build.
    value: ${{ steps.posix.outputs.cmake-args || steps.windows.outputs.cmake-args }}
  sycl-root:
    description: The SYCL compiler's folder, which holds bin, include and lib.
    value: ${{ steps.posix.outputs.sycl-root || steps.windows.outputs.sycl-root }}
  sycl-cc:
    description: The path of icx.
    value: ${{ steps.posix.outputs.sycl-cc || steps.windows.outputs.sycl-cc }}
  sycl-cxx:
    description: The path of icpx.
    value: ${{ steps.posix.outputs.sycl-cxx || steps.windows.outputs.sycl-cxx }}
  cache-hit:
    description: true if the packages came from the cache and none was downloaded.
    value: ${{ steps.posix.outputs.cache-hit || steps.windows.outputs.cache-hit }}
  cache-key:
    description: The key of the package cache, which is a digest of the target, the request and the catalogue.
    value: ${{ steps.get-posix.outputs.cache-key || steps.get-windows.outputs.cache-key }}
  report-path:
    description: A report of this run, for `ocl-setup reproduce`. It is written after a failure too.
    value: ${{ steps.posix.outputs.report-path || steps.windows.outputs.report-path }}
  ocl-setup-path:
    description: The ocl-setup binary.
    value: ${{ steps.posix.outputs.ocl-setup-path || steps.windows.outputs.ocl-setup-path }}

runs:
  using: composite
  steps:
    - id: get-posix
      name: Get ocl-setup
      if: runner.os != 'Windows'
      shell: sh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
        OCL_SETUP_RUNNER: ${{ toJSON(runner) }}
        OCL_SETUP_KERNELS_KEY: ${{ inputs.kernel-cache-key }}
      run: sh "$GITHUB_ACTION_PATH/actions/lib/call.sh" prepare
    - id: get-windows
      name: Get ocl-setup
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_BINARY: ${{ inputs.binary-path }}
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
        OCL_SETUP_KERNELS_KEY: ${{ inputs.kernel-cache-key }}
      run: '& "$env:GITHUB_ACTION_PATH/actions/lib/call.ps1" prepare'

    # The step before copies actions/lib/cache to this place when it wants the cache.
    - name: Restore the packages
      if: steps.get-posix.outputs.restore || steps.get-windows.outputs.restore
      continue-on-error: true
      uses: ./.ocl-setup-cache
      with:
        restore: ${{ steps.get-posix.outputs.restore || steps.get-windows.outputs.restore }}
        key: ${{ steps.get-posix.outputs.cache-key || steps.get-windows.outputs.cache-key }}

    # It copies actions/lib/kernels to one of these places, and says which.
    - name: Restore the kernels, and save them when the job ends
      if: (steps.get-posix.outputs.kernels || steps.get-windows.outputs.kernels) == 'beside'
      continue-on-error: true
      uses: ./../.ocl-setup-kernels
    - name: Restore the kernels, and save them when the job ends, under act
      if: (steps.get-posix.outputs.kernels || steps.get-windows.outputs.kernels) == 'inside'
      continue-on-error: true
      uses: ./.ocl-setup-kernels

    - id: posix
      name: Install and check
      if: runner.os != 'Windows'
      shell: sh
      env:
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
        OCL_SETUP_RUNNER: ${{ toJSON(runner) }}
      run: '"$RUNNER_TEMP/ocl-setup/bin/ocl-setup" action install'
    - id: windows
      name: Install and check
      if: runner.os == 'Windows'
      shell: pwsh
      env:
        OCL_SETUP_INPUTS: ${{ toJSON(inputs) }}
      run: '& "$env:RUNNER_TEMP/ocl-setup/bin/ocl-setup" action install'

    # The step before copies actions/lib/summary to one of these places, and says which.
    - name: Judge the job when it ends
      if: (steps.posix.outputs.judge || steps.windows.outputs.judge) == 'beside'
      uses: ./../.ocl-setup-summary
    - name: Judge the job when it ends, under act
      if: (steps.posix.outputs.judge || steps.windows.outputs.judge) == 'inside'
      uses: ./.ocl-setup-summary

    - name: Save the packages
      if: steps.posix.outputs.save || steps.windows.outputs.save
      continue-on-error: true
      uses: ./.ocl-setup-cache
      with:
        save: ${{ steps.posix.outputs.save || steps.windows.outputs.save }}
        key: ${{ steps.get-posix.outputs.cache-key || steps.get-windows.outputs.cache-key }}
