/** Namespaces by team, and what they request and do not use. */

import { kubeletAt, node, object, pod, ReplayServer, sendJson, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { listed, printed } from "../harness/listings.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const namespace = (name, labels) => object("Namespace", name, { metadata: { labels } });
const requesting = (name, cpu) => pod(`${name}/p`, { node: "a", requests: { cpu } });
const cells = (table) =>
  table
    .trim()
    .split("\n")
    .map((line) => line.split(/ {2,}/));

/** `eu` has a real agent, `us` is not measured, and `old` sends no labels. */
async function startFleet(sandbox, hub) {
  const server = await ReplayServer.start(sandbox, [
    node("a", { resources: { cpu: "32" }, status: kubeletAt("127.0.0.1", 1) }),
    ...[namespace("shop", { team: "web" }), namespace("ml", { team: "research" }), namespace("lab")],
    ...[requesting("shop", "6"), requesting("ml", "4"), requesting("lab", "1")],
  ]);
  const kubelet = { polls: 0 };
  server.intercept = (url, response) => {
    if (!url.pathname.endsWith("/stats/summary")) return false;
    const seconds = ++kubelet.polls * 60;
    const time = new Date(seconds * 1000).toISOString();
    // The samples catch every pod asleep.
    const cpu = (cores) => ({ time, usageNanoCores: 0, usageCoreNanoSeconds: cores * seconds * 1e9 });
    const pods = Object.entries({ shop: 5, ml: 0.5, lab: 2 }).map(([name, cores]) => ({
      podRef: { namespace: name, name: "p" },
      cpu: cpu(cores),
    }));
    return sendJson(response, 200, { node: { cpu: cpu(8) }, pods });
  };
  const agent = await hub.startAgent("eu", server, ["--stats-interval=50ms", "--checkin-interval=500h"]);
  const pollAgain = async () => {
    const { polls } = kubelet;
    await agent.until(() => kubelet.polls >= polls + 3);
    await hub.api("refresh", "POST");
    return hub.cluster("eu");
  };
  await hub.until("eu");
  const us = await joinedAgent(hub, "us", [node("a"), namespace("shop", { team: "web" }), requesting("shop", "2")]);
  await joinedAgent(hub, "old", [node("a"), requesting("shop", "100m")]);
  return { us, pollAgain, first: await pollAgain() };
}

test("teams are totalled across the fleet, and sort by what they do not use", async ({ sandbox, hub }) => {
  const { us, pollAgain, first } = await startFleet(sandbox, hub);
  expect(first.status.resources).toMatchObject({ used: { cpu: "8" }, unused: { cpu: "4500m" } });
  expect((await pollAgain()).revision).toBe(first.revision);
  expect(await (await hub.fetch("/metrics")).text()).toContain('_cpu_cores{cluster="eu",figure="unused"} 4.5\n');

  const [header, ...rows] = cells(await printed(hub, "get", "ns", "--by", "team", "--sort-by", "cpu-unused"));
  const titles = ["TEAM", "CLUSTERS", "CPU REQUESTED", "CPU UNUSED"];
  expect(rows.map((row) => titles.map((title) => row[header.indexOf(title)]))).toEqual([
    ["research", "1", "4", "3.5"],
    ["web", "2", "8", "1 (75% measured)"],
    ["<none>", "1", "1", "0"],
    ["<unknown>", "1", "0.1", "<unknown>"],
  ]);
  const csv = await printed(hub, "get", "ns", "shop", "-L", "team", "-o", "csv");
  expect(csv).toMatch(/,as_of,cpu_unused,cpu_measured_requests,memory_unused,memory_measured_requests,label_team\n/);
  expect(csv).toMatch(/\neu,.*,1,6,,,web\nold,.*,,,,,<unknown>\nus,.*,,,,,web\n/);

  await us.report({ ...us.status, omitted: { namespaces: 3 } });
  expect((await hub.cli("get", "ns", "--by", "team")).stderr).toContain("lack 3 namespaces");
  expect((await hub.cli("get", "ns", "--by", "no good")).stderr).toContain("not a valid label key");
  await hub.api("clusters/us/revoke", "POST");
  await hub.until("us", ({ stale }) => stale);
  expect((await listed(hub, "ns", "--by", "team", "-n", "shop"))[0]).toMatchObject({
    group: "web",
    namespaces: 1,
    requested: { cpu: "6" },
    stale: { namespaces: 1, requested: { cpu: "2" } },
  });
});

test("a label with a value for each namespace is paged", async ({ hub }) => {
  const names = Array.from({ length: 2100 }, (_, n) => `n-${n}`);
  const objects = names.flatMap((id) => [namespace(id, { id }), requesting(id, "1m")]);
  await joinedAgent(hub, "eu", statusOf([node("a"), ...objects], "eu"));
  expect((await listed(hub, "ns", "--by", "id")).map(({ group }) => group)).toEqual(names);
});

test("the page lists namespaces, groups them by a label and sorts by unused", async ({ sandbox, hub, page }) => {
  await startFleet(sandbox, hub);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Namespaces" }).click();
  await page.getByRole("button", { name: "CPU unused" }).click();
  await expect.poll(() => column(page, "CPU unused")).toEqual(["3.5", "1", "0", "unknown", "unknown"]);
  await page.getByLabel("Group by label").fill("team");
  await expect.poll(() => column(page, "team")).toEqual(["research", "web", "Without the label", "Labels not known"]);
  expect(await column(page, "CPU unused")).toEqual(["3.5", "1\n75% measured", "0", "unknown"]);
  await expectAccessible(page);
});
