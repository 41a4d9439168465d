const tool = require("path").join(process.env.RUNNER_TEMP, "ocl-setup", "bin", "ocl-setup");
const done = require("child_process").spawnSync(tool, ["summary"], { stdio: "inherit" });
process.exit(done.status === 0 ? 0 : 1);
