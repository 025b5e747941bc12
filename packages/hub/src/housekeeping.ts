import { HOUR, inBatches, MINUTE, messageOf, SECOND } from "@fleetstat/core/model";
import { every, runTogether, type Task } from "@fleetstat/runtime";
import type { Logger } from "pino";
import { pruneTokens } from "./auth/tokens.ts";
import type { Backend } from "./backend.ts";
import { readVolumes } from "./clusters/reading.ts";
import type { LiveConfig } from "./config/live.ts";
import { advancePruningTime } from "./db/counters.ts";
import type { StoredCluster } from "./db/tables.ts";
import { pruneEvents } from "./events/log.ts";
import { Forecaster } from "./fleet/forecaster.ts";
import type { Member } from "./fleet/member.ts";
import { finishDeletions, pruneHistory } from "./history/deletion.ts";
import { Recorder, type Subject } from "./history/recorder.ts";
import { forgetAt } from "./liveness/freshness.ts";
import { RETURN_GRACE_MS } from "./liveness/grace.ts";
import { pruneUsage } from "./usage/ledger.ts";
import { UsageRecorder } from "./usage/recorder.ts";

/** What time alone calls for. One hub does it, and whatever fails is done at the next turn. */
export async function keepHouse(
  backend: Backend,
  config: Pick<LiveConfig, "current">,
  log: Logger,
  signal: AbortSignal,
): Promise<void> {
  const { engine, writer, cache, view } = backend;
  const startedAt = Date.now();
  const recorder = new Recorder(engine.db);
  const usageRecorder = new UsageRecorder(engine);
  const forecaster = new Forecaster(engine.db, writer, cache, () => config.current.supportEnds);
  const chore = (periodMs: number, work: (now: number) => unknown): Task => {
    let lastFault: string | undefined;
    const attempt = async (): Promise<void> => {
      try {
        await work(Date.now());
        lastFault = undefined;
      } catch (err) {
        if (!signal.aborted && messageOf(err) !== lastFault) log.warn({ err }, "housekeeping failed");
        lastFault = messageOf(err);
      }
    };
    return (scope) => every(periodMs, scope, attempt);
  };
  // A period of history is a slot of usage. Within one, only a cluster that has changed can be due a sample.
  const changed = new Set<string>();
  const sample = async (now: number): Promise<void> => {
    const names = recorder.isNewPeriod(now) ? view.names() : [...changed];
    changed.clear();
    try {
      for (const some of inBatches(names)) {
        await recorder.record(currentSubjects(backend, some), now, signal);
        await usageRecorder.record(view.members({ clusters: some }), now, signal);
      }
    } catch (error) {
      for (const name of names) changed.add(name);
      throw error;
    }
  };
  const unsubscribe = cache.onChange((name) => {
    changed.add(name);
    forecaster.mark([name]);
  });
  await runTogether(signal, [
    chore(SECOND, (now) => recordAssessments(backend, now)),
    chore(SECOND, (now) => forgetDeparted(backend, startedAt, now)),
    chore(5 * SECOND, sample),
    chore(5 * SECOND, () => finishDeletions(engine.db, signal)),
    chore(SECOND / 2, (now) => forecaster.update(now)),
    chore(15 * MINUTE, () => forecaster.mark(view.names())),
    chore(HOUR, (now) => prune(backend, now)),
  ]).finally(unsubscribe);
}

/** Writes down what has changed with time rather than with an edit. */
export function recordAssessments({ writer, watched }: Backend, now: number): Promise<void> {
  const isDue = ({ health, stored }: Member): boolean =>
    health !== stored.health || !stored.ledger || (stored.ledger.dueAt ?? Number.POSITIVE_INFINITY) <= now;
  const names = [...watched.unsettled].filter(isDue).map(({ name }) => name);
  return writer.updateAll(names, (cluster) => cluster);
}

/** Deletes the clusters whose `--forget-after` is over. After an outage of the hub, their agents get time to return. */
export async function forgetDeparted({ writer, watched }: Backend, startedAt: number, now: number): Promise<void> {
  const isDue = (cluster: StoredCluster, at: number): boolean =>
    forgetAt(cluster) <= at && at - startedAt >= Math.min(cluster.forgetAfterMs ?? 0, RETURN_GRACE_MS);
  for (const { name, stored } of [...watched.departing]) if (isDue(stored, now)) await writer.deleteIf(name, isDue);
}

export async function prune({ engine: { db } }: Backend, now: number): Promise<void> {
  const upTo = await advancePruningTime(db, now);
  await pruneHistory(db, upTo);
  await pruneEvents(db, upTo);
  await pruneTokens(db, upTo);
  await pruneUsage(db, upTo);
}

export function currentSubjects({ engine, view }: Backend, names: string[]): Subject[] {
  return view.members({ clusters: names }).flatMap(({ name, stale, summary, stored }) => {
    if (stale || !summary) return [];
    return {
      name,
      identity: `${stored.clusterId} ${stored.enrolledAt}`,
      resources: summary.resources,
      gpus: summary.gpus,
      readVolumes: () => (summary.storage?.claims ? readVolumes(engine.db, name) : []),
    };
  });
}
