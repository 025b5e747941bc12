import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  autoscalerStatus,
  eksGroup,
  node,
  nodePool,
  pathOf,
  pod,
  serveNodePools,
  statusOf,
} from "@fleetstat/demo/local";
import { expect } from "vitest";
import { fleetstat } from "../harness/fleetstat.ts";
import { startImpatientAgent } from "../harness/impatient-agent.ts";
import { allPages, printed } from "../harness/listings.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const inGroup = (name, group, taints?) =>
  node(name, { labels: { "eks.amazonaws.com/nodegroup": group }, spec: { taints } });
const ELASTIC = [
  inGroup("a", "web"),
  inGroup("g", "gpu", [{ key: "gpu", effect: "NoSchedule" }]),
  pod("spare", { node: "a", requests: { cpu: "1" }, spec: { priority: -10 } }),
  autoscalerStatus([
    { name: eksGroup("web"), target: 1, max: 3 },
    { name: eksGroup("gpu"), target: 1, max: 2, backoff: { errorCode: "QUOTA", errorMessage: "no GPUs" } },
  ]),
  nodePool("burst"),
];

function withGaps() {
  const { resources, ...status } = statusOf([node("a")], "old");
  return {
    ...status,
    resources: { ...resources, untainted: undefined, placeholders: undefined },
    omitted: { pools: 1 },
  };
}

test("a CRD that comes later is noticed, a rewritten status is no change, and a missing right costs only its figures", async ({
  plane,
  hub,
}) => {
  const statusAt = (max, ms) =>
    autoscalerStatus(
      [{ name: eksGroup("web"), target: 1, max }],
      new Date(ms).toISOString().replace(/T(.*)Z/, " $1 +0000 UTC"),
    );
  const rewrite = (status) => plane.request("PUT", pathOf(status).item, status);
  await plane.create(inGroup("a", "web"), statusAt(3, Date.now() - 60_000));
  const stop = await startImpatientAgent(hub, "edge", plane, { checkInIntervalMs: 200, waits: { pollEveryMs: 500 } });
  const first = await hub.until("edge");
  expect(first.status.pools).toEqual({
    web: expect.objectContaining({ scaling: expect.objectContaining({ maxNodes: 3 }) }),
  });

  // The agent asks for both equally often. By the time that it has the NodePool, it has polled the status again too.
  await rewrite(statusAt(3, Date.now()));
  await serveNodePools(plane);
  await plane.create(nodePool("burst", { limits: { cpu: 100 } }));
  const second = await hub.until("edge", ({ status }) => status.pools.burst);
  expect(second.status.pools.burst.scaling).toEqual({ by: "karpenter", headroom: { cpu: "100" } });
  // Resilience is worked out in its own time, and so comes in reports of its own.
  const apartFromBurst = ({ status }) => ({ ...status, pools: status.pools.web, resilience: undefined });
  expect(apartFromBurst(second)).toEqual(apartFromBurst(first));
  await rewrite(statusAt(5, Date.now()));
  await hub.until("edge", ({ status }) => status.pools.web.scaling.maxNodes === 5);
  await stop();

  const resources = ["nodes", "pods", "namespaces", "resourcequotas", "persistentvolumeclaims"];
  const token = await plane.account("narrow", [{ apiGroups: [""], resources, verbs: ["get", "list", "watch"] }]);
  await hub.api("clusters/edge", "DELETE");
  await hub.startAgent("narrow", { kubeconfig: plane.kubeconfigFor({ token }) }, ["--kubelet=off"]);
  const { health, problems, status } = await hub.until("narrow");
  expect({ health, problems, pools: Object.keys(status.pools) }).toEqual({
    health: "Healthy",
    problems: ["autoscalers", "workloads"].map((subject) =>
      expect.objectContaining({ severity: "Notice", kind: "CollectionNotRead", subject }),
    ),
    pools: ["web"],
  });
  expect(status.pools.web.scaling).toBeUndefined();
});

test("the CLI, the API and the metrics show pools, and say what a document leaves unknown", async ({ hub }) => {
  await joinedAgent(hub, "eu", [...ELASTIC, nodePool('odd"one')]);
  const table = await printed(hub, "get", "pools");
  expect(table).toMatch(/eu +web +1 +no +1\/4 \(25%\) .* 3 cpu, 16Gi +3 cpu, 16Gi +up to 2 more nodes +<none>/);
  expect(table).toMatch(
    /eu +gpu .* cannot grow now +gpu:NoSchedule +blocked: in backoff: QUOTA: no GPUs; otherwise up to 1 more node/,
  );
  expect(table).toMatch(/eu +burst +0 .* no limit set/);
  const [header, row] = (await printed(hub, "get", "pool", "eu/web", "-o", "csv"))
    .split("\n")
    .map((line) => line.split(","));
  expect(Object.fromEntries(header.map((name, index) => [name, row[index]]))).toMatchObject({
    name: "web",
    cpu_largest_pod: "3",
    cpu_placeholders: "1",
    nodes_headroom: "2",
    cpu_headroom: "8",
    blocked: "false",
  });
  expect(await printed(hub, "describe", "cluster", "eu")).toMatch(
    /UNTAINTED +PLACEHOLDERS\n +cpu .* 3 +1\n[\s\S]*Pools, largest first:\n.*\n +gpu /,
  );
  const names = async (query) => (await allPages(hub, "pools", query)).map(({ name }) => name);
  expect(await names({ limit: "1" })).toEqual(["burst", "gpu", 'odd"one', "web"]);
  expect(await names({ sortBy: "-available", search: "cluster-auto" })).toEqual(["gpu", "web"]);
  expect((await (await hub.fetch("/metrics")).text()).split("\n")).toEqual(
    expect.arrayContaining([
      'fleetstat_cluster_pool_cpu_cores{cluster="eu",pool="web",figure="headroom"} 8',
      'fleetstat_cluster_pool_blocked{cluster="eu",pool="gpu"} 1',
      'fleetstat_cluster_pool_blocked{cluster="eu",pool="odd\\"one"} 0',
      'fleetstat_fleet_cpu_cores{stale="false",figure="untainted"} 3',
    ]),
  );

  await joinedAgent(hub, "old", withGaps());
  expect((await hub.cli("get", "pools")).stderr).toContain("Some pools of 1 cluster are missing");
  expect(await printed(hub, "get", "fleet", "-o", "wide")).toMatch(/^cpu .*<unknown> +<unknown>$/m);
  await hub.api("clusters/old", "DELETE");
  expect(await printed(hub, "get", "fleet", "-o", "csv")).toMatch(
    /,stale,untainted,placeholders,measured\ncpu,.*,false,3,1,\n/,
  );
});

test("a dump gives the same pools, and its damaged ConfigMaps cost nothing", async ({ sandbox }) => {
  const folder = sandbox.folder("bundle");
  mkdirSync(join(folder, "configmaps"));
  writeFileSync(join(folder, "all.json"), JSON.stringify(ELASTIC));
  writeFileSync(join(folder, "configmaps/shop.json"), '{"kind": "ConfigMapList", "items": [{');
  writeFileSync(join(folder, "configmaps-errors.json"), '["forbidden"]');
  const { stdout, stderr } = await fleetstat(sandbox, ["inspect", "-f", folder]);
  expect(stdout, stderr).toMatch(/Health: +Healthy[\s\S]* web .* up to 2 more nodes/);
});

test("the page lists the fleet's pools and a cluster's, also on a phone", async ({ page, hub }) => {
  await joinedAgent(hub, "eu", ELASTIC);
  await page.setViewportSize({ width: 360, height: 800 });
  await signIn(page, hub);
  await page.getByText("3 on untainted nodes").waitFor();
  await page.getByText("1 held by placeholders").first().waitFor();
  await page.getByRole("link", { name: "Pools" }).click();
  await expect
    .poll(() => column(page, "Growth"))
    .toEqual(["no limit set", expect.stringContaining("no GPUs"), "up to 2 more nodes"]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  await expectAccessible(page);

  await page.getByRole("link", { name: "eu" }).first().click();
  await page.getByRole("region", { name: "Contents" }).getByLabel("Filter pools").fill("backoff");
  await expect.poll(() => column(page, "Pool")).toEqual([expect.stringMatching(/^gpu\s+gpu:NoSchedule/)]);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
});
