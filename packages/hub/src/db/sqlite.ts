import { closeSync, existsSync, mkdirSync, openSync, readSync, realpathSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf, Interner, messageOf } from "@fleetstat/core/model";
import { giveWay } from "@fleetstat/runtime";
import Sqlite from "better-sqlite3";
import { Kysely, type KyselyPlugin, SqliteDialect } from "kysely";
import { copyDatabase } from "./backup.ts";
import type { Engine } from "./engine.ts";
import { noteFailedStatement } from "./failure.ts";
import { checkSchemaVersion, isOutdated } from "./migrations.ts";
import type { Database, Tables } from "./tables.ts";
import { copyBeforeUpgrade, wayBackTo } from "./upgrade-copies.ts";

/** The byte of a database's header that is 1 with a rollback journal and 2 with a write-ahead log. */
const JOURNAL_MODE_OFFSET = 18;

/** Even to be read, a database with a write-ahead log needs a small file beside it, which a full disk refuses. */
const NO_ROOM_FOR_INDEX = /^SQLITE_(?:IOERR_SHM\w+|FULL)$/;

const MOST_STATEMENTS = 200;
const MAX_KEPT_STATEMENT_LENGTH = 2500;

export function databaseFile(dataDir: string): string {
  return join(dataDir, "fleetstat.db");
}

export function openSqlite(dataDir: string): Engine {
  const file = databaseFile(dataDir);
  let lock: Sqlite.Database | undefined;
  let database: Sqlite.Database;
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    // It holds the CA's key, so it is private from the start.
    if (!existsSync(file)) closeSync(openSync(file, "a", 0o600));
    lock = takeLock(file);
    setAsideForeignLog(file);
    database = connect(file);
  } catch (error) {
    lock?.close();
    const damaged = /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? "");
    throw new Error(`cannot open the database ${file}: ${damaged ? damage(messageOf(error)) : messageOf(error)}`);
  }
  const db = queriesOn(database);
  const isShared = database.pragma("locking_mode", { simple: true }) === "normal";
  const reader = isShared ? queriesOn(new Sqlite(file, { readonly: true })) : db;
  return {
    db,
    reader,
    place: file,
    keyType: "text",
    bytesType: "blob",
    // One connection writes, so its transaction has the database to itself.
    lock: (query) => query,
    snapshot: (read) => reader.transaction().execute(read),
    exclusively: (work) => db.transaction().execute(work),
    backUp: (target) => copyDatabase(database, target),
    wayBackTo: (version) => wayBackTo(file, version),
    close: async () => {
      // The last to close folds the write-ahead log into the database, which the reader may not.
      if (isShared) await reader.destroy();
      await db.destroy();
      lock.close();
    },
  };
}

/** SQLite answers at once, so a loop of queries would never let the event loop turn. Each gives way when it is done. */
const GIVING_WAY: KyselyPlugin = {
  transformQuery: ({ node }) => node,
  transformResult: ({ result }) => giveWay().then(() => result),
};

function queriesOn(database: Sqlite.Database): Database {
  const dialect = new SqliteDialect({ database: keepingStatements(database) });
  return new Kysely<Tables>({ dialect, plugins: [GIVING_WAY], log: noteFailedStatement });
}

/** Kysely prepares a statement each time that it runs one. Long ones are of many rows, and seldom come twice. */
function keepingStatements(database: Sqlite.Database): Sqlite.Database {
  const prepare = database.prepare.bind(database);
  const statements = new Interner<Sqlite.Statement>(MOST_STATEMENTS);
  const prepareOnce = (text: string): Sqlite.Statement =>
    text.length > MAX_KEPT_STATEMENT_LENGTH ? prepare(text) : statements.get(text, prepare);
  return Object.assign(database, { prepare: prepareOnce });
}

function connect(file: string): Sqlite.Database {
  let database: Sqlite.Database;
  try {
    const reader = new Sqlite(file, { readonly: true });
    try {
      inspect(reader);
    } finally {
      reader.close();
    }
    database = new Sqlite(file);
  } catch (error) {
    if (!NO_ROOM_FOR_INDEX.test(codeOf(error) ?? "")) throw error;
    // The log's index is then kept in memory, which shuts other processes out until the next start.
    database = new Sqlite(file);
    database.pragma("locking_mode = EXCLUSIVE");
    inspect(database);
  }
  try {
    const version = schemaVersion(database);
    if (isOutdated(version)) copyBeforeUpgrade(database, version);
  } catch (error) {
    database.close();
    throw error;
  }
  database.pragma("journal_mode = WAL");
  // A report is acknowledged on commit, so a commit has to survive a power cut.
  database.pragma("synchronous = FULL");
  // Patches rewrite the same pages, so a log of 16 MiB is copied into the database more cheaply than four of 4 MiB.
  database.pragma("wal_autocheckpoint = 4000");
  return database;
}

/** An exclusive lock on an empty database beside the real one. The kernel frees it when its holder dies. */
function takeLock(file: string): Sqlite.Database {
  const lock = new Sqlite(`${realpathSync(file)}.lock`, { timeout: 1000 });
  try {
    lock.pragma("journal_mode = MEMORY");
    return lock.exec("begin exclusive");
  } catch (error) {
    lock.close();
    throw codeOf(error) === "SQLITE_BUSY" ? new Error("another hub is using it") : error;
  }
}

/** A backup has no write-ahead log. One beside it was left by the database that it replaced, and would ruin it. */
function setAsideForeignLog(file: string): void {
  const mode = Buffer.alloc(1);
  const descriptor = openSync(file, "r");
  readSync(descriptor, mode, 0, 1, JOURNAL_MODE_OFFSET);
  closeSync(descriptor);
  if (mode[0] !== 1 || !existsSync(`${file}-wal`)) return;
  renameSync(`${file}-wal`, `${file}-wal.before-restore`);
  rmSync(`${file}-shm`, { force: true });
}

const damage = (cause: string): string => `it is damaged (${cause}) and was left as it is; restore a backup`;

/** Looks without writing, so that a database which is refused stays untouched. */
function inspect(database: Sqlite.Database): void {
  const finding = String(database.pragma("quick_check(1)", { simple: true }));
  if (finding !== "ok") throw new Error(damage(finding.replaceAll("\n", " ")));
  checkSchemaVersion(schemaVersion(database), (version) => wayBackTo(database.name, version));
}

function schemaVersion(database: Sqlite.Database): number {
  const tables = database.prepare("select name from sqlite_schema where type = 'table'").pluck().all();
  if (tables.length === 0) return 0;
  if (!tables.includes("migrations")) throw new Error("it is some other program's");
  return Number(database.prepare("select max(version) from migrations").pluck().get());
}
