/** Opens the database, and with it chooses how this hub deals with others. */

import { randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import type { Logger } from "pino";
import { BrowserSessions } from "./auth/browser-sessions.ts";
import { People } from "./auth/people.ts";
import { Tokens } from "./auth/tokens.ts";
import { AgentWrites } from "./clusters/agent-writes.ts";
import { OperatorWrites } from "./clusters/operator-writes.ts";
import { ClusterWriter } from "./clusters/writer.ts";
import { copyDatabaseFile } from "./db/backup.ts";
import type { Engine } from "./db/engine.ts";
import { migrate } from "./db/migrations.ts";
import { copyStore } from "./db/move.ts";
import { databaseFile, openSqlite } from "./db/sqlite.ts";
import { ClusterCache } from "./fleet/cluster-cache.ts";
import { NamespaceIndex } from "./fleet/namespace-index.ts";
import { Sight } from "./fleet/sight.ts";
import { FleetView } from "./fleet/view.ts";
import { type Watched, watchedIn } from "./fleet/watched.ts";
import { Heartbeats } from "./liveness/heartbeats.ts";
import type { Coordination, LocalHub } from "./replicas/coordination.ts";
import { standalone } from "./replicas/standalone.ts";
import { type ReadUsage, readUsage } from "./usage/read.ts";

export interface BackendOptions {
  dataDir: string;
  /** Absent: SQLite, in the data directory. */
  databaseUrl?: string;
  log?: Logger;
}

/** Everything that a hub keeps, on whichever engine. */
export interface Backend {
  engine: Engine;
  writer: ClusterWriter;
  cache: ClusterCache;
  view: FleetView;
  readUsage: ReadUsage;
  watched: Watched;
  agentWrites: AgentWrites;
  operatorWrites: OperatorWrites;
  heartbeats: Heartbeats;
  tokens: Tokens;
  sessions: BrowserSessions;
  people: People;
  coordinate(hub: LocalHub): Promise<Coordination>;
  close(): Promise<void>;
}

export async function openBackend(options: BackendOptions, clock: () => number = Date.now): Promise<Backend> {
  const hubId = randomUUID();
  const { engine, coordinate } = await openEngine(options, hubId);
  try {
    await migrate(engine, options.log);
  } catch (error) {
    await engine.close();
    throw error;
  }
  const writer = new ClusterWriter(engine, clock);
  const cache = new ClusterCache(writer);
  const namespaces = new NamespaceIndex(cache, engine.reader);
  return {
    engine,
    writer,
    cache,
    watched: watchedIn(cache),
    view: new FleetView({ cache, engine, clock }, new Sight(cache, namespaces)),
    readUsage: (...question) => readUsage({ cache, engine, clock }, ...question),
    agentWrites: new AgentWrites(engine, writer, hubId),
    operatorWrites: new OperatorWrites(writer),
    heartbeats: new Heartbeats(engine.db, hubId),
    tokens: new Tokens(engine.db, engine.reader),
    sessions: new BrowserSessions(engine.db, engine.reader),
    people: new People(engine.db),
    coordinate,
    close: async () => {
      await writer.drain();
      await engine.close();
    },
  };
}

async function openEngine(
  { dataDir, databaseUrl }: BackendOptions,
  hubId: string,
): Promise<Pick<Backend, "engine" | "coordinate">> {
  if (!databaseUrl) {
    const engine = openSqlite(dataDir);
    rmSync(movedMark(dataDir), { force: true });
    return { engine, coordinate: standalone };
  }
  const engine = await (await import("./db/postgres.ts")).openPostgres(databaseUrl, hubId);
  const { Replica } = await import("./replicas/replica.ts");
  return { engine, coordinate: (hub) => Replica.join(hub, engine) };
}

/** An empty file that says that the SQLite database was moved to PostgreSQL, and that no hub has used it since. */
function movedMark(dataDir: string): string {
  return `${databaseFile(dataDir)}.moved`;
}

export function backUpDataDir(dataDir: string, target: string): void {
  if (existsSync(movedMark(dataDir)))
    throw new Error(`${databaseFile(dataDir)} was moved to PostgreSQL and is out of date; back that up with pg_dump`);
  copyDatabaseFile(databaseFile(dataDir), target);
}

/** The SQLite hub must be stopped, or it would acknowledge reports that the copy lacks. Its database is kept. */
export async function moveToPostgres({
  dataDir,
  databaseUrl,
}: {
  dataDir: string;
  databaseUrl: string;
}): Promise<Record<string, number>> {
  if (!existsSync(databaseFile(dataDir))) throw new Error(`there is no database at ${databaseFile(dataDir)}`);
  const from = openSqlite(dataDir);
  try {
    const to = await (await import("./db/postgres.ts")).openPostgres(databaseUrl, randomUUID());
    const copied = await copyStore(from, to).finally(() => to.close());
    writeFileSync(movedMark(dataDir), "");
    return copied;
  } finally {
    await from.close();
  }
}
