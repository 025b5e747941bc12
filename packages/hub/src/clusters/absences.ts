/** What becomes of clusters whose agents are away. */

import { inBatches } from "@fleetstat/core/model";
import { awaitedClusterNames } from "../db/cluster-rows.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import { extendOfflineGrace } from "../liveness/grace.ts";
import { type Absence, release, whileHeld } from "../liveness/leases.ts";
import type { ClusterWriter } from "./writer.ts";

/** Ends the leases of hubs that are gone. `absenceOf` gives nothing for a holder that is alive. */
export async function releaseOrphans(
  writer: ClusterWriter,
  clusters: readonly StoredCluster[],
  absenceOf: (holder: string) => Absence | undefined,
): Promise<void> {
  const releaseOne = async ({ name, holder, epoch }: StoredCluster): Promise<void> => {
    const absence = holder && absenceOf(holder);
    if (absence)
      await writer.updateAll(
        [name],
        whileHeld(holder, { name, epoch }, (cluster) => release(cluster, absence)),
      );
  };
  // A few at a time, so that agents which are coming back do not wait behind all of these.
  for (const some of inBatches(clusters, 100)) await Promise.all(some.map(releaseOne));
}

/** After an outage of every hub. */
export async function extendGraceOfAll(writer: ClusterWriter, db: Database): Promise<void> {
  await writer.updateAll(await awaitedClusterNames(db), extendOfflineGrace);
}
