/** Opens copies of what released builds wrote. test/fixtures/README.md says what that is. */

import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Sandbox, startReceiver } from "@fleetstat/demo/local";
import Sqlite from "better-sqlite3";
import { ROOT } from "./fleetstat.ts";
import type { Postgres } from "./postgres.ts";
import { startChat, WebhookReceiver } from "./receivers.ts";

/** A release goes by the version of its database's schema. */
export type Release = "schema-4" | "schema-6";

export function releasePath(release: Release, path: string): string {
  return join(ROOT, "test/fixtures", release, path);
}

export function readRelease(release: Release, path: string): string {
  return readFileSync(releasePath(release, path), "utf8");
}

export interface RestoredDatabase {
  dataDir: string;
  /** The flags that make a hub use it. */
  args: string[];
  /** Its `contents.json`, with the times moved as the database's were. */
  contents: { agents: object[] } & Record<string, unknown>;
}

/**
 * Copies a released database, the PostgreSQL one when given a server. Its times are moved so that it was written just
 * now, because a hub prunes old events and samples, and tokens and sessions expire.
 */
export function restoreRelease(sandbox: Sandbox, release: Release, postgres?: Postgres): Promise<RestoredDatabase> {
  return restore(sandbox, release, postgres, (text) => text);
}

/** The same with no time moved, for a reader that is told what time it is. */
export function restoreUnmoved(sandbox: Sandbox, release: Release, postgres?: Postgres): Promise<RestoredDatabase> {
  return restore(sandbox, release, postgres, (text) => text, false);
}

export interface ConfiguredDatabase extends RestoredDatabase {
  tickets: WebhookReceiver;
  chat: { messages: string[] };
  /** The alerts that Alertmanager was sent. */
  pager: object[];
}

/** The schema-6 database with its hub's configuration file, whose receivers and provider become servers of this sandbox. */
export async function restoreConfiguredRelease(sandbox: Sandbox, postgres?: Postgres): Promise<ConfiguredDatabase> {
  const { issuer } = JSON.parse(readRelease("schema-6", `${folderOf(postgres)}/contents.json`));
  const provider = await startReceiver(sandbox, () => 404);
  const moveProvider = (text: string): string => text.replaceAll(issuer, provider);
  const database = await restore(sandbox, "schema-6", postgres, moveProvider);

  const pager: object[] = [];
  const [tickets, chat] = [await WebhookReceiver.start(sandbox), await startChat(sandbox)];
  const files = {
    "config.yaml": moveProvider(readRelease("schema-6", `${folderOf(postgres)}/config.yaml`)),
    "alertmanager-urls": await startReceiver(sandbox, ({ body }) => {
      pager.push(...JSON.parse(body));
      return 200;
    }),
    "slack-url": chat.url,
    "webhook-url": tickets.url,
    "webhook-secret": tickets.secret,
  };
  const folder = sandbox.folder("config");
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return { ...database, args: [...database.args, `--config=${join(folder, "config.yaml")}`], tickets, chat, pager };
}

type Rewrite = (text: string) => string;

const folderOf = (postgres?: Postgres): string => (postgres ? "postgres" : "sqlite");

async function restore(
  sandbox: Sandbox,
  release: Release,
  postgres: Postgres | undefined,
  edit: Rewrite,
  isMoved = true,
): Promise<RestoredDatabase> {
  const text = readRelease(release, `${folderOf(postgres)}/contents.json`);
  const { writtenAtMs, adminToken } = JSON.parse(text);
  const ageMs = isMoved ? Date.now() - writtenAtMs : 0;
  const rewrite: Rewrite = (stored) => edit(moveTimes(stored, ageMs));
  const contents = JSON.parse(rewrite(text));
  const dataDir = sandbox.folder("hub");
  writeFileSync(join(dataDir, "admin-token"), adminToken);
  if (postgres) {
    const url = await postgres.database();
    await postgres.query(rewrite(readRelease(release, "postgres/dump.sql")), url);
    return { dataDir, args: [`--database-url=${url}`], contents };
  }
  const file = join(dataDir, "fleetstat.db");
  copyFileSync(releasePath(release, "sqlite/fleetstat.db"), file);
  rewriteEveryValue(file, rewrite);
  return { dataDir, args: [], contents };
}

/** A column's type turns the text of a number back into that number. */
function rewriteEveryValue(file: string, rewrite: Rewrite): void {
  const database = new Sqlite(file).function("rewrite", (value) => (value === null ? null : rewrite(String(value))));
  for (const table of database.prepare("select name from sqlite_schema where type = 'table'").pluck().all()) {
    const columns = database.prepare("select name from pragma_table_info(?)").pluck().all(table);
    database.exec(`update ${table} set ${columns.map((column) => `"${column}" = rewrite("${column}")`).join()}`);
  }
  database.close();
}

/** Milliseconds since 1970, from 2023 to 2030. No figure in the fixtures is in that range. */
const EPOCH_TIME = /\b1[78]\d{11}\b/g;
const ISO_TIME = /\d{4}-\d\d-\d\dT[\d:.]+Z/g;
/** In schema 4 an event's id begins with its time, in 9 digits of base 36. */
const EVENT_ID_TIME = /\b0[0-9a-z]{8}(?=[0-9a-z]{17}\b)/g;

function moveTimes(text: string, byMs: number): string {
  return text
    .replace(EPOCH_TIME, (time) => String(Number(time) + byMs))
    .replace(ISO_TIME, (time) => new Date(Date.parse(time) + byMs).toISOString())
    .replace(EVENT_ID_TIME, (time) => (Number.parseInt(time, 36) + byMs).toString(36).padStart(time.length, "0"));
}
