name: ocl-setup's kernel cache, after a success
description: Spares actions/cache the upload of a folder that has nothing new.

runs:
  using: node24
  main: __SCRIPTS__/nothing.js
  post: __SCRIPTS__/passed.js
  post-if: success()
