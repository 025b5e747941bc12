// Installs and builds whatever is missing or out of date. It runs before any dependency exists, so it is plain JavaScript.

import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";

const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`fleetstat needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}

/** @param {string} file */
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} progress @param {string[]} args @param {boolean} quiet */
function npm(progress, args, quiet) {
  console.error(progress);

  const { status, stdout, stderr } = spawnSync("npm", args, { stdio: quiet ? "pipe" : ["ignore", 2, 2] });
  if (status === 0) return;
  if (quiet) console.error(`${stdout}${stderr}`);
  process.exit(status ?? 1);
}

if (process.env.npm_lifecycle_event === "prepare") {
  // npm has just installed the dependencies, except for a global install from git, where it leaves them out.
  if (changedAt("node_modules/turbo") === 0)
    npm("Installing build tools...", ["ci", "--ignore-scripts", "--include=dev", "--global=false", "--prefix=."], true);
} else if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  npm("Installing dependencies. If SQLite has to be compiled, this takes about 2 minutes...", ["ci"], false);
}
npm("Building...", ["run", "build", "--global=false"], true);
