import { sql } from "kysely";
import type { Engine } from "./engine.ts";
import type { Database } from "./tables.ts";

/**
 * The statements that take the schema from each version to the next: version N is what the first N have made.
 * A released migration never changes. `key` is the engine's type for text that sorts by byte.
 */
const migrations = (key: string): string[][] => [
  [
    `create table clusters (
      name ${key} primary key,
      "clusterId" text not null unique,
      "credentialHash" text not null unique,
      "enrolledAt" bigint not null,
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
      "usesLeft" integer
    )`,
    `create table hubs (id text primary key, "aliveAt" bigint not null)`,
  ],
];

/** Brings the schema up to date, in one transaction. */
export async function migrate({ db, keyType, place }: Engine): Promise<void> {
  await db.transaction().execute(async (transaction) => {
    const all = migrations(keyType);
    const version = await schemaVersion(transaction);
    if (version > all.length) {
      throw new Error(
        `the database ${place} has schema version ${version}, and this fleetstat knows only ${all.length}; run a newer one`,
      );
    }
    for (const [index, statements] of all.entries()) {
      if (index < version) continue;
      for (const statement of statements) await sql.raw(statement).execute(transaction);
      await sql`insert into migrations (version) values (${index + 1})`.execute(transaction);
    }
  });
}

async function schemaVersion(db: Database): Promise<number> {
  await sql`create table if not exists migrations (version integer primary key)`.execute(db);
  const { rows } = await sql<{ version: number | null }>`select max(version) as version from migrations`.execute(db);
  return rows[0]?.version ?? 0;
}
