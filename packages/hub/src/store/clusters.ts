import { applyPatch, type ClusterStatus, type Labels, MAX_LABELS, Refusal } from "@fleetstat/core";
import { assembleDocument } from "./document.ts";
import type { Engine } from "./engine.ts";
import { readEntries } from "./entries.ts";
import { decodeCluster, type StoredCluster } from "./tables.ts";
import type { ClusterWriter } from "./writer.ts";

export function noSuchCluster(name: string): Refusal {
  return new Refusal("NotFound", `there is no cluster named ${JSON.stringify(name)}; see \`fleetstat get clusters\``);
}

export function existing(cluster: StoredCluster | undefined, name: string): StoredCluster {
  if (!cluster) throw noSuchCluster(name);
  return cluster;
}

export function effectiveLabels({ agent, token, operator }: StoredCluster["labels"]): Labels {
  return { ...agent, ...token, ...operator };
}

export function checkLabelCount(labels: StoredCluster["labels"]): void {
  const count = Object.keys(effectiveLabels(labels)).length;
  if (count > MAX_LABELS)
    throw new Refusal("Invalid", `the cluster would have ${count} labels, over the limit of ${MAX_LABELS}`);
}

/** What operators read of clusters and do to them. */
export class Clusters {
  readonly #engine: Engine;
  readonly #writer: ClusterWriter;

  constructor(engine: Engine, writer: ClusterWriter) {
    this.#engine = engine;
    this.#writer = writer;
  }

  async names(): Promise<string[]> {
    return (await this.#engine.db.selectFrom("clusters").select("name").execute()).map(({ name }) => name);
  }

  async nameOfCredential(hashes: readonly string[]): Promise<string | undefined> {
    const query = this.#engine.db.selectFrom("clusters").select("name").where("credentialHash", "in", hashes);
    const [first, second] = await query.execute();
    // One agent has one cluster's credentials.
    return second ? undefined : first?.name;
  }

  /** A cluster and its whole document, as of one revision. */
  read(name: string): Promise<{ cluster: StoredCluster; status?: ClusterStatus }> {
    return this.#engine.snapshot(async (db) => {
      const row = await db.selectFrom("clusters").selectAll().where("name", "=", name).executeTakeFirst();
      if (!row) throw noSuchCluster(name);
      const cluster = decodeCluster(row);
      const bodies = (await readEntries(db, [{ name, wanted: "all" }])).get(name) ?? new Map();
      return { cluster, status: cluster.summary ? assembleDocument(cluster.summary, bodies) : undefined };
    });
  }

  /** Sets the operator's labels. Null removes one, and lets the join token's or the agent's value show again. */
  async label(name: string, changes: Record<string, string | null>): Promise<void> {
    await this.#writer.edit(name, {
      decide: (found) => {
        const cluster = existing(found, name);
        const labels = { ...cluster.labels, operator: applyPatch(cluster.labels.operator, changes) as Labels };
        checkLabelCount(labels);
        return { cluster: { ...cluster, labels } };
      },
    });
  }

  /** Ends its credential and keeps its data. Whichever hub has its socket sees the epoch move, and closes it. */
  async revoke(name: string): Promise<void> {
    await this.#writer.edit(name, {
      decide: (found) => {
        const cluster = existing(found, name);
        if (cluster.revokedAt) return { cluster };
        const now = Date.now();
        const seenAt = cluster.holder ? now : cluster.seenAt;
        return {
          cluster: { ...cluster, revokedAt: now, holder: null, epoch: cluster.epoch + 1, seenAt, offlineAt: now },
        };
      },
    });
  }

  delete(name: string): Promise<void> {
    return this.#writer.transact(name, async (db) => {
      const { numDeletedRows } = await db.deleteFrom("clusters").where("name", "=", name).executeTakeFirstOrThrow();
      if (numDeletedRows === 0n) throw noSuchCluster(name);
      await db.deleteFrom("events").where("cluster", "=", name).execute();
      for (const table of ["entries", "samples", "trends"] as const) {
        await db.deleteFrom(table).where("id", ">=", name).where("id", "<", `${name}!`).execute();
      }
    });
  }
}
