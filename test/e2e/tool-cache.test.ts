/** The cache of programs from conda-forge. A script stands in for the installer, which cannot be made to fail on cue. */

import { readdirSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { until } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { ROOT } from "../harness/fleetstat.ts";
import { test } from "../harness/testing.ts";

const UNPACK = `mkdir -p "$prefix/bin"; printf '#!/bin/sh\\necho %s' "$NAME" >"$prefix/bin/helm"; chmod +x "$prefix/bin/helm"`;

/** `ask` looks for Helm in a process of its own, whose installer runs `script`, and makes a Helm that prints `name`. */
function emptyCache(sandbox) {
  const cache = sandbox.folder("cache");
  const ask = (name, script = UNPACK) => {
    const bin = sandbox.folder("bin");
    const installer = `#!/bin/sh\n[ "$1" = --version ] && exit\nprefix=$5\n${script}\n`;
    writeFileSync(join(bin, "micromamba"), installer, { mode: 0o755 });
    const env = { ...process.env, NAME: name, XDG_CACHE_HOME: cache, PATH: bin + delimiter + process.env.PATH };
    const code = `import { tool } from "./packages/demo/src/local/tools.ts"; process.stdout.write(tool("helm"));`;
    return sandbox.start(process.execPath, ["--import=tsx", "--input-type=module", "--eval", code], { cwd: ROOT, env });
  };
  const installerOf = async (asking) => {
    const { status, stdout, stderr } = await asking.ended;
    expect(status, stderr).toBe(0);
    return (await sandbox.run(stdout, [])).trim();
  };
  return { ask, installerOf, entries: () => readdirSync(join(cache, "fleetstat/conda")) };
}

test("a program is installed once, and again when it has gone from the cache", async ({ sandbox }) => {
  const { ask, installerOf } = emptyCache(sandbox);
  const first = ask("first");
  expect(await installerOf(first)).toBe("first");
  expect(await installerOf(ask("second"))).toBe("first");
  rmSync(first.stdout);
  expect(await installerOf(ask("third"))).toBe("third");
});

test("of two runs that install at once, both get the copy that was whole first", async ({ sandbox }) => {
  const { ask, installerOf, entries } = emptyCache(sandbox);
  const gate = sandbox.folder("gate");
  const hold = `touch "${gate}/waiting"; while [ -e "${gate}/waiting" ]; do sleep 0.05; done`;
  const slow = ask("slow", `${UNPACK}; ${hold}`);
  await until(() => readdirSync(gate).length > 0);
  expect(await installerOf(ask("quick"))).toBe("quick");
  rmSync(join(gate, "waiting"));
  expect(await installerOf(slow)).toBe("quick");
  expect(entries(), "one folder, and the link to it").toHaveLength(2);
});

test.for([
  ["fails", `${UNPACK}; echo "no space left" >&2; exit 1`, /could not install kubernetes-helm.*: no space left/],
  ["leaves the program out", `mkdir -p "$prefix/bin"`, /kubernetes-helm.* came without helm/],
])("an installer that %s is an error, and leaves nothing behind", async ([, script, message], { sandbox }) => {
  const { ask, entries } = emptyCache(sandbox);
  expect(await ask("broken", script).ended).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  expect(entries()).toEqual([]);
});
