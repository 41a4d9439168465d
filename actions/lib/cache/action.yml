name: ocl-setup's cache
description: Part of the main action, which runs a copy of it from the workspace.

inputs:
  restore:
    description: The folder to restore.
  save:
    description: The folder to save.
  key:
    description: The cache's key.

runs:
  using: composite
  steps:
    - name: Leave the workspace as it was
      shell: ${{ runner.os == 'Windows' && 'pwsh' || 'sh' }}
      run: rm -r .ocl-setup-cache
    - if: inputs.restore
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.restore }}
        key: ${{ inputs.key }}
    - if: inputs.save
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ inputs.save }}
        key: ${{ inputs.key }}
