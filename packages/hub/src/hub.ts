import { once } from "node:events";
import type { Server as HttpsServer } from "node:https";
import { showAddress, type TokenRequest } from "@fleetstat/core";
import { every, runTogether, type Task } from "@fleetstat/kube";
import { serveApi } from "./api/api.ts";
import { Guard } from "./api/guard.ts";
import { createServer, listen } from "./api/server.ts";
import type { Coordination } from "./coordination.ts";
import { ensureFirstTokens, type FirstTokens } from "./first-tokens.ts";
import { Roster } from "./fleet/roster.ts";
import { keepHouse } from "./housekeeping.ts";
import { serveAgents } from "./ingest/gateway.ts";
import type { AskAgent } from "./ingest/questions.ts";
import { Switchboard } from "./ingest/switchboard.ts";
import { WorkMetrics } from "./metrics/work.ts";
import { Publisher, type PublishOptions } from "./publish/publisher.ts";
import { prepareTls, type TlsOptions } from "./serving-tls.ts";
import { openStorage, type Storage, type StorageOptions } from "./storage.ts";

const LIVENESS_TICK_MS = 250;

export interface HubOptions extends StorageOptions, FirstTokens, TlsOptions {
  publish?: PublishOptions;
  offlineAfterMs: number;
  rotateAfterMs: number;
  version: string;
  dashboardDir: string;
  /** Runs beside the hub once it is listening. */
  onListening?(hub: ListeningHub, signal: AbortSignal): Promise<unknown>;
}

export interface ListeningHub {
  url: string;
  /** Resolves to the new token's secret. */
  createToken(request: TokenRequest): Promise<string>;
}

/** Serves agents and operators until the signal aborts, then stops cleanly. */
export async function runHub(options: HubOptions, signal: AbortSignal): Promise<void> {
  const storage = await openStorage(options);
  await serve(storage, options, signal).finally(() => storage.store.close());
  options.log.info("hub stopped");
}

async function serve({ store, coordinate }: Storage, options: HubOptions, signal: AbortSignal): Promise<void> {
  const { offlineAfterMs, dashboardDir, version, log } = options;
  await ensureFirstTokens(store.engine, options);
  const tls = await prepareTls(store.engine.db, options);
  const caPin = tls?.caPin;

  const metrics = new WorkMetrics();
  store.writer.onCommit = (seconds) => metrics.commitSeconds.observe(seconds);
  const roster = new Roster(store.writer);
  const ask: AskAgent = (...question) => coordination.ask(...question);
  const switchboard = new Switchboard({ ...options, store, roster, metrics, askAnywhere: ask });
  const publisher = options.publish && new Publisher({ ...options.publish, roster, metrics, log });
  const coordination: Coordination = await coordinate({
    store,
    roster,
    offlineAfterMs,
    log,
    ask: switchboard.ask,
    shed: () => switchboard.dropAll(),
    problems: () => [
      ...(store.writer.fault ? [`cannot store reports: ${store.writer.fault}`] : []),
      ...(publisher?.problems ?? []),
    ],
    duties: (scope) =>
      runTogether(scope, [(life) => keepHouse(store, roster, log, life), async (life) => publisher?.run(life)]),
  });

  const server = createServer(log, tls?.pair);
  const guard = new Guard(server.server, log);
  const isReady = (): boolean => coordination.ready && !signal.aborted;
  const problems = (): Promise<string[]> => coordination.problems();
  await serveApi(server, {
    store,
    roster,
    guard,
    metrics,
    dashboardDir,
    ask,
    version,
    join: { url: options.publicUrl, caPin },
    isReady,
    problems,
    log,
  });
  serveAgents(server, { ...options, store, switchboard, guard });

  // Everything else keeps running while the sockets drain.
  const drained = new AbortController();
  const drain: Task = async (scope) => {
    if (!signal.aborted) await once(signal, "abort", { signal: scope });
    await switchboard.close(coordination.drainGapMs);
    drained.abort();
  };
  try {
    const url = `${tls ? "https" : "http"}://${showAddress(await listen(server, options.listen))}`;
    log.info({ url, caPin, version, clusters: roster.select().length }, "hub listening");
    const hub: ListeningHub = { url, createToken: async (request) => (await store.tokens.create(request)).token };
    await runTogether(drained.signal, [
      drain,
      (scope) => coordination.run(scope),
      (scope) => switchboard.run(scope),
      (scope) => every(LIVENESS_TICK_MS, scope, () => roster.advance(Date.now())),
      async (scope) => tls?.follow(server.server as HttpsServer, scope),
      async (scope) =>
        options
          .onListening?.(hub, AbortSignal.any([scope, signal]))
          .catch((error: unknown) => signal.aborted || Promise.reject(error)),
    ]);
  } finally {
    await switchboard.close(0);
    await server.close();
  }
}
