/** What `fleetstat up` shows once its fleet has reported. */

import { setTimeout as sleep } from "node:timers/promises";
import { type Cluster, type Fleet, HEALTHS, SECOND, showSome } from "@fleetstat/core";
import { notice, print } from "../output/print.ts";
import { renderTable } from "../output/table.ts";
import { clusterColumns } from "../views/clusters.ts";
import { renderFleet } from "../views/fleet.ts";
import type { HubClient } from "./client.ts";

const PATIENCE_MS = 30 * SECOND;

export async function untilReported(
  client: HubClient,
  expected: ReadonlySet<string>,
  signal: AbortSignal,
): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(250, undefined, { signal })) {
    const reported = (await client.list<Cluster>("clusters")).filter(
      ({ status, connected }) =>
        connected && status && status.conditions.KubeletStatsAvailable?.reason !== "NotYetPolled",
    );
    const missing = [...expected].filter((name) => !reported.some((cluster) => cluster.name === name));
    if (missing.length === 0) return;
    if (performance.now() > deadline)
      return notice(`Still waiting for ${showSome(missing)}; they will show up when they answer.`);
  }
}

export async function showTour(client: HubClient, tokenFile: string): Promise<void> {
  const clusters = await client.list<Cluster>("clusters");
  const [worst] = clusters.toSorted((a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health));
  print(["", ...renderTable(clusterColumns, clusters), "", ...renderFleet(await client.get<Fleet>("fleet")), ""]);
  // Under `npm start` the command is not on the PATH.
  const fleetstat = process.env.npm_lifecycle_event === "start" ? "npx fleetstat" : "fleetstat";
  const { code } = await client.call<{ code: string }>("sign-in-codes", { method: "POST" });
  notice(
    "Open the dashboard. This link signs you in once:",
    "",
    `  ${client.hub.address}/#code=${code}`,
    "",
    "Try this in another terminal. Ctrl-C here stops it all.",
    "",
    `  export FLEETSTAT_HUB=${client.hub.address} FLEETSTAT_TOKEN="$(cat '${tokenFile}')"`,
    ...[
      `describe cluster ${worst?.name ?? "NAME"}`,
      "get nodes --problems",
      "get volumes --over 50",
      "get events",
      "fit --cpu 2 --memory 8Gi --replicas 10",
      "get namespaces --sort-by cpu",
    ].map((command) => `  ${fleetstat} ${command}`),
    "",
  );
}
