import { closeSync, mkdirSync, openSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "@fleetstat/core";
import Sqlite from "better-sqlite3";
import { Kysely, SqliteDialect } from "kysely";
import type { Engine } from "./engine.ts";
import type { Tables } from "./tables.ts";

export function openSqlite(dataDir: string): Engine {
  const file = join(dataDir, "fleetstat.db");
  let database: Sqlite.Database;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    closeSync(openSync(file, "a", 0o600));
    database = new Sqlite(file);
    database.pragma("journal_mode = WAL");
    // A report is acknowledged on commit, so a commit has to survive a power cut.
    database.pragma("synchronous = FULL");
  } catch (error) {
    throw new Error(`cannot open the database ${file}: ${messageOf(error)}`);
  }
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  return {
    db,
    place: file,
    keyType: "text",
    // There is one connection, so a transaction has the database to itself.
    lock: (query) => query,
    snapshot: (read) => db.transaction().execute(read),
    close: () => db.destroy(),
  };
}
