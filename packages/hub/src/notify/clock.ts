/** Keeps what is waiting on time when the hub's clock is set, whether the hub runs through that or restarts. */

import { MINUTE, mapValues, SECOND } from "@fleetstat/core/model";
import type { Silence } from "@fleetstat/core/protocol";
import type { Logger } from "pino";
import type { Engine } from "../db/engine.ts";
import type { Database, StoredCluster, Update } from "../db/tables.ts";
import { everySilence } from "../liveness/silences.ts";
import { stepAlerts } from "./alert-rows.ts";
import { shift } from "./alerts.ts";
import { rewriteOutbox } from "./outbox.ts";
import type { AlertSnapshot } from "./snapshot.ts";

/** Less than this is drift, or the difference between two replicas. */
const LEAST_JUMP_MS = 5 * SECOND;
const SAVE_EVERY_MS = MINUTE;

export interface Clock {
  /** The time of day, which can be set. */
  now(): number;
  /** Since some fixed moment. Setting the time of day does not move it. */
  elapsedMs(): number;
}

export const SYSTEM_CLOCK: Clock = { now: () => Date.now(), elapsedMs: () => performance.now() };

export interface ClockWatchOptions {
  engine: Engine;
  clock: Clock;
  clusters(): StoredCluster[];
  writer: { updateAll(names: readonly string[], update: Update): Promise<void> };
  log: Pick<Logger, "warn">;
}

/** At one moment, the clock went `from` one reading `to` another. */
interface Jump {
  from: number;
  to: number;
  /** As they were then. */
  clusters: StoredCluster[];
}

/**
 * Reads the clock for the leader. When it has jumped, every stored time that something waits for is first moved by as
 * much. Across a restart only a jump back can be told, since one forward looks the same as an outage.
 */
export class ClockWatch {
  readonly #options: ClockWatchOptions;
  /** The time of day less the elapsed time, which stays the same until the clock is set. */
  #offsetMs?: number;
  #savedAtMs = Number.NEGATIVE_INFINITY;
  /** Those that the database does not reflect yet. */
  readonly #jumps: Jump[] = [];

  constructor(options: ClockWatchOptions) {
    this.#options = options;
  }

  async now(): Promise<number> {
    const { engine, clock, clusters } = this.#options;
    const saved = this.#offsetMs === undefined ? await readSavedClock(engine.db) : 0;
    const [now, elapsedMs] = [clock.now(), clock.elapsedMs()];
    const expected = this.#offsetMs === undefined ? Math.max(saved, now) : Math.round(elapsedMs + this.#offsetMs);
    this.#offsetMs = now - elapsedMs;
    if (Math.abs(now - expected) >= LEAST_JUMP_MS) this.#jumps.push({ from: expected, to: now, clusters: clusters() });
    for (const jump of [...this.#jumps]) {
      await this.#carryOver(jump);
      this.#jumps.shift();
    }
    return now;
  }

  /** Leaves a recent reading, for the next leader to compare its clock with. */
  async save(): Promise<void> {
    const { engine, clock } = this.#options;
    if (clock.elapsedMs() - this.#savedAtMs < SAVE_EVERY_MS) return;
    await saveClock(engine.db, await this.now());
    this.#savedAtMs = clock.elapsedMs();
  }

  async #carryOver(jump: Jump): Promise<void> {
    const { engine, log } = this.#options;
    const byMs = jump.to - jump.from;
    await this.#moveSilences(jump);
    await engine.exclusively(async (db) => {
      await rewriteOutbox(db, (snapshot) => afterJump(snapshot, jump));
      for (const { id } of await db.selectFrom("receivers").select("id").execute())
        await stepAlerts(db, id, jump.to, (state) => shift(state, byMs));
      await db
        .updateTable("notifications")
        .set((row) => ({ at: row("at", "+", byMs) }))
        .execute();
      await saveClock(db, jump.to);
    });
    log.warn({ byMs }, "the clock has jumped");
  }

  /** Doing it twice is harmless. It also has each cluster judged anew whose flapping problem waits for a time. */
  async #moveSilences(jump: Jump): Promise<void> {
    const affected = jump.clusters.filter(
      (cluster) => everySilence(cluster).some((each) => spans(each, jump)) || cluster.ledger?.dueAt !== undefined,
    );
    const earlier = new Map(affected.map((cluster) => [cluster.name, cluster]));
    const later = (time: string): string => new Date(Date.parse(time) + jump.to - jump.from).toISOString();
    const moved = (silence: Silence, then: Silence | null | undefined): Silence =>
      spans(then, jump) && silence.since === then.since
        ? { ...silence, since: later(silence.since), until: later(silence.until) }
        : silence;
    await this.#options.writer.updateAll([...earlier.keys()], (cluster) => {
      const { silence, namespaceSilences } = cluster;
      const then = earlier.get(cluster.name);
      return {
        ...cluster,
        silence: silence && moved(silence, then?.silence),
        namespaceSilences:
          namespaceSilences &&
          mapValues(namespaceSilences, (each, name) => moved(each, then?.namespaceSilences?.[name])),
      };
    });
  }
}

/** Whether a silence was made before the jump, and is still on by either reading. */
function spans(silence: Silence | null | undefined, { from, to }: Jump): silence is Silence {
  if (!silence || Math.abs(Date.parse(silence.since) - to) < LEAST_JUMP_MS / 2) return false;
  return Date.parse(silence.until) > Math.min(from, to);
}

function afterJump(snapshot: AlertSnapshot, { from, to }: Jump): AlertSnapshot {
  const { at, heldUntil, silentUntil, namespaces } = snapshot;
  // One from after the jump may have taken a silence for ended, so nothing is announced on its word.
  if (Math.abs(at - to) < Math.abs(at - from)) return { ...snapshot, heldUntil: 0 };
  const byMs = to - from;
  const moved = (time: number): number => time && time + byMs;
  return {
    ...snapshot,
    at: moved(at),
    heldUntil: moved(heldUntil),
    silentUntil: moved(silentUntil),
    namespaces: namespaces && mapValues(namespaces, (each) => ({ ...each, silentUntil: moved(each.silentUntil) })),
  };
}

async function readSavedClock(db: Database): Promise<number> {
  return (await db.selectFrom("counters").select("value").where("name", "=", "clock").executeTakeFirst())?.value ?? 0;
}

async function saveClock(db: Database, value: number): Promise<void> {
  await db
    .insertInto("counters")
    .values({ name: "clock", value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
}
