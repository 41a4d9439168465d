name: ocl-setup's summary
description: Part of the main action, which runs a copy of it. Only such an action has a last step.

runs:
  using: node24
  main: __SCRIPTS__/nothing.js
  post: __SCRIPTS__/summary.js
  post-if: always()
