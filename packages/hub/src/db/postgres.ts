import { messageOf, SECOND } from "@fleetstat/core/model";
import { CompiledQuery, Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import { NOTIFY, notifications } from "./channel.ts";
import type { Engine } from "./engine.ts";
import { blameDatabase, noteFailedStatement } from "./failure.ts";
import { checkOwnSessions } from "./pooler.ts";
import type { Tables } from "./tables.ts";

/** Keys of advisory locks, which every program on a database shares. */
export const LOCKS = { exclusive: 7_800_001, leader: 7_800_002 };

/** With its link a replica has 10 connections, so that two fit the 20 that PgBouncer allows by default. */
const POOL_SIZE = 9;
/** A replica that stalls in a transaction must not keep its locks. */
const STALLED_TRANSACTION_MS = 10 * SECOND;

export interface PostgresEngine extends Engine {
  /** For a connection outside the pool. */
  config: pg.ClientConfig;
}

/** `sender` names this process in what it announces to other replicas. */
export async function openPostgres(url: string, sender: string): Promise<PostgresEngine> {
  // The URL holds a password, so no error may quote it.
  const parsed = /^postgres(ql)?:\/\//.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || parsed.hash || parsed.pathname.includes("@")) {
    throw new Error(
      "--database-url must look like postgres://USER:PASSWORD@HOST:5432/DATABASE, with any special character of the password percent-encoded",
    );
  }
  const place = `${parsed.host}${parsed.pathname}`;
  const config: pg.ClientConfig = {
    connectionString: url,
    application_name: "fleetstat",
    connectionTimeoutMillis: 5 * SECOND,
    keepAlive: true,
    // Every bigint here is a time or a count, and fits a number.
    types: {
      getTypeParser: (id, format) => (id === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(id, format)),
    },
  };
  const prepare = async (client: pg.ClientBase): Promise<void> => {
    // A lost connection fails its query, which is where it is dealt with.
    client.on("error", () => {});
    if (parsed.searchParams.has("idle_in_transaction_session_timeout")) return;
    // As a statement, because PgBouncer refuses it as a startup parameter.
    await client.query(`set idle_in_transaction_session_timeout = ${STALLED_TRANSACTION_MS}`);
  };
  const queryConfig = { ...config, query_timeout: 60 * SECOND };
  const pool = new pg.Pool({ ...queryConfig, max: POOL_SIZE, onConnect: prepare });
  pool.on("error", () => {});
  try {
    await checkOwnSessions(queryConfig);
  } catch (error) {
    await pool.end();
    throw new Error(`cannot connect to PostgreSQL at ${place}: ${messageOf(error)}`);
  }

  const connect = (): Promise<pg.PoolClient> =>
    pool.connect().catch((error: unknown) => Promise.reject(blameDatabase(error)));
  const dialect = new PostgresDialect({ pool: { connect, end: () => pool.end() } });
  const db = new Kysely<Tables>({ dialect, log: noteFailedStatement });
  return {
    db,
    config,
    place,
    keyType: 'text collate "C"',
    lock: (query) => query.forUpdate(),
    snapshot: (read) => db.transaction().setIsolationLevel("repeatable read").execute(read),
    exclusively: (work) =>
      db.transaction().execute(async (transaction) => {
        await sql`select pg_advisory_xact_lock(${LOCKS.exclusive})`.execute(transaction);
        return work(transaction);
      }),
    announce: async (transaction, names) => {
      await transaction.executeQuery(CompiledQuery.raw(NOTIFY, [notifications(sender, [{ kind: "changed", names }])]));
    },
    close: () => pool.end(),
  };
}
