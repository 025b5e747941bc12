/** What `fleetstat up` shows once its fleet has reported. */

import { setTimeout as sleep } from "node:timers/promises";
import { collectAll, type HubClient } from "@fleetstat/client";
import { showSome } from "@fleetstat/core/format";
import { CLUSTERS } from "@fleetstat/core/lists";
import { HEALTHS, NOT_YET_POLLED, SECOND } from "@fleetstat/core/model";
import { notice, print } from "../../output/print.ts";
import { renderTable } from "../../output/table.ts";
import { renderFleet } from "../../views/fleet.ts";

const PATIENCE_MS = 30 * SECOND;

export async function untilReported(
  client: HubClient,
  expected: ReadonlySet<string>,
  signal: AbortSignal,
): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(250, undefined, { signal })) {
    const reported = (await collectAll(client.list(CLUSTERS))).filter(
      ({ status, connected }) =>
        connected && status && status.conditions.KubeletStatsAvailable?.reason !== NOT_YET_POLLED,
    );
    const missing = [...expected].filter((name) => !reported.some((cluster) => cluster.name === name));
    // The hub adds its forecasts to the problems a moment after a report.
    if (missing.length === 0) return sleep(SECOND, undefined, { signal });
    if (performance.now() > deadline)
      return notice(`Still waiting for ${showSome(missing)}; they will show up when they answer.`);
  }
}

export async function showTour(client: HubClient, address: string, tokenFile: string): Promise<void> {
  const clusters = await collectAll(client.list(CLUSTERS));
  const [worst] = clusters.toSorted((a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health));
  print(["", ...renderTable(CLUSTERS.columns, clusters), "", ...renderFleet(await client.fleet()), ""]);
  // Under `npm start` the command is not on the PATH.
  const fleetstat = process.env.npm_lifecycle_event === "start" ? "npx fleetstat" : "fleetstat";
  const code = await client.createSignInCode();
  notice(
    "Open the dashboard. This link signs you in once:",
    "",
    `  ${address}/#code=${code}`,
    "",
    "Try this in another terminal. Ctrl-C here stops it all.",
    "",
    `  export FLEETSTAT_HUB=${address} FLEETSTAT_TOKEN="$(cat '${tokenFile}')"`,
    ...[
      "get problems",
      `describe cluster ${worst?.name ?? "NAME"}`,
      "get workloads",
      "get volumes --over 50",
      "get events",
      "fit --cpu 2 --memory 8Gi --replicas 10",
      "get resilience",
      "whatif peak",
      "size",
      "get upgrades",
      "get usage --by team",
      `silence cluster ${worst?.name ?? "NAME"} --for 1h --reason maintenance`,
    ].map((command) => `  ${fleetstat} ${command}`),
    "",
  );
}
