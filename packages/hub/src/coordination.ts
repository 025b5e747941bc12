import { MINUTE } from "@fleetstat/core";
import { every, runTogether, type Task } from "@fleetstat/kube";
import type { Logger } from "pino";
import { excuseAwaited, markAlive, RETURN_GRACE_MS, releaseOrphans } from "./fleet/presence.ts";
import type { Roster } from "./fleet/roster.ts";
import type { AskAgent } from "./ingest/questions.ts";
import type { Store } from "./store/store.ts";

/** One hub process, as far as its dealings with any others go. */
export interface LocalHub {
  store: Store;
  roster: Roster;
  offlineAfterMs: number;
  log: Logger;
  /** Asks an agent whose socket is here. */
  ask: AskAgent;
  problems(): string[];
  /** Sends its agents away, to find a hub that is better off. */
  shed(): void;
  /** The work that exactly one hub does. */
  duties: Task;
}

export interface Coordination {
  ask: AskAgent;
  /** Of every hub. */
  problems(): Promise<string[]>;
  /** Whether this hub's view of the fleet is current. */
  readonly ready: boolean;
  /** How long a hub that is stopping takes over each of its sockets. */
  drainGapMs: number;
  run: Task;
}

/** A hub that has its database to itself. Whoever held a cluster before is gone, and the gap was no agent's fault. */
export async function alone({ store, roster, log, ask, problems, duties }: LocalHub): Promise<Coordination> {
  const { db } = store.engine;
  const earlier = await db.selectFrom("hubs").select("aliveAt").orderBy("aliveAt", "desc").executeTakeFirst();
  await excuseAwaited(store);
  await store.writer.reload(await store.clusters.names());
  await releaseOrphans(store, roster, () => ({
    seenAt: earlier?.aliveAt ?? 0,
    offlineAt: Date.now() + RETURN_GRACE_MS,
  }));
  await db.deleteFrom("hubs").execute();

  const noteAlive = (): Promise<void> =>
    markAlive(store, []).catch((err: unknown) => log.error({ err }, "cannot write to the database"));
  return {
    ask,
    problems: async () => problems(),
    ready: true,
    drainGapMs: 0,
    run: (signal) => runTogether(signal, [duties, (scope) => every(MINUTE, scope, noteAlive)]).finally(noteAlive),
  };
}
