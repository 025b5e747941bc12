/** Decides what one receiver is told of one cluster, and when. Pure. */

import { isAtLeast, type Labels, matches, namespaceOf, own, problemKey, selectsNamespace } from "@fleetstat/core/model";
import type { Receiver } from "../config/schema.ts";
import type { NotificationRow } from "../db/tables.ts";
import { changeId, type Ended, identify, idOf, NOTHING_ENDED, type Occurrence, withEnded } from "./ids.ts";
import type { AlertSnapshot, PlainProblem, SnapshotProblem } from "./snapshot.ts";

/** A receiver, by the id that it keeps when it is renamed, and what it wants to hear of. */
export interface Route extends Pick<Receiver, "selector" | "namespaceSelector" | "severity" | "afterMs"> {
  id: string;
}

export interface PlacedProblem extends PlainProblem {
  cluster: string;
  since: string;
  labels: Labels;
  /** Absent for a problem that is in no namespace, or in one whose labels are not known. */
  namespaceLabels?: Labels;
}

export interface Notification extends Pick<NotificationRow, "id" | "openingId" | "type" | "at"> {
  problem: PlacedProblem;
  /** Whether the receiver has been sent nothing of the problem before. */
  isFirst?: boolean;
  /** As it was announced before, when only its severity has changed. */
  was?: PlacedProblem;
  /** It is resolved because the receiver was removed, and may not have ended. */
  isWithdrawn?: true;
}

/** What a receiver knows. The optional fields are absent in what schema 6 stored, whose ids are random. */
interface Told {
  /** Its labels stay as they were, since Alertmanager tells alerts apart by them. */
  problem: PlacedProblem;
  /** The id of the occurrence. */
  openingId: string;
  ordinal?: number;
  /** The ids of the first and the latest notification. */
  firstId?: string;
  lastId?: string;
}

/** What a receiver is to hear, if that still holds at `dueAt`. */
interface Next {
  problem: PlacedProblem;
  seenAt: number;
  /** Absent while the problem is unconfirmed. */
  dueAt?: number;
  /** Absent in what schema 6 stored. */
  notificationId?: string;
  /** Absent there too, and for a change of severity. */
  occurrence?: Occurrence;
}

/** One problem, as far as one receiver goes. It has at least one of `told` and `next`. */
export interface Alert {
  key: string;
  told?: Told;
  next?: Next;
  /** It has ended in another problem of the same subject, as when a filling volume is full. That one is told first. */
  isSucceeded?: true;
}

/** All that is kept of one cluster for one receiver. */
export interface AlertState {
  alerts: Alert[];
  ended: Ended;
}

export const NO_ALERTS: AlertState = { alerts: [], ended: NOTHING_ENDED };

export interface Step extends AlertState {
  notifications: Notification[];
}

/** Announces what has lasted long enough. */
export function advance(route: Route, { alerts, ended }: AlertState, now: number): Step {
  const opened: Notification[] = [];
  const announced = alerts.map((alert): Alert => {
    const { key, told, next } = alert;
    if (next?.dueAt === undefined || next.dueAt > now) return alert;
    const { problem, dueAt: at, occurrence } = next;
    const id = next.notificationId ?? idOf(route.id, problem.cluster, key, problem.severity, next.seenAt);
    const first = told ?? { openingId: occurrence?.id ?? id, ordinal: occurrence?.ordinal, firstId: id };
    const { openingId } = first;
    opened.push({ id, openingId, type: "problem.opened", at, problem, was: told?.problem, isFirst: !told });
    return { key, told: { ...first, problem, lastId: id } };
  });
  const step: Step = { alerts: [], ended, notifications: [...opened] };
  for (const alert of announced) {
    const { key, told, isSucceeded } = alert;
    const successor = isSucceeded && opened.find(({ problem }) => problem.subject === told?.problem.subject);
    if (told && successor) resolve(step, key, told, successor.at);
    else step.alerts.push(alert);
  }
  return step;
}

/** Goes by the snapshot's own time, so the outcome is the same however late the outbox is read. */
export function follow(route: Route, earlier: AlertState, snapshot: AlertSnapshot): Step {
  const step = advance(route, earlier, snapshot.heldUntil);
  const before = new Map(step.alerts.map((alert) => [alert.key, alert]));
  const after = new Map<string, Alert>();
  for (const problem of snapshot.problems.filter(({ severity }) => isAtLeast(severity, route.severity))) {
    const key = problemKey(problem);
    const known = before.get(key)?.told;
    if (known && hasReturnedUnseen(known, problem, snapshot)) {
      resolve(step, key, known, snapshot.at);
      before.delete(key);
    }
    const alert = before.get(key) ?? { key };
    if (isSelected(route, problem, snapshot)) after.set(key, update(route, alert, problem, snapshot, step.ended));
    // What leaves a selector is not well for that, so what was announced stays open, with no more news.
    else if (alert.told) after.set(key, { key, told: alert.told });
  }
  const coming = new Set([...after.values()].flatMap(({ told, next }) => (told ? [] : (next?.problem.subject ?? []))));
  for (const { key, told } of before.values()) {
    if (!told || after.has(key)) continue;
    if (snapshot.doubtful.includes(key)) after.set(key, { key, told });
    else if (coming.has(told.problem.subject)) after.set(key, { key, told, isSucceeded: true });
    else resolve(step, key, told, snapshot.at);
  }
  return { ...step, alerts: [...after.values()] };
}

/** Resolves all that a receiver knows as open, since it will hear no more. */
export function withdraw({ alerts, ended }: AlertState, now: number): Step {
  const step: Step = { alerts: [], ended, notifications: [] };
  for (const { key, told } of alerts) if (told) resolve(step, key, told, now);
  return { ...step, notifications: step.notifications.map((each) => ({ ...each, isWithdrawn: true })) };
}

/** Tells what is open once more, under the ids that it had, so a receiver that has heard it already drops it. */
export function repeat(state: AlertState, now: number): Step {
  const notifications = state.alerts.flatMap(({ told }): Notification[] => {
    if (!told) return [];
    const { problem, openingId, lastId: id = openingId } = told;
    return [{ id, openingId, type: "problem.opened", at: now, problem }];
  });
  return { ...state, notifications };
}

/** Keeps the time that each alert has left to wait, when the clock has jumped by `byMs`. */
export function shift({ alerts, ended }: AlertState, byMs: number): Step {
  const shifted = alerts.map(({ next, ...alert }) => ({
    ...alert,
    next: next && { ...next, seenAt: next.seenAt + byMs, dueAt: next.dueAt && next.dueAt + byMs },
  }));
  return { alerts: shifted, ended, notifications: [] };
}

function isSelected(
  { selector, namespaceSelector }: Route,
  problem: SnapshotProblem,
  snapshot: AlertSnapshot,
): boolean {
  if (!matches(selector, snapshot.labels)) return false;
  if (!namespaceSelector) return true;
  const name = namespaceOf(problem);
  return name !== undefined && selectsNamespace(namespaceSelector, name, own(snapshot.namespaces, name) ?? {}) === true;
}

function resolve(step: Step, key: string, told: Told, at: number): void {
  const { problem, openingId, ordinal, firstId = openingId } = told;
  step.notifications.push({ id: idOf(firstId, "resolved"), openingId, type: "problem.resolved", at, problem });
  if (ordinal !== undefined) step.ended = withEnded(step.ended, key, { ordinal });
}

/** Whether the cluster says that the problem began again while the hub was not looking, as since a backup. */
function hasReturnedUnseen(told: Told, problem: SnapshotProblem, { continuity }: AlertSnapshot): boolean {
  if (!problem.isDated || problem.unconfirmed || continuity?.unseenSince === undefined) return false;
  return Date.parse(problem.since ?? "") > Math.max(continuity.unseenSince, Date.parse(told.problem.since));
}

function update(route: Route, alert: Alert, current: SnapshotProblem, snapshot: AlertSnapshot, ended: Ended): Alert {
  const { key, told, next } = alert;
  const { severity, kind, subject, message, unconfirmed } = current;
  if (told?.problem.severity === severity) return { key, told: { ...told, problem: { ...told.problem, message } } };
  const { cluster, labels, at } = snapshot;
  const namespace = own(snapshot.namespaces, namespaceOf(current) ?? "");
  const silentUntil = Math.max(snapshot.silentUntil, namespace?.silentUntil ?? 0);
  // A time that is still to come was read from a clock that was ahead.
  const seenAt = Math.min(next?.seenAt ?? at, at);
  const since = current.since ?? told?.problem.since ?? new Date(seenAt).toISOString();
  const problem = { cluster, severity, kind, subject, message, since, labels, namespaceLabels: namespace?.labels };
  const dueAt = unconfirmed ? undefined : Math.max(seenAt + route.afterMs, silentUntil, at);
  // Ids are given at first sight, since only that snapshot says how long the problem may have gone unseen.
  if (next?.notificationId && next.problem.severity === severity && next.problem.since === since)
    return { key, told, next: { ...next, problem, seenAt, dueAt } };
  const ids = told
    ? { notificationId: changeId(told.lastId ?? told.openingId, current, snapshot) }
    : identify(route.id, current, snapshot, ended);
  return { key, told, next: { ...ids, problem, seenAt, dueAt } };
}
