// Node loads this before actions/cache, so we learn where the runner has put that.
try {
  require("fs").writeFileSync(require("path").join(__dirname, "where.txt"), process.argv[1], { flag: "wx" });
} catch {
  // It is known already, or a failed job will not be saved.
}
