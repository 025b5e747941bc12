import { MINUTE, type TokenRequest } from "@fleetstat/core";
import { every, runTogether } from "@fleetstat/kube";
import type { Logger } from "pino";
import { ensureAdminToken } from "./admin-token.ts";
import { serveApi } from "./api/api.ts";
import { createServer } from "./api/server.ts";
import { markAlive, succeedEarlierHub } from "./fleet/presence.ts";
import { Roster } from "./fleet/roster.ts";
import { serveAgents } from "./ingest/gateway.ts";
import { Switchboard } from "./ingest/switchboard.ts";
import { type ListenAddress, listen } from "./listen.ts";
import { openSqlite } from "./store/sqlite.ts";
import { openStore } from "./store/store.ts";

const LIVENESS_TICK_MS = 250;

export interface HubOptions {
  listen: ListenAddress;
  dataDir: string;
  offlineAfterMs: number;
  version: string;
  log: Logger;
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
  const { dataDir, offlineAfterMs, version, log } = options;
  const store = await openStore(openSqlite(dataDir));
  const roster = new Roster(store.writer);
  const switchboard = new Switchboard({ holdings: store.holdings, roster, offlineAfterMs, log });
  const server = createServer(log);
  const noteAlive = (): Promise<void> =>
    markAlive(store).catch((err: unknown) => log.error({ err }, "cannot write to the database"));
  try {
    await store.writer.reload(await store.clusters.names());
    await succeedEarlierHub(store, roster);
    await ensureAdminToken(store.tokens, dataDir, log);
    await serveApi(server, { store, roster, ask: switchboard.ask, version, log });
    serveAgents(server, { store, switchboard, offlineAfterMs, log });
    const url = `http://${await listen(server, options.listen)}`;
    log.info({ url, version, clusters: roster.select().length }, "hub listening");

    const hub: ListeningHub = { url, createToken: async (request) => (await store.tokens.create(request)).token };
    await runTogether(signal, [
      (scope) => switchboard.run(scope),
      (scope) => every(LIVENESS_TICK_MS, scope, () => roster.advance(Date.now())),
      (scope) => every(MINUTE, scope, noteAlive),
      async (scope) => options.onListening?.(hub, scope),
    ]);
    await noteAlive();
  } finally {
    await switchboard.close();
    await server.close();
    await store.close();
  }
  log.info("hub stopped");
}
