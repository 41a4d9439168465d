name: ocl-setup's kernel cache
description: Part of the main action, which runs a copy of it with the capitals filled in.

# It has no inputs, since the runner loses those of a nested action before its last steps. Those
# steps run in reverse order.
runs:
  using: composite
  steps:
    - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      env:
        NODE_OPTIONS: __NODE_OPTIONS__
      with:
        path: __PATH__
        key: __KEY__
        restore-keys: __RESTORE_KEYS__
    - uses: ./__HERE__/passed
    - uses: ./__HERE__/failed
