// The runner gives the cache's address and token only to steps that Node runs.
const tool = require("path").join(process.env.RUNNER_TEMP, "ocl-setup", "bin", "ocl-setup");
require("child_process").spawnSync(tool, ["action-save-kernels", process.execPath], { stdio: "inherit" });
