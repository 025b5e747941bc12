import { readFileSync } from "node:fs";
import { join } from "node:path";
import { claim, node, pod, quota, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { agentMetrics } from "../../packages/agent/src/probes.ts";
import { ROOT } from "../harness/fleetstat.ts";
import { enrol } from "../harness/raw-agent.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { systemTool } from "../harness/system-tools.ts";
import { test } from "../harness/testing.ts";

const RULES = join(ROOT, "deploy/prometheus");

test("promtool accepts the metrics, which are in base units and do not grow with a cluster", async ({
  sandbox,
  hub,
}) => {
  const withNodes = (count) =>
    statusOf(
      [
        ...Array.from({ length: count }, (_, index) => node(`n${index}`, { resources: { "nvidia.com/gpu": "2" } })),
        pod("p", { node: "n0", requests: { cpu: "250m" } }),
        claim("a/c", "1Gi"),
        quota("a/q", { secrets: "8" }, { secrets: "6" }),
      ],
      "edge",
    );
  const agent = await joinedAgent(hub, "edge", withNodes(1));
  await enrol(hub, "pending");
  const scrape = async () => (await hub.fetch("/metrics")).text();
  const small = await scrape();
  expect(small.split("\n")).toEqual(
    expect.arrayContaining([
      'fleetstat_cluster_cpu_cores{cluster="edge",figure="requested"} 0.25',
      'fleetstat_cluster_memory_bytes{cluster="edge",figure="allocatable"} 17179869184',
      'fleetstat_cluster_fullest_quota_ratio{cluster="edge"} 0.75',
      'fleetstat_cluster_health{cluster="pending",health="Pending"} 1',
      'fleetstat_fleet_gpus{stale="false",figure="capacity"} 2',
      "fleetstat_hub_sockets 1",
      "fleetstat_hub_reports_stored_total 1",
    ]),
  );
  expect(small).not.toMatch(/figure="used"/);
  await agent.report(withNodes(300));
  expect((await scrape()).split("\n")).toHaveLength(small.split("\n").length);

  await sandbox.run(systemTool("promtool"), ["check", "metrics"], {
    input: small + agentMetrics({ synced: true, connected: true, reportsStored: 1 }),
  });
  // A name with a colon is one that the rules record themselves.
  for (const [name] of readFileSync(join(RULES, "alerts.yaml"), "utf8").matchAll(/(?<!:)fleetstat_\w+/g))
    expect(small).toContain(`# TYPE ${name} `);
  expect((await fetch(`${hub.url}/metrics`)).status).toBe(401);
});

test("the alert rules pass their unit tests", async ({ sandbox }) => {
  expect(await sandbox.run(systemTool("promtool"), ["test", "rules", "alerts.test.yaml"], { cwd: RULES })).toContain(
    "SUCCESS",
  );
});
