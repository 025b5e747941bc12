/** `get usage` and its page. */

import { readFileSync } from "node:fs";
import { dayOf, MINUTE, mapValues, showDay } from "@fleetstat/core/model";
import {
  gpuDevice,
  node,
  object,
  pod,
  recordPastUsage,
  resourceClaim,
  resourceSlice,
  statusOf,
} from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { printed } from "../harness/listings.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { startReplicas } from "../harness/postgres.ts";
import { writeConfig } from "../harness/receivers.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

function clusterOf(name, cores) {
  const objects = Object.entries(cores).flatMap(([each, cpu]) => [
    object("Namespace", each, { metadata: { labels: { team: each === "lab" ? "research" : "web" } } }),
    pod(`${each}/p`, { node: "a", requests: { cpu: String(cpu) } }),
  ]);
  const status = statusOf([node("a", { resources: { cpu: "10" } }), ...objects], name);
  if (status.namespaces.shop) status.namespaces.shop.used = { cpu: "1", memory: "0" };
  return status;
}

/** In the last ten whole days `shop` doubled, and `us` was away for six. */
async function hubWithPast(sandbox) {
  const dataDir = sandbox.path("hub");
  const today = dayOf(Date.now());
  await recordPastUsage(dataDir, 22, (daysAgo) => ({
    eu: clusterOf("eu", { shop: daysAgo > 10 ? 2 : 4, blog: 1 }),
    ...((daysAgo < 3 || daysAgo > 8) && { us: clusterOf("us", { lab: 5 }) }),
  }));
  const prices = { currency: "EUR", otherwise: { cpu: 0.1, memoryGiB: 0 } };
  const hub = await TestHub.start(
    sandbox,
    [`--config=${writeConfig(sandbox.path("config.yaml"), { prices })}`],
    dataDir,
  );
  return { hub, since: showDay(today - 10), until: showDay(today - 1) };
}

test("a share or a slice of a GPU counts as its part of a card, and what DRA's claims hold is not idle", async ({
  sandbox,
}) => {
  const withCards = (pool, labels, resources) =>
    node(pool, { labels: { "karpenter.sh/nodepool": pool, ...labels }, resources });
  const asking = (name, on, requests) => pod(`${name}/p`, { node: on, requests });
  const [GPU, SMALL, LARGE] = ["gpu", "mig-1g.5gb", "mig-3g.20gb"].map((name) => `nvidia.com/${name}`);
  const clusters = {
    shared: [
      withCards("a", { "cloud.google.com/gke-max-shared-clients-per-gpu": "10" }, { [GPU]: "20" }),
      asking("notebooks", "a", { [GPU]: "5" }),
    ],
    sliced: [
      withCards("a", { [`${GPU}.count`]: "2" }, { [GPU]: "1", [SMALL]: "1", [LARGE]: "1" }),
      ...[asking("training", "a", { [GPU]: "1" }), asking("serving", "a", { [LARGE]: "1" })],
    ],
    claimed: [
      ...[node("a"), resourceSlice("a", [gpuDevice("g0", "H100"), gpuDevice("g1", "H100")])],
      resourceClaim("ml/held", { node: "a", device: "g0" }),
    ],
  };
  const dataDir = sandbox.path("hub");
  const yesterday = showDay(dayOf(Date.now()) - 1);
  await recordPastUsage(dataDir, 2, () => mapValues(clusters, statusOf));
  const hub = await TestHub.start(sandbox, [], dataDir);
  const { items, idle, total } = await hub.api(`usage?since=${yesterday}&until=${yesterday}`);
  expect(Object.fromEntries(items.map(({ group = "unknown", gpuHours }) => [group, gpuHours]))).toEqual({
    notebooks: 12,
    training: 24,
    serving: 18,
    unknown: 24,
  });
  expect([idle.gpuHours, total.gpuHours]).toEqual([66, 6 * 24]);
});

test("a report has teams, idle, cost and growth, and states a gap as coverage", async ({ sandbox }) => {
  const { hub, since, until } = await hubWithPast(sandbox);
  const ask = ["get", "usage", "--by=team", `--since=${since}`, `--until=${until}`];
  const { stdout, stderr } = await hub.cli(...ask);
  const [header, ...rows] = stdout
    .trim()
    .split("\n")
    .map((line) => line.split(/ {2,}/));
  const titles = ["TEAM", "CORE-HOURS", "CORE-HOURS USED", "COST", "COST GROWTH", "COVERAGE"];
  expect(rows.map((row) => titles.map((title) => row[header.indexOf(title)]))).toEqual([
    ["web", "1,200", "240 (80% measured)", "120.00 EUR", "+67%", "100%"],
    ["research", "480", "<unknown>", "48.00 EUR", "<unknown>", "40%"],
    ["<idle>", "1,680", "<none>", "168.00 EUR", "<unknown>", "70%"],
    ["<total>", "3,360", "240 (57.1% measured)", "336.00 EUR", "<unknown>", "70%"],
  ]);
  expect(stderr).toMatch(/estimate from check-ins, which miss short Jobs.*\n.*covers 70% .* gaps in us \(40%\)/);

  const csv = (await printed(hub, ...ask, "-o", "csv")).trim().split("\n");
  expect(csv.map((line) => line.split(",").slice(0, 3).join())).toEqual([
    "label_team,cpu_hours,cpu_hours_used",
    "web,1200,240",
    "research,480,",
    "<idle>,1680,",
  ]);
  const narrowed = JSON.parse(
    await printed(
      hub,
      "get",
      "usage",
      "--since=10d",
      `--until=${until}`,
      "--namespace-selector=team=web",
      "-o",
      "json",
    ),
  );
  expect(narrowed).toMatchObject({
    since,
    items: [
      { group: "shop", cpuHours: 960 },
      { group: "blog", growth: { cpuHours: 0 } },
    ],
  });
  expect(narrowed.idle).toBeUndefined();
  expect((await hub.cli("get", "usage", "--since=90d")).stderr).toContain("the first of these clusters joined on");
});

test.for([
  [["--since=2030-02-30"], "is not a date"],
  [["--since=2021-02-01", "--until=2021-01-01"], "after its end"],
  [["--since=900d"], "kept for 13 months"],
  [["--since=2h"], "whole days"],
  [["--since=36h"], "whole days"],
  [["--since=0d"], "whole days"],
  [["--by=a b"], "--by"],
  [["--cluster=absent"], "no cluster named"],
])("get usage %j is refused", async ([flags, cause], { hub }) => {
  expect(await hub.cli("get", "usage", ...flags)).toMatchObject({ stdout: "", stderr: expect.stringContaining(cause) });
});

test("a leader records what agents report, and its successor counts none of it twice", async ({
  sandbox,
  postgres,
}) => {
  const slotNow = () => Math.floor(Date.now() / (15 * MINUTE));
  const firstSlot = slotNow();
  const hubs = await startReplicas(sandbox, await postgres.database(), 2);
  const hours = async (hub) =>
    Object.fromEntries((await hub.api("usage")).items.map(({ group, cpuHours }) => [group, cpuHours]));
  await joinedAgent(hubs[1], "eu", clusterOf("eu", { shop: 4 }));
  await expect.poll(async () => (await hours(hubs[1])).shop).toBeGreaterThan(0);
  await hubs[0].restart("SIGKILL");
  await hubs[1].restart("SIGKILL");
  await joinedAgent(hubs[0], "us", clusterOf("us", { lab: 4 }));
  await expect.poll(async () => (await hours(hubs[0])).lab).toBeGreaterThan(0);
  // Four cores for a quarter of an hour.
  expect((await hours(hubs[0])).shop).toBeLessThanOrEqual(slotNow() - firstSlot + 1);
  await printed(hubs[0], "delete", "cluster", "us");
  expect((await hours(hubs[1])).lab).toBeGreaterThan(0);
});

test("the page charts each day, leads from a team to its namespaces, and gives the CSV", async ({ sandbox, page }) => {
  const { hub, since, until } = await hubWithPast(sandbox);
  await joinedAgent(hub, "eu", clusterOf("eu", { shop: 4 }));
  await signIn(page, hub);
  await page.getByRole("link", { name: "Usage" }).click();
  await page.getByText("which miss short Jobs").waitFor();
  expect(await page.getByTitle("Not on record").count()).toBeGreaterThan(0);
  await page.getByLabel("Group by label").fill("team");
  await page.getByLabel("First day").fill(since);
  await page.getByLabel("Last day").fill(until);
  await expect.poll(() => column(page, "Cost")).toEqual(["120.00 EUR", "48.00 EUR", "168.00 EUR", "336.00 EUR"]);
  expect(await page.getByRole("img", { name: "Cost, EUR by day" }).getByTitle(until).getAttribute("title")).toBe(
    `${until}\nweb: 12\nresearch: 12\nIdle: 24`,
  );
  await expectAccessible(page);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name: "Download CSV" }).click(),
  ]);
  expect(readFileSync(await download.path(), "utf8")).toBe(
    await printed(hub, "get", "usage", "--by=team", `--since=${since}`, `--until=${until}`, "-o", "csv"),
  );
  await page.getByRole("link", { name: "web" }).click();
  await expect.poll(() => column(page, "Namespace")).toEqual(["shop", "blog", "Total"]);
});
