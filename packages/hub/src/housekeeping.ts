import { HOUR, MINUTE, messageOf, SECOND } from "@fleetstat/core/model";
import type { VolumeStatus } from "@fleetstat/core/protocol";
import { every, runTogether, type Task } from "@fleetstat/runtime";
import type { Logger } from "pino";
import { pruneTokens } from "./auth/tokens.ts";
import type { Backend } from "./backend.ts";
import { readVolumes } from "./clusters/reading.ts";
import { advancePruningTime } from "./db/counters.ts";
import type { StoredCluster } from "./db/tables.ts";
import { pruneEvents } from "./events/log.ts";
import { Forecaster } from "./fleet/forecaster.ts";
import type { Member } from "./fleet/member.ts";
import { pruneHistory, Recorder, type Subject } from "./history/recorder.ts";
import { forgetAt } from "./liveness/freshness.ts";
import { RETURN_GRACE_MS } from "./liveness/grace.ts";

/** What time alone calls for. One hub does it, and whatever fails is done at the next turn. */
export async function keepHouse(backend: Backend, log: Logger, signal: AbortSignal): Promise<void> {
  const { engine, writer, roster, view } = backend;
  const startedAt = Date.now();
  const recorder = new Recorder(engine.db);
  const forecaster = new Forecaster(engine.db, writer, roster);
  const chore = (periodMs: number, work: (now: number) => unknown): Task => {
    let lastFault: string | undefined;
    const attempt = async (): Promise<void> => {
      try {
        await work(Date.now());
        lastFault = undefined;
      } catch (err) {
        if (messageOf(err) !== lastFault) log.warn({ err }, "housekeeping failed");
        lastFault = messageOf(err);
      }
    };
    return (scope) => every(periodMs, scope, attempt);
  };
  const unsubscribe = roster.onChange((name) => forecaster.mark([name]));
  await runTogether(signal, [
    chore(SECOND, (now) => recordVerdicts(backend, now)),
    chore(SECOND, (now) => forgetDeparted(backend, startedAt, now)),
    chore(5 * SECOND, (now) => recorder.record(currentSubjects(backend), now, signal)),
    chore(SECOND / 5, (now) => forecaster.update(now)),
    chore(15 * MINUTE, () => forecaster.mark(view.names())),
    chore(HOUR, (now) => prune(backend, now)),
  ]).finally(unsubscribe);
}

/** Writes down what has changed with time rather than with an edit. */
export function recordVerdicts({ writer, roster }: Backend, now: number): Promise<void> {
  const isDue = ({ health, stored }: Member): boolean =>
    health !== stored.health || !stored.ledger || (stored.ledger.dueAt ?? Number.POSITIVE_INFINITY) <= now;
  const names = roster
    .select()
    .filter(isDue)
    .map(({ name }) => name);
  return writer.updateAll(names, (cluster) => cluster);
}

/** Deletes the clusters whose `--forget-after` is over. After an outage of the hub, their agents get time to return. */
export async function forgetDeparted({ writer, roster }: Backend, startedAt: number, now: number): Promise<void> {
  const isDue = (cluster: StoredCluster, at: number): boolean =>
    forgetAt(cluster) <= at && at - startedAt >= Math.min(cluster.forgetAfterMs ?? 0, RETURN_GRACE_MS);
  for (const cluster of roster.stored()) if (isDue(cluster, now)) await writer.deleteIf(cluster.name, isDue);
}

export async function prune({ engine: { db } }: Backend, now: number): Promise<void> {
  const upTo = await advancePruningTime(db, now);
  await pruneHistory(db, upTo);
  await pruneEvents(db, upTo);
  await pruneTokens(db, upTo);
}

export function currentSubjects({ engine, roster }: Backend): Subject[] {
  return roster.select().flatMap(({ name, stale, summary, stored }) => {
    if (stale || !summary) return [];
    const volumes = async (): Promise<Record<string, VolumeStatus>> =>
      summary.storage?.claims ? readVolumes(engine.db, name) : {};
    return {
      name,
      identity: `${stored.clusterId} ${stored.enrolledAt}`,
      resources: summary.resources,
      readVolumes: volumes,
    };
  });
}
