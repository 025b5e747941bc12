import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

await rm("dist", { recursive: true, force: true });
await cp("public", "dist", { recursive: true });
await build({
  entryPoints: [
    { in: "src/stream-worker.ts", out: "stream-worker" },
    { in: "src/main.tsx", out: "app" },
    { in: "src/styles/app.css", out: "app" },
  ],
  outdir: "dist",
  bundle: true,
  alias: { "csv-stringify/sync": "csv-stringify/browser/esm/sync" },
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
  logLevel: "warning",
});
for (const file of ["dist/app.js", "dist/app.css", "dist/stream-worker.js"])
  await writeFile(`${file}.gz`, gzipSync(await readFile(file)));
