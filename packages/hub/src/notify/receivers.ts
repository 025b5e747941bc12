/** Keeps the stored receivers in step with the configuration file, through renames and removals. */

import { randomUUID, scrypt } from "node:crypto";
import { isDeepStrictEqual, promisify } from "node:util";
import type { Receiver } from "../config/schema.ts";
import type { Engine } from "../db/engine.ts";
import { settingOnce } from "../db/settings.ts";
import { type Database, fromExcluded, type ReceiverRow } from "../db/tables.ts";
import { announced, stepAlerts } from "./alert-rows.ts";
import { alertsUrl } from "./alertmanager.ts";
import { repeat, withdraw } from "./alerts.ts";
import { type Backlog, dropUnheard, readBacklog } from "./queue.ts";
import { findSuccessions, type Identity, sharesDestination } from "./succession.ts";

export type Destination = Receiver["destination"];

interface Described extends Identity {
  receiver: Receiver;
}

interface Stored extends Identity {
  id: string;
}

export interface Receivers {
  configured: (Receiver & { id: string })[];
  /** Those that have left the file, and have the resolutions of their alerts in their queues. */
  leaving: { id: string; name: string; destination: Destination; isRemoved: true }[];
  /** Those that left it with alerts open, and whose URLs this hub does not know. */
  stranded: { name: string; openAlerts: number }[];
}

const slowHash = promisify<string, string, number, Buffer>(scrypt);

export class ReceiverRegistry {
  readonly #engine: Engine;
  /** Every destination that this process has been given, the latest first. The database holds none. */
  #known: Described[] = [];

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Doing it twice is harmless. */
  async reconcile(receivers: readonly Receiver[], now: number): Promise<Receivers> {
    const described: Described[] = [];
    for (const receiver of receivers) described.push(await describe(this.#engine.db, receiver));
    const former = this.#known.filter((old) => !described.some((each) => sharesDestination(each, old)));
    this.#known = [...described, ...former];
    // Alertmanager has one alert for all that send it the same labels, so the receiver that stays keeps it firing.
    const usable = [...described.filter(({ kind }) => kind !== "alertmanager"), ...former];
    const destinationOf = (old: Stored): Destination | undefined =>
      usable.find((each) => sharesDestination(each, old))?.receiver.destination;

    return this.#engine.exclusively(async (db) => {
      const stored = await readStored(db);
      const successions = findSuccessions(described, stored, (old) => destinationOf(old) !== undefined);
      const result: Receivers = { configured: [], leaving: [], stranded: [] };
      const taken = new Set(stored.map(({ id }) => id));
      for (const each of described) {
        const succession = successions.get(each);
        const id = succession?.from.id ?? freeId(each.name, taken);
        taken.add(id);
        await save(db, { ...each, id }, 0);
        if (succession?.isGuess) await stepAlerts(db, id, now, (state) => repeat(state, now));
        result.configured.push({ ...each.receiver, id });
      }
      for (const old of stored.filter(({ id }) => !result.configured.some((each) => each.id === id))) {
        const { id, name, kind } = old;
        await save(db, old, 1);
        const destination = destinationOf(old);
        if (destination) {
          await stepAlerts(db, id, now, (state) => withdraw(state, now));
          await dropUnheard(db, id, now + 1);
          result.leaving.push({ id, name, destination, isRemoved: true });
        } else if (kind !== "alertmanager") {
          // Alertmanager is left out because it resolves by itself what is not sent again.
          const openAlerts = await countOpenAlerts(db, id);
          if (openAlerts > 0) result.stranded.push({ name, openAlerts });
        }
      }
      return result;
    });
  }

  /** Forgets all that was kept for the receivers that have left the file, except what keeps ids from repeating. */
  forgetRemoved(now: number): Promise<void> {
    return this.#engine.exclusively(async (db) => {
      for (const { id } of await db.deleteFrom("receivers").where("isRemoved", "=", 1).returning("id").execute()) {
        await stepAlerts(db, id, now, ({ ended }) => ({ alerts: [], ended, notifications: [] }));
        await db.deleteFrom("notifications").where("receiver", "=", id).execute();
      }
    });
  }

  /** By the name of each receiver in the leader's file. */
  async backlogs(now: number): Promise<Map<string, Backlog>> {
    const { db } = this.#engine;
    const backlogs = new Map<string, Backlog>();
    for (const { id, name } of await db.selectFrom("receivers").selectAll().where("isRemoved", "=", 0).execute())
      backlogs.set(name, await readBacklog(db, id, now));
    return backlogs;
  }
}

/** A URL can be a secret, and one that is easy to guess. So it is stored as a password would be, and without its own. */
async function describe(db: Database, receiver: Receiver): Promise<Described> {
  const { name, selector, namespaceSelector, severity, destination } = receiver;
  const salt = await settingOnce(db, "receiverSalt", async () => randomUUID());
  const fingerprints: string[] = [];
  for (const url of destination.kind === "alertmanager" ? destination.urls.map(alertsUrl) : [destination.url]) {
    const { origin, pathname, search } = new URL(url);
    fingerprints.push((await slowHash(origin + pathname + search, salt, 16)).toString("base64url"));
  }
  const namespaces = namespaceSelector ? `in ${JSON.stringify(namespaceSelector)} ` : "";
  const route = `${namespaces}${JSON.stringify(selector)} ${severity}`;
  return { name, kind: destination.kind, route, fingerprints, receiver };
}

/** Those that were in the file last go first, since they are the likelier to be meant. */
async function readStored(db: Database): Promise<Stored[]> {
  const rows = await db.selectFrom("receivers").selectAll().orderBy("isRemoved").orderBy("id").execute();
  return rows.map((row) => ({ ...row, fingerprints: JSON.parse(row.fingerprints) }));
}

async function save(db: Database, receiver: Stored, isRemoved: ReceiverRow["isRemoved"]): Promise<void> {
  const { id, name, kind, route, fingerprints } = receiver;
  const columns = { name, kind, route, fingerprints: JSON.stringify(fingerprints), isRemoved };
  const found = await db.selectFrom("receivers").selectAll().where("id", "=", id).executeTakeFirst();
  // A hub that starts on a full disk must still get as far as reminding Alertmanager.
  if (isDeepStrictEqual(found, { id, ...columns })) return;
  await db
    .insertInto("receivers")
    .values({ id, ...columns })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(fromExcluded(Object.keys(columns))))
    .execute();
}

/** The name itself, unless a receiver that has since been renamed or removed began with it. */
function freeId(name: string, taken: ReadonlySet<string>): string {
  let id = name;
  for (let number = 2; taken.has(id); number++) id = `${name}/${number}`;
  return id;
}

/** Those whose resolution is still in the queue count too. */
async function countOpenAlerts(db: Database, receiver: string): Promise<number> {
  const queued = db.selectFrom("notifications").where("receiver", "=", receiver).where("type", "=", "problem.resolved");
  let { open } = await queued.select(({ fn }) => fn.countAll<number>().as("open")).executeTakeFirstOrThrow();
  for await (const problems of announced(db, receiver)) open += problems.length;
  return open;
}
