import { MINUTE } from "../model/duration.ts";
import { namespaceOf } from "../model/problems.ts";
import type { EventFacts, FleetEvent } from "../protocol/api.ts";
import { plural, showFirstOf, showSome } from "./text.ts";

/** `2 nodes not ready: a, b` */
export function showNodesEvent(type: string, { count, names }: NonNullable<EventFacts["nodes"]>): string {
  const what = type === "NodesNotReady" ? "not ready" : "ready again";
  return `${plural(count, "node")} ${what}: ${showFirstOf(names.slice(0, 3), count)}`;
}

/** The nodes of a rack fail over several reports. Within this time of the first, they read as one event. */
const MERGE_WITHIN_MS = MINUTE;
/** Up to this many problems of a kind keep a line each, since each has its own cause. */
const MOST_UNMERGED = 3;

/** Folds events that tell one story into the first of them, for display. They come and go oldest first. */
export function mergeEvents(events: readonly FleetEvent[]): FleetEvent[] {
  const groups: [FleetEvent, ...FleetEvent[]][] = [];
  const open = new Map<string, (typeof groups)[number]>();
  for (const event of events) {
    const topic = topicOf(event);
    const group = topic === undefined ? undefined : open.get(topic);
    if (group?.[0].type === event.type && Date.parse(event.time) - Date.parse(group[0].time) < MERGE_WITHIN_MS) {
      group.push(event);
    } else {
      const started: [FleetEvent] = [event];
      groups.push(started);
      if (topic !== undefined) open.set(topic, started);
    }
  }
  const replaced = new Map<FleetEvent, FleetEvent | undefined>();
  for (const group of groups) {
    const merged = merge(group);
    if (merged) for (const event of group) replaced.set(event, event === group[0] ? merged : undefined);
  }
  return events.flatMap((event) => (replaced.has(event) ? (replaced.get(event) ?? []) : event));
}

/** Absent for an event that is about no single thing. */
export function subjectOfEvent({ problem, subject }: FleetEvent): string | undefined {
  return problem?.subject ?? subject;
}

/** Absent for an event of the cluster as a whole. The subject of other types can be any text, such as a pool's name. */
export function namespaceOfEvent(event: FleetEvent): string | undefined {
  const hasSubject = event.problem || ["WorkloadChanged", "Silenced", "SilenceEnded"].includes(event.type);
  return hasSubject ? namespaceOf({ subject: subjectOfEvent(event) ?? "" }) : undefined;
}

/** A release keeps its own line, since its versions are the news. */
function topicOf({ cluster, type, nodes, problem, change }: FleetEvent): string | undefined {
  if (change === "added" || change === "removed") return `${cluster} ${change}`;
  if (problem) return `${cluster} ${problem.kind}`;
  return nodes && type.startsWith("Nodes") ? cluster : undefined;
}

/** Absent for a group that reads best as it is. */
function merge(group: readonly [FleetEvent, ...FleetEvent[]]): FleetEvent | undefined {
  const [first] = group;
  if (!first.nodes) {
    if (group.length <= MOST_UNMERGED) return undefined;
    const subjects = showSome(group.flatMap((event) => subjectOfEvent(event) ?? []));
    const severity = group.some((event) => event.severity === "Warning") ? "Warning" : "Normal";
    const message = first.problem ? `${first.problem.kind} for ${subjects}` : `${subjects} were ${first.change}`;
    return { ...first, severity, message, folded: group.map((event) => event.message) };
  }
  if (group.length === 1) return undefined;
  const nodes = {
    count: group.reduce((sum, event) => sum + (event.nodes?.count ?? 0), 0),
    names: group.flatMap((event) => event.nodes?.names ?? []).slice(0, 3),
  };
  const names = group.flatMap((event) => event.folded ?? event.nodes?.names ?? []);
  const folded = names.length > nodes.names.length ? names : undefined;
  return { ...first, nodes, folded, message: showNodesEvent(first.type, nodes) };
}
