import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { fleetstat, ROOT } from "../harness/fleetstat.ts";
import { signIn, test } from "../harness/page.ts";

const withoutBinaries = (sandbox) => ({ PATH: "", KUBEBUILDER_ASSETS: "", XDG_CACHE_HOME: sandbox.dir });

async function startDemo(sandbox, env) {
  const args = ["--import", "tsx", "packages/demo/src/main.ts", "--listen=127.0.0.1:0"];
  const demo = sandbox.start(process.execPath, args, { cwd: ROOT, env });
  sandbox.defer(() => demo.stop("SIGINT"));
  await demo.until(() => demo.stderr.includes("describe cluster prod-us"), 200_000);
  const [url] = /http:\S+(?= FLEETSTAT_TOKEN)/.exec(demo.stderr);
  return { demo, url, adminToken: readFileSync(/cat '(.*)'/.exec(demo.stderr)[1], "utf8").trim() };
}

test.for([
  ["real control planes", () => ({}), /Starting 3 local Kubernetes control planes/],
  ["sample dumps, where no binary can be had", withoutBinaries, /read the sample dumps instead/],
])("the demo runs on %s, and cleans up on Ctrl-C", async ([, envOf, announcement], { sandbox }) => {
  const scratch = sandbox.folder("tmp");
  const env = { ...process.env, TMPDIR: scratch, ...envOf(sandbox) };
  const { demo, url, adminToken } = await startDemo(sandbox, env);
  expect(demo.stderr).toMatch(announcement);
  expect(demo.stdout).toMatch(/prod-eu +Healthy.*\nprod-us +Degraded.*\nstaging +Healthy/);

  const [, code] = /#code=(\S+)/.exec(demo.stderr);
  const headers = { "content-type": "application/json", "x-fleetstat-page": "1" };
  expect((await fetch(`${url}/api/session`, { method: "POST", headers, body: JSON.stringify({ code }) })).status).toBe(
    204,
  );

  // The README's example, and then what its answer advises.
  const readme = readFileSync(join(ROOT, "README.md"), "utf8");
  const [asked, advised] = [...readme.matchAll(/^\$ fleetstat (whatif .*)$/gm)].map(([, line]) => line.split(" "));
  const ask = async (args) => {
    const options = { env: { FLEETSTAT_HUB: url, FLEETSTAT_TOKEN: adminToken } };
    return JSON.parse((await fleetstat(sandbox, [...args, "-o", "json"], options)).stdout).clusters[0];
  };
  const { verdict, remedy } = await ask(asked);
  expect(verdict).toBe("no");
  expect(advised).toEqual([...asked, ...remedy.flags]);
  expect((await ask(advised)).verdict).toBe("yes");

  expect((await demo.stop("SIGINT")).status).toBe(0);
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  expect(readdirSync(scratch).filter((name) => name.startsWith("fleetstat-"))).toEqual([]);
});

test("at 1280 px no table of the sample fleet is cut off", async ({ sandbox, page }) => {
  await page.setViewportSize({ width: 1280, height: 800 });
  await signIn(page, await startDemo(sandbox, { ...process.env, ...withoutBinaries(sandbox) }));
  const lists = ["workloads", "pools", "namespaces", "volumes", "quotas"];
  const paths = [
    ...["", "problems", "events", "usage", "resilience", "upgrades", ...lists],
    ...["prod-eu", "prod-us"].flatMap((name) => ["nodes", ...lists].map((tab) => `clusters/${name}?tab=${tab}`)),
  ];
  const cutOff = [];
  for (const path of paths) {
    await page.evaluate((hash) => location.replace(hash), `#/${path}`);
    await page.reload();
    await page.locator(".scroller tbody tr").first().waitFor();
    await expect.poll(() => page.getByText("Loading…").count()).toBe(0);
    const hidden = await page
      .locator(".scroller")
      .evaluateAll((tables) => Math.max(...tables.map((table) => table.scrollWidth - table.clientWidth)));
    if (hidden > 0) cutOff.push(`${path}: ${hidden} px`);
  }
  expect(cutOff).toEqual([]);
});
