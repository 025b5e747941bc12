/** Reads the ledger for one question, a cluster at a time. */

import type { QueryOf, USAGE } from "@fleetstat/core/lists";
import type { Usage } from "@fleetstat/core/protocol";
import { noSuchCluster } from "../clusters/reading.ts";
import type { FleetSources, FleetView } from "../fleet/view.ts";
import { overlap } from "./calendar.ts";
import { usageClusters } from "./clusters.ts";
import { readDays } from "./ledger.ts";
import { rangeOf } from "./range.ts";

import { ClusterPart, Report } from "./report.ts";

/** Beside the clusters of a view, it has those that have been deleted and that its reader would have seen. */
export type ReadUsage = (fleet: FleetView, query: QueryOf<typeof USAGE>, signal: AbortSignal) => Promise<Usage>;

export async function readUsage(
  { engine: { reader: db }, cache, clock }: FleetSources,
  ...[{ sight, costs }, query, signal]: Parameters<ReadUsage>
): Promise<Usage> {
  const now = clock();
  const range = rangeOf(query.since, query.until, now);
  const report = new Report(query, range, costs?.prices);
  let isFound = false;
  for (const cluster of await usageClusters(db, cache.stored(), sight.scopes, query, now)) {
    signal.throwIfAborted();
    const part = new ClusterPart(cluster, range);
    if (
      cluster.number !== undefined &&
      overlap(cluster.life, { from: range.slots.previous.from, until: range.slots.current.until }) > 0
    )
      for await (const day of readDays(db, cluster.number, range.first - range.days, range.last))
        report.addDay(part, day);
    // A team learns nothing of a cluster in which it has never run.
    if (cluster.reach !== "all" && part.sums.size === 0 && !(cluster.isEnrolled && sight.find(cluster.name))) continue;
    report.addCluster(part);
    isFound = true;
  }
  if (query.cluster && !isFound) throw noSuchCluster(query.cluster);
  return report.read(sight.scopes?.every(({ namespaces }) => namespaces) ?? false);
}
