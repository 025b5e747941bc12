/** A quarter of usage for 1,000 clusters of 30 namespaces, with the quarter before it for growth. */

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { mapValues, sumOf } from "@fleetstat/core/model";
import type { ClusterStatus, Usage } from "@fleetstat/core/protocol";
import { freePort, node, object, pod, recordPastUsage, type Sandbox, statusOf } from "@fleetstat/demo/local";
import { TestHub } from "../harness/fleetstat.ts";
import { longestStallMs, peakMib, show, startWatched, timed } from "./measure.ts";

const [CLUSTERS, NAMESPACES, DAYS] = [1000, 30, 184];

function sampleCluster(): ClusterStatus {
  const labels = (index: number): Record<string, string> => ({
    "node.kubernetes.io/instance-type": `type-${index % 3}`,
  });
  const nodes = Array.from({ length: 20 }, (_, index) => node(`n${index}`, { labels: labels(index) }));
  const namespaces = Array.from({ length: NAMESPACES }, (_, index) => [
    object("Namespace", `namespace-${index}`, {
      metadata: { labels: { team: `team-${index % 12}`, "pod-security.kubernetes.io/enforce": "restricted" } },
    }),
    pod(`namespace-${index}/p`, {
      node: "n0",
      requests: { cpu: `${200 + 97 * index}m`, memory: `${300 + 311 * index}Mi` },
    }),
  ]);
  const status = statusOf([...nodes, ...namespaces.flat()]);
  return { ...status, namespaces: mapValues(status.namespaces, (each) => ({ ...each, used: each.requested })) };
}

export async function usage(sandbox: Sandbox): Promise<void> {
  const dataDir = sandbox.path("hub");
  const status = sampleCluster();
  const fleet = Object.fromEntries(Array.from({ length: CLUSTERS }, (_, index) => [`cluster-${index}`, status]));
  const recordingMs = await timed(() => recordPastUsage(dataDir, DAYS - 1, () => fleet));
  const mib = sumOf(readdirSync(dataDir), (file) => statSync(join(dataDir, file)).size) / 2 ** 20;
  show("recording 1,000 clusters once", recordingMs / DAYS, "ms");
  show("disk for a quarter", (mib * 92) / DAYS, "MiB");

  const prices = { currency: "USD", otherwise: { cpu: 0.03, memoryGiB: 0.004 } };
  const hub = new TestHub(sandbox, dataDir, await freePort(), [
    `--config=${sandbox.file("config.yaml", JSON.stringify({ prices }))}`,
  ]);
  await startWatched(hub);
  await longestStallMs(hub.program);
  for (const [what, query] of Object.entries({ "by team": "by=team", "by namespace, with each day": "daily=true" })) {
    const ms = await timed(async () => {
      const { coverage } = await hub.api<Usage>(`usage?since=92d&${query}`);
      if (coverage < 0.99) throw new Error(`the quarter has a coverage of only ${coverage}`);
    });
    show(`a quarter ${what}`, ms, "ms");
  }
  show("longest stall", await longestStallMs(hub.program), "ms");
  show("the hub's peak memory", peakMib(hub.program.pid), "MiB");
}
