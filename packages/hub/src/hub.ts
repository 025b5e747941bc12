import type { Server as HttpsServer } from "node:https";
import { MINUTE, showAddress, type TokenRequest } from "@fleetstat/core";
import { every, runTogether } from "@fleetstat/kube";
import { serveApi } from "./api/api.ts";
import { Guard } from "./api/guard.ts";
import { createServer, listen } from "./api/server.ts";
import { ensureFirstTokens, type FirstTokens } from "./first-tokens.ts";
import { markAlive, succeedEarlierHub } from "./fleet/presence.ts";
import { Roster } from "./fleet/roster.ts";
import { serveAgents } from "./ingest/gateway.ts";
import { Switchboard } from "./ingest/switchboard.ts";
import { Publisher, type PublishOptions } from "./publish/publisher.ts";
import { prepareTls, type TlsOptions } from "./serving-tls.ts";
import { openSqlite } from "./store/sqlite.ts";
import { openStore, type Store } from "./store/store.ts";

const LIVENESS_TICK_MS = 250;

export interface HubOptions extends FirstTokens, TlsOptions {
  publish?: PublishOptions;
  offlineAfterMs: number;
  rotateAfterMs: number;
  version: string;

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
  const store = await openStore(openSqlite(options.dataDir));
  await serve(store, options, signal).finally(() => store.close());
  options.log.info("hub stopped");
}

async function serve(store: Store, options: HubOptions, signal: AbortSignal): Promise<void> {
  const { version, log } = options;
  const roster = new Roster(store.writer);
  await store.writer.reload(await store.clusters.names());
  await succeedEarlierHub(store, roster);
  await ensureFirstTokens(store.tokens, options);

  const tls = await prepareTls(store.engine.db, options);
  const caPin = tls?.caPin;
  const server = createServer(log, tls?.pair);
  const guard = new Guard(server.server, log);
  const switchboard = new Switchboard({ ...options, store, roster });
  const publisher = options.publish && new Publisher({ ...options.publish, roster, log });
  const problems = async (): Promise<string[]> => [
    ...(store.writer.fault ? [`cannot store reports: ${store.writer.fault}`] : []),
    ...(publisher?.problems ?? []),
  ];
  const noteAlive = (): Promise<void> =>
    markAlive(store).catch((err: unknown) => log.error({ err }, "cannot write to the database"));
  await serveApi(server, {
    store,
    roster,
    guard,
    ask: switchboard.ask,
    version,
    join: { url: options.publicUrl, caPin },
    problems,
    log,
  });
  serveAgents(server, { ...options, store, switchboard, guard });

  try {
    const url = `${tls ? "https" : "http"}://${showAddress(await listen(server, options.listen))}`;
    log.info({ url, caPin, version, clusters: roster.select().length }, "hub listening");
    const hub: ListeningHub = { url, createToken: async (request) => (await store.tokens.create(request)).token };
    await runTogether(signal, [
      (scope) => switchboard.run(scope),
      (scope) => every(LIVENESS_TICK_MS, scope, () => roster.advance(Date.now())),
      (scope) => every(MINUTE, scope, noteAlive),
      async (scope) => tls?.follow(server.server as HttpsServer, scope),
      async (scope) => publisher?.run(scope),
      async (scope) => options.onListening?.(hub, scope),
    ]);
    await noteAlive();
  } finally {
    await switchboard.close();
    await server.close();
  }
}
