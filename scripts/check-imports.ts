/** Fails when a package's source imports against the direction that docs/architecture.md gives. */

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const MAY_IMPORT: Record<string, string[]> = {
  core: [],
  kube: ["core"],
  agent: ["kube", "core"],
  hub: ["kube", "core"],
  web: ["core"],
  cli: ["agent", "hub", "kube", "core"],
};

function faultOf(from: string, file: string, specifier: string): string | undefined {
  if (specifier.startsWith(".")) {
    const target = join(dirname(file), specifier);
    return target.startsWith(join("packages", from)) || target === "package.json"
      ? undefined
      : "reaches outside its package";
  }
  if (from === "core" && specifier.startsWith("node:")) return "core does no I/O, and runs in browsers too";
  const to = /^@fleetstat\/([^/]+)/.exec(specifier)?.[1];
  return to && !MAY_IMPORT[from]?.includes(to) ? `${from} may not import ${to}` : undefined;
}

let imports = 0;
for (const from of readdirSync("packages")) {
  const source = join("packages", from, "src");
  for (const name of readdirSync(source, { recursive: true, encoding: "utf8" }).filter((each) =>
    /\.tsx?$/.test(each),
  )) {
    const file = join(source, name);
    for (const [, specifier = ""] of readFileSync(file, "utf8").matchAll(/\b(?:from |import[ (])"([^"\s]+)"/g)) {
      imports++;
      const fault = faultOf(from, file, specifier);
      if (!fault) continue;
      console.error(`${file}: "${specifier}": ${fault}`);
      process.exitCode = 1;
    }
  }
}
console.log(`Checked the direction of ${imports} imports.`);
