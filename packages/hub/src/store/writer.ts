import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "@fleetstat/core";
import type { Engine } from "./engine.ts";
import { type EntryChanges, readEntries, type Wanted, writeEntries } from "./entries.ts";
import { type Happened, recordEvents } from "./events.ts";
import type { ChangeFeed, ChangeListener } from "./feed.ts";
import {
  type ClusterRow,
  type Database,
  decodeCluster,
  encodeCluster,
  fromExcluded,
  inBatches,
  type StoredCluster,
} from "./tables.ts";
import { type Readiness, transitionsOf, withHealth } from "./transitions.ts";

const MAX_BATCH = 256;
const BATCH_GAP_MS = 25;

export interface Edit {
  /** The entries that `decide` needs to see. */
  wanted?: Wanted;
  /** Pure. Returning the cluster that it was given writes nothing, and throwing fails this edit alone. */
  decide(cluster: StoredCluster | undefined, bodies: ReadonlyMap<string, string>): Decision;
}

export interface Decision {
  cluster: StoredCluster;
  entries?: EntryChanges;
  readiness?: Readiness;
}

interface QueuedEdit extends Edit {
  name: string;
  resolve(cluster: StoredCluster): void;
  reject(error: unknown): void;
}

/**
 * The one way in which clusters change. Edits that arrive together share a transaction, and so one wait for the disk.
 * Work runs in turn, which keeps the feed in the order of the commits.
 */
export class ClusterWriter implements ChangeFeed {
  readonly #engine: Engine;
  readonly #listeners: ChangeListener[] = [];
  #queue: QueuedEdit[] = [];
  #batchedAt = Number.NEGATIVE_INFINITY;
  #turns: Promise<unknown> = Promise.resolve();
  /** Why the last batch could not be committed. Absent when it was. */
  fault?: string;
  onCommit?: (seconds: number) => void;

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  subscribe(listener: ChangeListener): void {
    this.#listeners.push(listener);
  }

  /** Resolves once the edit is durable. */
  edit(name: string, edit: Edit): Promise<StoredCluster> {
    return new Promise((resolve, reject) => {
      if (this.#queue.push({ ...edit, name, resolve, reject }) === 1) this.#scheduleBatch();
    });
  }

  /** For a change that involves other tables too: `work` has a transaction to itself. */
  transact(name: string, work: (db: Database) => Promise<void>): Promise<void> {
    return this.#inTurn(async () => {
      await this.#engine.exclusively(async (db) => {
        await work(db);
        await this.#engine.announce?.(db, [name]);
      });
      await this.#reread([name]);
    });
  }

  /** Reads clusters from the database and puts them on the feed. */
  reload(names: readonly string[]): Promise<void> {
    return this.#inTurn(() => this.#reread(names));
  }

  /** Resolves when all that was asked for so far has ended. */
  async drain(): Promise<void> {
    do await this.#turns;
    while (this.#queue.length > 0);
    await this.#turns;
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#turns.then(work);
    this.#turns = result.catch(() => {});
    return result;
  }

  #scheduleBatch(): void {
    this.#turns = this.#turns.then(async () => {
      // Under load, a short wait lets many more edits share the commit. A lone one does not wait.
      const waitMs = this.#batchedAt + BATCH_GAP_MS - performance.now();
      await (waitMs > 0 && this.#queue.length < MAX_BATCH ? sleep(waitMs) : nextTurn());
      const batch = this.#takeBatch();
      const started = performance.now();
      this.#batchedAt = started;
      try {
        const outcomes = await this.#engine.db.transaction().execute((db) => this.#apply(db, batch));
        this.fault = undefined;
        this.onCommit?.((performance.now() - started) / 1000);
        for (const settle of outcomes) settle();
      } catch (error) {
        this.fault = messageOf(error);
        for (const edit of batch) edit.reject(error);
      }
    });
  }

  /** At most one edit of each cluster, so that each sees what the one before it did. */
  #takeBatch(): QueuedEdit[] {
    const batch = new Map<string, QueuedEdit>();
    this.#queue = this.#queue.filter((edit) => {
      if (batch.size === MAX_BATCH || batch.has(edit.name)) return true;
      batch.set(edit.name, edit);
      return false;
    });
    if (this.#queue.length > 0) this.#scheduleBatch();
    return [...batch.values()];
  }

  /** Returns what to tell each caller once the transaction has committed. */
  async #apply(db: Database, batch: QueuedEdit[]): Promise<(() => void)[]> {
    const query = selectClusters(
      db,
      batch.map(({ name }) => name),
    );
    const before = byName(await this.#engine.lock(query).execute());
    const bodies = await readEntries(db, batch);
    const changes: Decision[] = [];
    const happened: Happened[] = [];
    const outcomes = batch.map((edit) => {
      try {
        const found = before.get(edit.name);
        const decision = edit.decide(found, bodies.get(edit.name) ?? new Map());
        if (decision.cluster === found) return () => edit.resolve(found);
        const cluster = withHealth(decision.cluster);
        changes.push({ ...decision, cluster });
        for (const transition of found ? transitionsOf(found, cluster, decision.readiness) : [])
          happened.push({ cluster: edit.name, ...transition });
        return () => {
          this.#tell(edit.name, cluster);
          edit.resolve(cluster);
        };
      } catch (error) {
        return () => edit.reject(error);
      }
    });
    await saveClusters(
      db,
      changes.map(({ cluster }) => cluster),
      before,
    );
    await writeEntries(
      db,
      changes.flatMap(({ entries }) => entries ?? []),
    );
    await recordEvents(db, happened);
    if (changes.length > 0)
      await this.#engine.announce?.(
        db,
        changes.map(({ cluster }) => cluster.name),
      );
    return outcomes;
  }

  async #reread(names: readonly string[]): Promise<void> {
    for (const some of inBatches(names)) {
      const found = byName(await selectClusters(this.#engine.db, some).execute());
      for (const name of some) this.#tell(name, found.get(name));
    }
  }

  #tell(name: string, cluster: StoredCluster | undefined): void {
    for (const listener of this.#listeners) listener(name, cluster);
  }
}

/** In a fixed order, so that two transactions that lock them cannot deadlock. */
function selectClusters(db: Database, names: string[]) {
  return db.selectFrom("clusters").selectAll().where("name", "in", names).orderBy("name");
}

function byName(rows: ClusterRow[]): Map<string, StoredCluster> {
  return new Map(rows.map((row) => [row.name, decodeCluster(row)]));
}

/** Sets only the columns that some cluster has changed, which spares the indexes of the rest. */
export async function saveClusters(
  db: Database,
  clusters: StoredCluster[],
  before?: ReadonlyMap<string, StoredCluster>,
): Promise<void> {
  if (!clusters[0]) return;
  const columns = (Object.keys(clusters[0]) as (keyof StoredCluster)[]).filter(
    (column) =>
      column === "seenAt" || clusters.some((cluster) => cluster[column] !== before?.get(cluster.name)?.[column]),
  );
  await db
    .insertInto("clusters")
    .values(clusters.map(encodeCluster))
    .onConflict((conflict) => conflict.column("name").doUpdateSet(fromExcluded(columns)))
    .execute();
}
