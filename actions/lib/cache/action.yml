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
      uses: actions/cache/restore@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        path: ${{ inputs.restore }}
        key: ${{ inputs.key }}
    - if: inputs.save
      uses: actions/cache/save@0057852bfaa89a56745cba8c7296529d2fc39830 # v4.3.0
      with:
        path: ${{ inputs.save }}
        key: ${{ inputs.key }}
