/**
 * Bundles the command. Each file in src/run is a bundle of its own, loaded only by the command that needs it:
 * `fleetstat version` loads none, and `fleetstat agent` nothing of the hub.
 */

import { readdir, rm } from "node:fs/promises";
import { basename } from "node:path";
import { build, type Plugin } from "esbuild";

const runners = (await readdir("src/run")).map((file) => ({ in: `src/run/${file}`, out: basename(file, ".ts") }));

const separateRunners: Plugin = {
  name: "separate-runners",
  setup: ({ onResolve }) =>
    onResolve({ filter: /\/run\/[\w-]+\.ts$/ }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path: `./${basename(path, ".ts")}.js`, external: true } : undefined,
    ),
};

await rm("dist", { recursive: true, force: true });
await build({
  entryPoints: [{ in: "src/main.ts", out: "fleetstat" }, ...runners],
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20.19",
  format: "esm",
  // V8 keeps a bundle's source in memory. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "linked",
  external: ["better-sqlite3"],
  // Bundled CommonJS libraries still `require` Node.js's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  // write-file-atomic reads it, only to make its temporary names differ.
  define: { __filename: "import.meta.url" },
  plugins: [separateRunners],
  logLevel: "warning",
});
