/** The commands that change clusters, given several at once. */

import { FLEETSTAT, node } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { printed } from "../harness/listings.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

async function threeClusters(hub) {
  for (const [name, env] of Object.entries({ a: "test", b: "test", c: "prod" }))
    await (await joinedAgent(hub, name, [node("n")], { labels: { env } })).stop();
}

const remaining = async (hub) => (await hub.api("clusters")).items.map(({ name }) => name);

/** `script` gives the command a terminal, and types the input there. */
function atTerminal(hub, line, input) {
  const env = {
    PATH: process.env.PATH,
    HOME: hub.sandbox.dir,
    FLEETSTAT_HUB: hub.url,
    FLEETSTAT_TOKEN: hub.adminToken,
  };
  const command = `'${process.execPath}' '${FLEETSTAT}' ${line}`;
  return hub.sandbox.start("script", ["--quiet", "--return", "--command", command, "/dev/null"], { env, input }).ended;
}

test("delete lists several clusters and asks first", async ({ hub }) => {
  await threeClusters(hub);
  for (const answer of ["n\n", "\n"])
    expect(await atTerminal(hub, "delete clusters -l env=test", answer)).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/cluster\/a\s+cluster\/b\s+Delete 2 clusters\? .*nothing was deleted/s),
    });
  expect(await remaining(hub)).toEqual(["a", "b", "c"]);
  expect((await atTerminal(hub, "delete cluster a c", "y\n")).status).toBe(0);
  expect(await remaining(hub)).toEqual(["b"]);
});

test("without a terminal, delete takes one name, and more only with --yes", async ({ hub }) => {
  await threeClusters(hub);
  for (const [args, cause] of [
    [["a", "b"], /cluster\/a\n +cluster\/b\nerror: .*--yes/],
    [["-l", "env=prod"], /cluster\/c\nerror: .*--yes/],
    [["-l", "", "--yes"], /Give a selector/],
    [["a", "-l", "env=test", "--yes"], /not both/],
    [["--yes"], /name the clusters/],
  ]) {
    const { ended } = hub.startCli(["delete", "cluster", ...args], { input: "y\n" });
    expect(await ended).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(cause) });
  }
  expect(await hub.cli("delete", "cluster", "-l", "env=none")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("-l selects clusters"),
  });
  expect(await remaining(hub)).toEqual(["a", "b", "c"]);

  await hub.startCli(["delete", "cluster/a"], { env: { FLEETSTAT_SELECTOR: "env=prod" } }).ended;
  expect(await remaining(hub)).toEqual(["b", "c"]);
  const names = (await printed(hub, "get", "clusters", "-l", "env=test", "-o", "name")).trim().split("\n");
  expect(await hub.cli("delete", "cluster/nowhere", ...names, "--yes")).toEqual({
    status: 1,
    stdout: "cluster/b deleted\n",
    stderr: expect.stringMatching(/^error: .*"nowhere"/),
  });
  expect(await printed(hub, "delete", "clusters", "-l", "env", "-y")).toBe("cluster/c deleted\n");
});

test("a token is deleted by what -o name prints", async ({ hub }) => {
  const { id } = await hub.api("tokens", "POST", { role: "viewer" });
  const name = (await printed(hub, "get", "tokens", id, "-o", "name")).trim();
  expect(await printed(hub, "delete", name)).toBe(`token/${id} deleted\n`);
  expect((await hub.cli("get", name)).status).toBe(1);
});

test("label and revoke take cluster/NAME, and several names", async ({ hub }) => {
  await threeClusters(hub);
  await printed(hub, "label", "cluster/a", "cluster/b", "example.com/team=x");
  expect((await hub.cli("label", "cluster", "nowhere", "b", "example.com/team-")).status).toBe(1);
  expect((await hub.cli("label", "cluster", "a", "team")).stderr).toContain("neither KEY=VALUE nor KEY-");
  await printed(hub, "revoke", "cluster/b", "cluster/c");
  const { items } = await hub.api("clusters");
  expect(items.map(({ labels, revoked }) => [labels["example.com/team"], Boolean(revoked)])).toEqual([
    ["x", false],
    [undefined, true],
    [undefined, true],
  ]);
});
