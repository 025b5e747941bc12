import { sql } from "kysely";
import type { Logger } from "pino";
import type { Engine } from "./engine.ts";
import type { Database } from "./tables.ts";

/**
 * The statements that take the schema from each version to the next: version N is what the first N have made.
 * A released migration never changes. `key` is the engine's type for text that sorts by byte, and `bytes` for binary.
 */
const migrations = (key: string, bytes: string): string[][] => [
  [
    `create table clusters (
      name ${key} primary key,
      "clusterId" text not null unique,
      "credentialHash" text not null unique,
      "credentialAt" bigint not null,
      "enrolledAt" bigint not null,
      "revokedAt" bigint,
      conflict text,
      labels text not null,
      revision bigint not null,
      digest text,
      summary text,
      "entryBytes" bigint not null,
      "reportedAt" bigint,
      holder text,
      instance text,
      epoch bigint not null,
      "seenAt" bigint not null,
      "offlineAt" bigint not null
    )`,
    `create table entries (id ${key} primary key, kind text not null, rank integer not null, body text not null)`,
    "create index entries_worst_first on entries (kind, rank, id)",
    `create table tokens (
      id ${key} primary key,
      hash text not null unique,
      role text not null,
      description text,
      "createdAt" bigint not null,
      "expiresAt" bigint,
      "usesLeft" integer,
      "clusterName" text,
      labels text not null,
      replaces integer not null
    )`,
    `create table hubs (id text primary key, "aliveAt" bigint not null)`,
    "create table settings (name text primary key, value text not null)",
  ],
  [`alter table hubs add column problems text not null default '[]'`],
  [
    "alter table clusters add column health text",
    `create table events (
      id ${key} primary key,
      at bigint not null,
      cluster text not null,
      type text not null,
      severity text not null,
      message text not null,
      nodes text
    )`,
    "create index events_by_cluster on events (cluster, id)",
    `create table samples (
      id ${key} not null,
      at bigint not null,
      tier integer not null,
      "expiresAt" bigint not null,
      figures text not null,
      primary key (id, at)
    )`,
    `create index samples_by_expiry on samples ("expiresAt")`,
    `create table trends (id ${key} primary key, trends text not null, "expiresAt" bigint not null)`,
  ],
  [
    `create table sessions (hash text primary key, kind text not null, "tokenHash" text not null, "expiresAt" bigint not null)`,
  ],
  [
    `alter table clusters add column "confirmedAt" bigint`,
    `alter table clusters add column "confirmBy" bigint`,
    `alter table clusters add column "reportError" text`,
    "alter table clusters add column derived text",
    "alter table clusters add column forecasts text",
    "alter table clusters add column ledger text",
    "alter table events add column facts text",
    "create index events_by_time on events (at)",
    "create table counters (name text primary key, value bigint not null)",
    `insert into counters select 'prunedUpTo', max("seenAt") from clusters having max("seenAt") is not null`,
  ],
  [
    "alter table clusters add column silence text",
    `alter table clusters add column "forgetAfterMs" bigint`,
    `alter table tokens add column "forgetAfterMs" bigint`,
    "alter table tokens add column selector text",
    `alter table tokens add column "createdBy" text`,
    `alter table tokens add column "lastUsedAt" bigint`,
    `alter table tokens add column "personId" text`,
    "alter table tokens add column person text",
    "create table deletions (cluster text primary key, at bigint not null)",
    "create table outbox (number bigint primary key, standing text not null)",
    `create table alerts (
      receiver ${key} not null,
      cluster ${key} not null,
      "dueAt" bigint,
      alerts text not null,
      primary key (receiver, cluster)
    )`,
    `create index alerts_by_due_time on alerts ("dueAt")`,
    `create table notifications (
      receiver ${key} not null,
      number bigint not null,
      id text not null,
      "openingId" text not null,
      type text not null,
      at bigint not null,
      body text not null,
      primary key (receiver, number)
    )`,
  ],
  [
    `create table receivers (
      id ${key} primary key,
      name text not null,
      kind text,
      route text,
      fingerprints text not null,
      "isRemoved" integer not null
    )`,
    `insert into receivers (id, name, fingerprints, "isRemoved")
      select receiver, receiver, '[]', 0
      from (select receiver from alerts union select receiver from notifications) as known`,
    "alter table alerts add column ended text",
    `alter table alerts add column "changedAt" bigint`,
    `alter table notifications add column "isFirst" integer not null default 0`,
    `update notifications set "isFirst" = 1 where id = "openingId"`,
    `alter table notifications add column "refusedWith" integer`,
    `create index notifications_by_problem on notifications (receiver, "openingId", number)`,
    `create index notifications_waiting on notifications (receiver, number) where "refusedWith" is null`,
    `create index notifications_set_aside on notifications (receiver, number) where "refusedWith" is not null`,
    `insert into counters select 'clock', max("aliveAt") from hubs having max("aliveAt") is not null`,
  ],
  [
    `alter table tokens add column "namespaceSelector" text`,
    `alter table tokens add column "lastRefusal" text`,
    `alter table clusters add column "namespaceSilences" text`,
    `create table usage_clusters (
      number bigint primary key,
      name text not null,
      "clusterId" text not null,
      labels text not null,
      "firstSlot" bigint not null,
      "lastSlot" bigint not null,
      unique (name, "clusterId")
    )`,
    `create table usage_keys (
      cluster bigint not null,
      month integer not null,
      keys text not null,
      primary key (cluster, month)
    )`,
    `create table usage_days (
      cluster bigint not null,
      day integer not null,
      figures ${bytes} not null,
      primary key (cluster, day)
    )`,
  ],
];

export const SCHEMA_VERSION = migrations("", "").length;

const GOING_BACK = 'see "Going back" in docs/operations.md';

/** Brings the schema up to date, in one transaction. Of hubs that start together, one does the work. */
export async function migrate(engine: Engine, log?: Pick<Logger, "warn">): Promise<void> {
  const { exclusively, keyType, bytesType, wayBackTo } = engine;
  const upgrade = async (transaction: Database): Promise<void> => {
    const version = await schemaVersion(transaction);
    checkSchemaVersion(version, wayBackTo);
    if (isOutdated(version)) {
      const toGoBack = `${wayBackTo(version)}; ${GOING_BACK}`;
      log?.warn({ from: version, to: SCHEMA_VERSION, toGoBack }, "upgrading the database; older hubs will refuse it");
    }
    for (const [index, statements] of migrations(keyType, bytesType).entries()) {
      if (index < version) continue;
      for (const statement of statements) await sql.raw(statement).execute(transaction);
      await sql`insert into migrations (version) values (${index + 1})`.execute(transaction);
    }
  };
  await exclusively(upgrade, { isLong: true });
}

/** Version 0 is an empty database, which no hub has used. */
export function isOutdated(version: number): boolean {
  return version > 0 && version < SCHEMA_VERSION;
}

export function checkSchemaVersion(version: number, wayBackTo: Engine["wayBackTo"]): void {
  if (version > SCHEMA_VERSION)
    throw new Error(
      `a newer fleetstat wrote the database (schema version ${version}; this one knows ${SCHEMA_VERSION}), so it was left as it is. Run that version again, or go back to this one: ${wayBackTo(SCHEMA_VERSION)}; ${GOING_BACK}`,
    );
}

async function schemaVersion(db: Database): Promise<number> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(db);
  const { rows } = await sql<{ version: number | null }>`select max(version) as version from migrations`.execute(db);
  return rows[0]?.version ?? 0;
}
