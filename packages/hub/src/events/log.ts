/** The log of events. A row is never changed, and ids are in the order of the commits. */

import { printable } from "@fleetstat/core/format";
import type { EVENTS, QueryOf } from "@fleetstat/core/lists";
import { DAY, inBatches, ROUTINE_EVENT_TYPES } from "@fleetstat/core/model";
import type { EventFacts, FleetEvent, Page } from "@fleetstat/core/protocol";
import { takeNumbers } from "../db/counters.ts";
import type { Database, EventRow } from "../db/tables.ts";
import type { NewEvent } from "./event.ts";

const KEPT_MS = 30 * DAY;
const KEPT_PER_CLUSTER = 1000;
const MAX_MESSAGE_LENGTH = 700;
const SLICE = 2000;

/** The first release's ids start with 0, so they all come before these. */
const idOf = (number: number): string => `1${number.toString(36).padStart(10, "0")}`;

export interface Happened extends NewEvent {
  cluster: string;
}

/** Runs last in the transaction that makes the change, so that each is recorded exactly once. */
export async function recordEvents(db: Database, happened: readonly Happened[], at: number): Promise<void> {
  if (happened.length === 0) return;
  const first = await takeNumbers(db, "lastEvent", happened.length);
  const rows = happened.map(
    ({ cluster, type, severity, message, ...facts }, index): EventRow => ({
      id: idOf(first + index),
      at,
      cluster,
      type,
      severity,
      message: printable(message.slice(0, MAX_MESSAGE_LENGTH)),
      facts: JSON.stringify(facts),
      nodes: null,
    }),
  );
  for (const some of inBatches(rows)) await db.insertInto("events").values(some).execute();
}

export interface EventQuery extends Pick<QueryOf<typeof EVENTS>, "severity" | "type" | "limit"> {
  clusters: readonly string[];
  since?: number;
  /** The id that the last page ended at. */
  before?: string;
  keep?(event: FleetEvent): boolean;
}

/** Newest first. One page looks at a bounded number of rows, so it can be short. */
export async function listEvents(db: Database, query: EventQuery): Promise<Page<FleetEvent>> {
  const { clusters, since, severity, type, limit, before, keep } = query;
  if (clusters.length === 0) return { items: [] };
  const few = clusters.length <= 20;
  const most = few && severity !== "Critical" && !keep ? limit + 1 : SLICE + limit;
  let select = db.selectFrom("events").selectAll().orderBy("id", "desc").limit(most);
  if (since !== undefined) select = select.where("at", ">=", since);
  if (before !== undefined) select = select.where("id", "<", before);
  if (few) select = select.where("cluster", "in", clusters);
  if (severity) select = select.where("severity", "=", severity === "Normal" ? "Normal" : "Warning");
  if (type) select = select.where("type", "in", type);
  const rows = await select.execute();

  const wanted = new Set(clusters);
  const kept = rows
    .filter(({ cluster }) => wanted.has(cluster))
    .map(eventOf)
    .filter((event) => (severity !== "Critical" || isCritical(event)) && (keep?.(event) ?? true));
  const items = kept.slice(0, limit);
  const last = kept.length > limit ? items.at(-1) : rows.length === most ? rows.at(-1) : undefined;
  return { items, continue: last?.id };
}

function eventOf({ id, at, cluster, type, severity, message, facts, nodes }: EventRow): FleetEvent {
  const stored: EventFacts = facts ? JSON.parse(facts) : { nodes: nodes ? JSON.parse(nodes) : undefined };
  return { id, time: new Date(at).toISOString(), cluster, type, severity, message, ...stored };
}

function isCritical({ type, to, problem }: FleetEvent): boolean {
  return problem?.severity === "Critical" || (type === "HealthChanged" && (to === "Critical" || to === "Offline"));
}

export async function deleteEvents(db: Database, cluster: string): Promise<void> {
  await db.deleteFrom("events").where("cluster", "=", cluster).execute();
}

export async function pruneEvents(db: Database, now: number): Promise<void> {
  await db
    .deleteFrom("events")
    .where("at", "<", now - KEPT_MS)
    .execute();
  await pruneNoisy(db, "in");
  await pruneNoisy(db, "not in");
}

/** Routine events and the others each have their own room, so that releases push no problem out. */
async function pruneNoisy(db: Database, routine: "in" | "not in"): Promise<void> {
  const events = db.selectFrom("events").where("type", routine, ROUTINE_EVENT_TYPES);
  const noisy = await events
    .select("cluster")
    .groupBy("cluster")
    .having(({ fn }) => fn.countAll(), ">", KEPT_PER_CLUSTER)
    .execute();
  for (const { cluster } of noisy) {
    const oldestKept = events
      .select("id")
      .where("cluster", "=", cluster)
      .orderBy("id", "desc")
      .limit(1)
      .offset(KEPT_PER_CLUSTER - 1);
    await db
      .deleteFrom("events")
      .where("cluster", "=", cluster)
      .where("type", routine, ROUTINE_EVENT_TYPES)
      .where("id", "<", oldestKept)
      .execute();
  }
}
