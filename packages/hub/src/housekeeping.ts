import { HOUR, SECOND } from "@fleetstat/core";
import { every, runTogether, type Task } from "@fleetstat/kube";
import type { Logger } from "pino";
import type { Roster } from "./fleet/roster.ts";
import { Recorder } from "./history/recorder.ts";
import { existing } from "./store/clusters.ts";
import { pruneEvents } from "./store/events.ts";
import type { Store } from "./store/store.ts";

/** What time alone calls for. One hub does it, and whatever fails is done at the next turn. */
export function keepHouse(store: Store, roster: Roster, log: Logger, signal: AbortSignal): Promise<void> {
  const { db } = store.engine;
  const recorder = new Recorder(db);
  const chore =
    (periodMs: number, work: () => Promise<unknown>): Task =>
    (scope) =>
      every(periodMs, scope, () => work().catch((err: unknown) => log.warn({ err }, "housekeeping failed")));
  return runTogether(signal, [
    chore(SECOND, () => recordOffline(store, roster)),
    chore(5 * SECOND, () => recorder.record(roster.select(), Date.now(), signal)),
    chore(HOUR, () => Promise.all([recorder.prune(Date.now()), pruneEvents(db, Date.now())])),
  ]);
}

function recordOffline({ writer }: Store, roster: Roster): Promise<unknown> {
  const silent = roster.select().filter(({ health, stored }) => health === "Offline" && stored.health !== "Offline");
  return Promise.all(
    silent.map(({ name }) =>
      writer.edit(name, {
        decide: (found) => {
          const cluster = existing(found, name);
          const due = !cluster.holder && cluster.offlineAt <= Date.now() && cluster.health !== "Offline";
          return { cluster: due ? { ...cluster, health: "Offline" } : cluster };
        },
      }),
    ),
  );
}
