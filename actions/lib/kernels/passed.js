const tool = require("path").join(process.env.RUNNER_TEMP, "ocl-setup", "bin", "ocl-setup");
require("child_process").spawnSync(tool, ["action-save-kernels"], { stdio: "inherit" });
