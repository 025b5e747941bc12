/** What a write to a cluster adds to the log, given what the log has said of it so far. Pure. */

import { showNodesEvent } from "@fleetstat/core/format";
import {
  type Conditions,
  type EventType,
  type Health,
  mapValues,
  NOT_YET_POLLED,
  own,
  problemKey,
} from "@fleetstat/core/model";
import type { LastEmitted, StoredCluster } from "../db/tables.ts";
import type { Assessment } from "../liveness/assessment.ts";
import {
  capacityEvents,
  identityEvents,
  kubeletUpgrade,
  labelEvents,
  silenceEvents,
  versionEvents,
} from "./changes.ts";
import { type NewEvent, normal, warning } from "./event.ts";
import { stepPools } from "./pools.ts";
import { stepProblems } from "./problem-events.ts";

/** The nodes whose readiness a report changed. */
export interface Readiness {
  down: string[];
  back: string[];
}

export interface Transition {
  /** Absent for a cluster that has just enrolled. */
  before?: StoredCluster;
  after: StoredCluster;
  assessment: Assessment;
  readiness?: Readiness;
  /** Who asked for the change, if an operator did. */
  by?: string;
}

interface Telling {
  events: NewEvent[];
  emitted: LastEmitted;
}

const MOST_CONDITIONS = 16;
const MOST_FOLDED = 1000;
const NODE_PREFIX = "node/";

export function tell(transition: Transition, now: number): Telling {
  const { after, before = after, assessment } = transition;
  const told = before.ledger ?? firstEmitted(before, assessment, now);
  const { events: problemEvents, holding, dueAt, ...problems } = stepProblems(told, assessment.problems, now);
  const deadlines = [dueAt, assessment.until].filter((time) => time !== undefined);
  const emitted: LastEmitted = {
    ...told,
    ...problems,
    silencedSince: assessment.silence?.since,
    namespacesSilencedSince:
      assessment.namespaceSilences && mapValues(assessment.namespaceSilences, ({ since }) => since),
    dueAt: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
  };

  // Health and conditions go up and down with a problem that is flapping, so they are held back with it.
  const held = holding && problemEvents.every(({ type }) => type === "Flapping");
  const actions = [...identityEvents(before, after), ...labelEvents(before, after), ...silenceEvents(told, assessment)];
  const events = actions.map((event) => signed(event, transition.by));
  // A first report is a starting point, not a change.
  const [from, to] = [before.summary, after.summary];
  if (from && to) {
    events.push(...nodeEvents(transition, emitted, problemEvents));
    if (!held) events.push(...conditionEvents(told.conditions, to.conditions));
    events.push(...versionEvents(from, to), ...capacityEvents(from, to));
    const upgrade = kubeletUpgrade(before, after);
    if (upgrade && upgrade.to !== told.kubeletsTo) events.push(upgrade);
    emitted.kubeletsTo = upgrade?.to ?? told.kubeletsTo;
    const pools = stepPools(told.poolSizes, from, to);
    events.push(...pools.events);
    emitted.poolSizes = pools.poolSizes;
  }
  events.push(...problemEvents);
  if (held) return { events, emitted };

  if (told.health && told.health !== assessment.health) events.push(healthEvent(told.health, assessment.health));
  return {
    events,
    emitted: { ...emitted, health: assessment.health, conditions: failing(told.conditions, to?.conditions) },
  };
}

function signed(event: NewEvent, by: string | undefined): NewEvent {
  return by ? { ...event, message: `${event.message}; by ${by}`, by } : event;
}

/** What was already wrong when the hub was upgraded has not just happened. */
function firstEmitted({ health, summary }: StoredCluster, assessment: Assessment, now: number): LastEmitted {
  const empty: LastEmitted = { health, conditions: failing({}, summary?.conditions), open: {}, unsteady: {} };
  return { ...empty, open: stepProblems(empty, assessment.problems, now).open };
}

/** An agent that has just started knows nothing of its kubelets yet, which is no news. */
function failing(told: LastEmitted["conditions"], conditions: Conditions = {}): LastEmitted["conditions"] {
  const statuses = Object.entries(conditions).map(([type, { status, reason }]): [string, string] => [
    type,
    reason === NOT_YET_POLLED ? (own(told, type) ?? "True") : status,
  ]);
  return Object.fromEntries(statuses.filter(([, status]) => status !== "True").slice(0, MOST_CONDITIONS));
}

/** A condition that is gone has nothing left to be false of. */
function conditionEvents(told: LastEmitted["conditions"], conditions: Conditions): NewEvent[] {
  const current = failing(told, conditions);
  return Object.keys({ ...conditions, ...told }).flatMap((subject) => {
    const [from = "True", to = "True"] = [own(told, subject), own(current, subject)];
    if (from === to) return [];
    const message = [`${subject} is ${to}`, own(conditions, subject)?.message].filter(Boolean).join(": ");
    return (to === "True" ? normal : warning)("ConditionChanged", message, { subject, from, to });
  });
}

/** A node that is flapping is told of only when its problem is. */
function nodeEvents(
  { readiness }: Transition,
  { unsteady }: LastEmitted,
  problemEvents: readonly NewEvent[],
): NewEvent[] {
  const isFlapping = (name: string): boolean =>
    own(unsteady, problemKey({ kind: "NodeNotReady", subject: NODE_PREFIX + name }))?.holdMs !== undefined;
  const toldLate = (wanted: EventType): string[] =>
    problemEvents
      .filter(({ type, problem }) => type === wanted && problem?.kind === "NodeNotReady")
      .map(({ problem }) => problem?.subject.slice(NODE_PREFIX.length) ?? "")
      .filter(isFlapping);
  const steady = (names: string[] = []): string[] => names.filter((name) => !isFlapping(name));
  const event = (type: EventType, make: typeof normal, names: string[]): NewEvent[] => {
    const nodes = { count: names.length, names: names.slice(0, 3) };
    const folded = names.length > nodes.names.length ? names.slice(0, MOST_FOLDED) : undefined;
    return names.length > 0 ? [make(type, showNodesEvent(type, nodes), { nodes, folded })] : [];
  };
  return [
    ...event("NodesNotReady", warning, [...steady(readiness?.down), ...toldLate("ProblemOpened")]),
    ...event("NodesRecovered", normal, [...steady(readiness?.back), ...toldLate("ProblemResolved")]),
  ];
}

function healthEvent(from: Health, to: Health): NewEvent {
  return (to === "Healthy" || to === "Pending" ? normal : warning)("HealthChanged", `${from} to ${to}`, { from, to });
}
