import { type ListenAddress, MINUTE, showAddress, type TokenRequest } from "@fleetstat/core";
import { every, runTogether } from "@fleetstat/kube";
import { serveApi } from "./api/api.ts";
import { createServer, listen } from "./api/server.ts";
import { ensureFirstTokens, type FirstTokens } from "./first-tokens.ts";
import { markAlive, succeedEarlierHub } from "./fleet/presence.ts";
import { Roster } from "./fleet/roster.ts";
import { serveAgents } from "./ingest/gateway.ts";
import { Switchboard } from "./ingest/switchboard.ts";
import { Publisher, type PublishOptions } from "./publish/publisher.ts";

import { openSqlite } from "./store/sqlite.ts";
import { openStore } from "./store/store.ts";

const LIVENESS_TICK_MS = 250;

export interface HubOptions extends FirstTokens {
  listen: ListenAddress;
  /** The address that agents should dial, for the join command. */
  publicUrl?: string;
  publish?: PublishOptions;
  offlineAfterMs: number;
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
  const { dataDir, offlineAfterMs, version, log } = options;
  const store = await openStore(openSqlite(dataDir));
  const roster = new Roster(store.writer);
  const switchboard = new Switchboard({ holdings: store.holdings, roster, offlineAfterMs, log });
  const server = createServer(log);
  const publisher = options.publish && new Publisher({ ...options.publish, roster, log });
  const problems = async (): Promise<string[]> => publisher?.problems ?? [];
  const noteAlive = (): Promise<void> =>
    markAlive(store).catch((err: unknown) => log.error({ err }, "cannot write to the database"));
  try {
    await store.writer.reload(await store.clusters.names());
    await succeedEarlierHub(store, roster);
    await ensureFirstTokens(store.tokens, options);
    await serveApi(server, {
      store,
      roster,
      ask: switchboard.ask,
      version,
      join: { url: options.publicUrl },
      problems,
      log,
    });
    serveAgents(server, { store, switchboard, offlineAfterMs, log });
    const url = `http://${showAddress(await listen(server, options.listen))}`;
    log.info({ url, version, clusters: roster.select().length }, "hub listening");

    const hub: ListeningHub = { url, createToken: async (request) => (await store.tokens.create(request)).token };
    await runTogether(signal, [
      (scope) => switchboard.run(scope),
      (scope) => every(LIVENESS_TICK_MS, scope, () => roster.advance(Date.now())),
      (scope) => every(MINUTE, scope, noteAlive),
      async (scope) => publisher?.run(scope),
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
