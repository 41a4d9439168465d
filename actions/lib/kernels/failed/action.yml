name: ocl-setup's kernel cache, after a failure
description: Saves the folder, which actions/cache does only after a success.

runs:
  using: node24
  main: __SCRIPTS__/nothing.js
  post: __SCRIPTS__/failed.js
  post-if: "!success()"
