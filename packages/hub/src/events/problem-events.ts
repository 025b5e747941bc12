/** Tells each problem's opening and end once, and holds back those of a problem that keeps coming and going. Pure. */

import {
  compareProblems,
  countAtLeast,
  type EventType,
  MAX_PROBLEMS,
  MINUTE,
  own,
  type Problem,
  type ProblemList,
  problemKey,
  SECOND,
  traitsOf,
} from "@fleetstat/core/model";
import type { EventFacts } from "@fleetstat/core/protocol";
import type { LastEmitted, Unsteady } from "../db/tables.ts";
import { type NewEvent, normal, warning } from "./event.ts";

/** A problem that returns within this time of its end is flapping. */
const WATCHED_FOR_MS = 5 * MINUTE;
/** One that is flapping is told as open again once it has stayed this long, and needs at least as long to end. */
const STEADY_MS = 10 * SECOND;
const LONGEST_HOLD_MS = 15 * MINUTE;
const MOST_TRACKED = 2 * MAX_PROBLEMS;

type Open = LastEmitted["open"][string];

export interface ProblemStep extends Pick<LastEmitted, "open" | "unsteady" | "dueAt"> {
  events: NewEvent[];
  /** Whether the log is keeping back a change, until it knows whether it lasts. */
  holding: boolean;
}

export function stepProblems(emitted: LastEmitted, { items, omitted }: ProblemList, now: number): ProblemStep {
  const step: ProblemStep = { open: {}, unsteady: {}, events: [], holding: false };
  const current = new Map(items.filter((item) => !traitsOf(item).unlogged).map((item) => [problemKey(item), item]));
  const keys = new Set([...Object.keys(emitted.open), ...current.keys(), ...Object.keys(emitted.unsteady)]);
  // Worst first, so reversed the worst of each subject stands.
  const successors = new Map(
    [...current]
      .flatMap(([key, problem]) => (own(emitted.open, key) ? [] : [[problem.subject, problem] as const]))
      .reverse(),
  );
  let room = MOST_TRACKED - Object.keys(emitted.open).length;
  let watches = 0;

  for (const key of keys) {
    const [problem, told] = [current.get(key), own(emitted.open, key)];
    // One that has dropped off a full list may only have made room for a worse one.
    if (told && !problem && countAtLeast(omitted, told.severity) > 0) {
      step.open[key] = told;
      continue;
    }
    const before = own(emitted.unsteady, key);
    let watch = follow(before, problem !== undefined, now);
    if (problem && watch?.holdMs && !before?.holdMs) step.events.push(flapping(problem));

    const isNews = Boolean(problem) !== Boolean(told);
    const heldUntil = isNews && watch?.holdMs ? watch.changedAt + (problem ? STEADY_MS : watch.holdMs) : now;
    if (heldUntil > now) {
      step.holding = true;
      step.dueAt = Math.min(step.dueAt ?? heldUntil, heldUntil);
      if (told) step.open[key] = told;
    } else if (problem && (told || room-- > 0)) {
      step.open[key] = asOpen(problem, told?.since ?? new Date(watch?.changedAt ?? now).toISOString());
      if (!told) step.events.push(eventOf("ProblemOpened", problem));
      else if (told.severity === "Notice" && problem.severity !== "Notice")
        step.events.push(eventOf("ProblemWorsened", problem));
    } else if (told) {
      step.events.push(ended(told, successors.get(told.subject)));
      watch ??= { present: false, changedAt: now };
    }
    if (watch && watches++ < MOST_TRACKED) step.unsteady[key] = watch;
  }
  return step;
}

/** Absent once the problem has been steady for long enough to start afresh. */
function follow(watch: Unsteady | undefined, present: boolean, now: number): Unsteady | undefined {
  const steadyMs = now - (watch?.changedAt ?? 0);
  if (!watch || steadyMs < 0 || steadyMs > WATCHED_FOR_MS + (watch.holdMs ?? 0)) return undefined;
  if (present === watch.present) return watch;
  // To count as over, it must stay away for a good deal longer than it last did.
  const holdMs = present ? Math.min(Math.max(3 * steadyMs, STEADY_MS), LONGEST_HOLD_MS) : watch.holdMs;
  return { present, changedAt: now, holdMs };
}

function asOpen(problem: Problem, firstSeen: string): Open {
  const { severity, kind, subject, since = firstSeen } = problem;
  return { severity, kind, subject, since, message: traitsOf(problem).measured ? problem.message : undefined };
}

const factsOf = ({ severity, kind, subject }: Open): EventFacts => ({ problem: { severity, kind, subject } });

function eventOf(type: EventType, problem: Problem): NewEvent {
  const make = problem.severity === "Notice" ? normal : warning;
  return make(type, `${problem.kind} ${problem.subject}: ${problem.message}`, factsOf(problem));
}

function flapping(problem: Problem): NewEvent {
  const message = `${problem.kind} ${problem.subject} is flapping; only changes that last are logged until it settles`;
  return (problem.severity === "Notice" ? normal : warning)("Flapping", message, factsOf(problem));
}

/** A problem that gives way to a worse one of its subject, as when a filling volume is full, is not resolved. */
function ended(told: Open, successor: Problem | undefined): NewEvent {
  const what = `${told.kind} ${told.subject}`;
  if (!successor) return normal("ProblemResolved", `${what} has ended`, factsOf(told));
  const [message, facts] = [`${what} has become ${successor.kind}`, { ...factsOf(told), to: successor.kind }];
  if (compareProblems(successor, { ...told, message }) >= 0) return normal("ProblemResolved", message, facts);
  return (successor.severity === "Notice" ? normal : warning)("ProblemWorsened", message, facts);
}
