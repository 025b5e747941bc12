/** Chooses the database, and with it how this hub deals with others. */

import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { alone, type Coordination, type LocalHub } from "./coordination.ts";
import { copyStore } from "./store/move.ts";
import { databaseFile, openSqlite } from "./store/sqlite.ts";
import { copyDatabaseFile } from "./store/sqlite-backup.ts";
import { openStore, type Store } from "./store/store.ts";

export interface StorageOptions {
  dataDir: string;
  /** Absent: SQLite, in the data directory. */
  databaseUrl?: string;
}

export interface Storage {
  store: Store;
  coordinate(hub: LocalHub): Promise<Coordination>;
}

export async function openStorage({ dataDir, databaseUrl }: StorageOptions): Promise<Storage> {
  const id = randomUUID();
  if (!databaseUrl) return { store: await openStore(openSqlite(dataDir), id), coordinate: alone };
  const engine = await (await import("./store/postgres.ts")).openPostgres(databaseUrl, id);
  const { Replica } = await import("./replicas/replica.ts");
  return { store: await openStore(engine, id), coordinate: (hub) => Replica.join(hub, engine.config) };
}

export function backUpDataDir(dataDir: string, target: string): void {
  copyDatabaseFile(databaseFile(dataDir), target);
}

/** The SQLite hub must be stopped, or it would acknowledge reports that the copy lacks. Its database is kept. */
export async function moveToPostgres({
  dataDir,
  databaseUrl,
}: Required<StorageOptions>): Promise<Record<string, number>> {
  if (!existsSync(databaseFile(dataDir))) throw new Error(`there is no database at ${databaseFile(dataDir)}`);
  const from = openSqlite(dataDir);
  try {
    const to = await (await import("./store/postgres.ts")).openPostgres(databaseUrl, randomUUID());
    return await copyStore(from, to).finally(() => to.close());
  } finally {
    await from.close();
  }
}
