import { MINUTE, messageOf, SECOND } from "@fleetstat/core/model";
import { CompiledQuery, Kysely, PostgresDialect, sql } from "kysely";
import pg from "pg";
import { NOTIFY, notifications } from "./channel.ts";
import type { Engine } from "./engine.ts";
import { noteFailedStatement } from "./failure.ts";
import { ANSWER_WITHIN_MS, ConnectionPool } from "./pool.ts";
import { checkOwnSessions } from "./pooler.ts";
import type { Tables } from "./tables.ts";

/** Keys of advisory locks, which every program on a database shares. */
export const LOCKS = { exclusive: 7_800_001, leader: 7_800_002 };

/** A parameter of the URL takes the place of each. */
const SESSION_SETTINGS = {
  // A replica that stalls in a transaction must not keep its locks.
  idle_in_transaction_session_timeout: 10 * SECOND,
  statement_timeout: MINUTE,
};

export interface PostgresEngine extends Engine {
  /** For a connection outside the pool. */
  config: pg.ClientConfig;
  pool: ConnectionPool;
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
    connectionTimeoutMillis: ANSWER_WITHIN_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND,
    // Every bigint here is a time or a count, and fits a number.
    types: {
      getTypeParser: (id, format) => (id === pg.types.builtins.INT8 ? Number : pg.types.getTypeParser(id, format)),
    },
  };
  try {
    await checkOwnSessions({ ...config, query_timeout: MINUTE });
  } catch (error) {
    throw new Error(`cannot connect to PostgreSQL at ${place}: ${messageOf(error)}`);
  }

  const settings = Object.entries(SESSION_SETTINGS).filter(([name]) => !parsed.searchParams.has(name));
  const pool = new ConnectionPool(config, Object.fromEntries(settings));
  const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }), log: noteFailedStatement });
  return {
    db,
    reader: db,
    config,
    pool,
    place,
    keyType: 'text collate "C"',
    bytesType: "bytea",
    lock: (query) => query.forUpdate(),
    snapshot: (read) => db.transaction().setIsolationLevel("repeatable read").execute(read),
    exclusively: (work, { isLong = false } = {}) =>
      db.transaction().execute(async (transaction) => {
        if (isLong) await sql`set local statement_timeout = 0`.execute(transaction);
        await sql`select pg_advisory_xact_lock(${LOCKS.exclusive})`.execute(transaction);
        return work(transaction);
      }),
    announce: async (transaction, names) => {
      await transaction.executeQuery(CompiledQuery.raw(NOTIFY, [notifications(sender, [{ kind: "changed", names }])]));
    },
    wayBackTo: () => "stop every replica, and restore a dump from before the upgrade into an empty database",
    close: () => pool.end(),
  };
}
