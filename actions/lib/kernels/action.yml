name: ocl-setup's kernel cache
description: Part of the main action, which runs a copy of it from the workspace. Only such an action has a last step.

runs:
  using: node24
  main: nothing.js
  post: save.js
  post-if: always()
