// download.js URL FILE CERTIFICATES: saves URL, and Node's own certificates for ocl-setup's use.
const { writeFileSync } = require("node:fs");
const { rootCertificates } = require("node:tls");

async function main(url, file, certificates) {
  const response = await fetch(url, { signal: AbortSignal.timeout(300_000) });
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  writeFileSync(file, Buffer.from(await response.arrayBuffer()));
  writeFileSync(certificates, rootCertificates.join("\n") + "\n");
}

main(...process.argv.slice(2)).catch(() => process.exit(1));
