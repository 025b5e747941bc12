import { once } from "node:events";
import type { Server as HttpsServer } from "node:https";
import { hostname } from "node:os";
import type { TokenRequest } from "@fleetstat/core/protocol";
import { every, isLoopback, runTogether, showAddress, type Task } from "@fleetstat/runtime";
import { ConnectionManager } from "./agents/connection-manager.ts";
import { FanOut } from "./agents/fan-out.ts";
import type { AskAgent } from "./agents/questions.ts";
import { ensureFirstTokens, type FirstTokens } from "./auth/first-tokens.ts";
import { grantProblems } from "./auth/grants.ts";
import { Principals } from "./auth/principals.ts";
import { deleteToken } from "./auth/tokens.ts";
import { type Backend, type BackendOptions, openBackend } from "./backend.ts";
import { LiveConfig } from "./config/live.ts";
import { Backups } from "./db/backup.ts";
import { settingOnce } from "./db/settings.ts";
import { keepHouse } from "./housekeeping.ts";
import { serveAgents } from "./http/agent-routes.ts";
import { serveApi } from "./http/api.ts";
import { Guard } from "./http/guard.ts";
import { createServer, listen } from "./http/server.ts";
import { prepareTls, type TlsOptions } from "./http/tls.ts";
import { WorkMetrics } from "./metrics/work.ts";
import { SYSTEM_CLOCK } from "./notify/clock.ts";
import { Dispatcher } from "./notify/dispatcher.ts";
import { Publisher, type PublishOptions } from "./publish/publisher.ts";
import type { Coordination } from "./replicas/coordination.ts";

const LIVENESS_TICK_MS = 250;

export interface HubOptions extends Omit<BackendOptions, "log">, FirstTokens, TlsOptions {
  publish?: PublishOptions;
  configFile?: string;
  offlineAfterMs: number;
  rotateAfterMs: number;
  version: string;
  dashboardDir: string;
  agentImage?: string;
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
  const config = await LiveConfig.open(options.configFile);
  if (config.current.signIn && !options.publicUrl && !isLoopback(options.listen.host))
    throw new Error("signIn needs --public-url, for the provider to send people back to");
  const backend = await openBackend(options);
  await serve(backend, config, options, signal).finally(backend.close);
  options.log.info("hub stopped");
}

async function serve(backend: Backend, config: LiveConfig, options: HubOptions, signal: AbortSignal): Promise<void> {
  const { offlineAfterMs, dashboardDir, version, log } = options;
  const { engine, writer, cache, view, agentWrites: writes, heartbeats, tokens, sessions, people } = backend;
  await ensureFirstTokens(engine, options);
  const tls = await prepareTls((make) => settingOnce(engine.db, "ca", make), options);

  let listeningAt = "";
  const pageUrl = (): string => options.publicUrl ?? listeningAt;
  const ownProblems = (): string[] => [
    ...storingProblems(backend),
    ...config.problems,
    ...grantProblems(config.current.signIn?.grants),
    ...dispatcher.problems,
    ...(publisher?.problems ?? []),
  ];
  const metrics = new WorkMetrics(
    () => ownProblems().length,
    () => dispatcher.backlogs(),
  );
  writer.onCommit = (seconds) => metrics.commitSeconds.observe(seconds);
  const ask: AskAgent = (...question) => coordination.ask(...question);
  const connections = new ConnectionManager({ ...options, writes, cache, metrics, askAnywhere: ask });
  const publisher = options.publish && new Publisher({ ...options.publish, view, metrics, log });
  const dispatcher = new Dispatcher({
    engine,
    writer,
    clock: SYSTEM_CLOCK,
    clusters: () => cache.stored(),
    config,
    troubled: () => cache.select().flatMap(({ name, problems }) => (problems.items.length > 0 ? name : [])),
    pageUrl,
    count: (receiver, result, count) => metrics.notifications.inc({ receiver, result }, count),
    log,
  });
  const coordination: Coordination = await backend.coordinate({
    db: engine.db,
    writer,
    heartbeats,
    cache,
    offlineAfterMs,
    log,
    ask: connections.ask,
    shed: () => connections.dropAll(),
    problems: ownProblems,
    duties: (scope) =>
      runTogether(scope, [
        (life) => keepHouse(backend, config, log, life),
        (life) => dispatcher.run(life),
        async (life) => publisher?.run(life),
      ]),
  });

  const server = createServer(log, tls?.pair);
  const guard = new Guard(server.server, log);
  const isReady = (): boolean => coordination.ready && !signal.aborted;
  const problems = (): Promise<string[]> => coordination.problems();
  await serveApi(server, {
    principals: new Principals(tokens, sessions, config),
    tokens,
    deleteToken: (id) => deleteToken(engine, id),
    sessions,
    people,
    config,
    dispatcher,
    viewOf: (scopes) => view.within(scopes, config.current.prices),
    readUsage: backend.readUsage,
    operatorWrites: backend.operatorWrites,
    backups: new Backups(engine),
    guard,
    metrics,
    dashboardDir,
    pageUrl,
    agents: new FanOut(ask),
    version,
    join: { url: options.publicUrl, agentImage: options.agentImage, chartVersion: version, ...tls?.own },
    isReady,
    problems,
    log,
  });
  serveAgents(server, { ...options, writes, connections, guard });

  const keepCacheCurrent = (): void => {
    cache.advance(Date.now());
    cache.countChanges();
  };
  // Everything else keeps running while the sockets drain.
  const drained = new AbortController();
  const drain: Task = async (scope) => {
    if (!signal.aborted) await once(signal, "abort", { signal: scope });
    await connections.close(coordination.drainGapMs);
    drained.abort();
  };
  try {
    const url = `${tls ? "https" : "http"}://${showAddress(await listen(server, options.listen))}`;
    listeningAt = url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${hostname()}:`);
    log.info({ url, caPin: tls?.own?.caPin, version, clusters: cache.select().length }, "hub listening");
    const hub: ListeningHub = { url, createToken: async (request) => (await tokens.create(request)).token };
    await runTogether(drained.signal, [
      drain,
      (scope) => coordination.run(scope),
      (scope) => connections.run(scope),
      (scope) => config.follow(log, scope),
      (scope) => every(LIVENESS_TICK_MS, scope, keepCacheCurrent),
      async (scope) => tls?.follow(server.server as HttpsServer, scope),
      async (scope) =>
        options
          .onListening?.(hub, AbortSignal.any([scope, signal]))
          .catch((error: unknown) => signal.aborted || Promise.reject(error)),
    ]);
  } finally {
    await connections.close(0);
    await server.close();
  }
}

/** Once, however many clusters it touches. A small write can succeed on a disk that has no room for a report. */
function storingProblems({ writer, watched }: Backend): string[] {
  const [waiting] = watched.unstored;
  const cause = writer.fault ?? waiting?.stored.reportError?.message;
  return cause ? [`cannot store reports: ${cause}`] : [];
}
