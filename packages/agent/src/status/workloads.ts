/** One problem for each workload whose pods are not working. Pure. */

import { plural, showSome } from "@fleetstat/core/format";
import { type Condition, compareText, getOrCreate, MINUTE, own, type Problem, problemKey } from "@fleetstat/core/model";
import { timeOf } from "@fleetstat/core/protocol";
import type { Observation } from "../observe/observation.ts";
import type { PodRecord } from "../observe/pod.ts";
import { faultAt, type PodFault } from "../observe/pod-fault.ts";
import type { Records } from "../observe/resources.ts";
import { type Judgement, sinceText } from "./judgement.ts";

const SYSTEM_KINDS = ["deployment", "statefulset", "daemonset"];

/** A pod's times include its node's outage, so it gets this long to start once the node is ready. */
const SETTLING_MS = 2 * MINUTE;

const WHAT: Record<PodFault["type"], string> = {
  unschedulable: "cannot be scheduled",
  crashing: "crashing in a loop",
  notStarting: "cannot start",
  notReady: "not ready",
};

interface Troubled {
  isSystem: boolean;
  faults: PodFault[];
  /** Its pods that are expected to work, wherever they are. */
  total: number;
  /** Those on a node that is not ready or has only just become so, which are that node's problem. */
  stranded: number;
}

export function workloadProblems({ records, now }: Observation, { problemAfterMs, before }: Judgement): Problem[] {
  const isStranded = ({ node: name, fault }: PodRecord): boolean => {
    if (name === undefined) return false;
    const node = records.nodes.get(name);
    const settling = now - (node?.becameReadyAt ?? 0) < Math.min(SETTLING_MS, problemAfterMs);
    return !node?.ready || (settling && faultAt(fault, now) !== undefined);
  };
  const troubled = findTroubled(records, now, isStranded);
  const hasLasted = ({ since = 0 }: PodFault): boolean => now - since >= problemAfterMs;
  const open = (subject: string): Problem | undefined =>
    ["PodsFailing", "PodsUnschedulable"]
      .map((kind) => own(before?.problems, problemKey({ kind, subject })))
      .find(Boolean);
  // Most faults are pods that are just starting.
  for (const [subject, { faults, isSystem }] of troubled) {
    const telling = faults.filter(({ type }) => isSystem || type !== "notReady");
    if (!telling.some(hasLasted) && !(telling.length > 0 && open(subject))) troubled.delete(subject);
  }
  if (troubled.size > 0) countPods(troubled, records, isStranded);

  return [...troubled].flatMap(([subject, { isSystem, faults, total, stranded }]) => {
    const earlier = open(subject);
    // Pods that replace failing ones and fail too carry the problem on, however young they are.
    const dead = faults.filter((fault) => !fault.servesMeanwhile && (earlier?.system || hasLasted(fault)));
    const system = isSystem && dead.length > 0 && dead.length + stranded === total;
    const failing = faults.filter(({ type }) => type !== "notReady");
    const lasting = failing.filter(hasLasted);
    const told = system ? dead : lasting.length > 0 ? lasting : carryingOn(failing, earlier);
    const problem = describe(subject, told, total, earlier);
    // A new pod is unscheduled and then starting, and neither tells yet what is wrong with it.
    if (problem && earlier && !told.some(hasLasted)) problem.kind = earlier.kind;
    if (!problem || !system) return problem ?? [];
    if (records.nodes.size === 0) return { ...problem, severity: "Notice" };
    return { ...problem, system };
  });
}

/** A pod that has found room is the end of `PodsUnschedulable`, though it has yet to start. */
function carryingOn(faults: PodFault[], earlier: Problem | undefined): PodFault[] {
  if (!earlier) return [];
  return earlier.kind === "PodsUnschedulable" ? faults.filter(({ type }) => type === "unschedulable") : faults;
}

function subjectOf(key: string, { owner }: PodRecord): string {
  return owner?.subject ?? `pod/${key}`;
}

function findTroubled(records: Records, now: number, isStranded: (pod: PodRecord) => boolean): Map<string, Troubled> {
  const troubled = new Map<string, Troubled>();
  const add = (key: string, pod: PodRecord, fault: PodFault): void => {
    const { owner, shape } = pod;
    const needed = shape.namespace === "kube-system" || /^system-.+-critical$/.test(shape.scopes.priorityClass ?? "");
    const isSystem = needed && SYSTEM_KINDS.includes(owner?.kind ?? "");
    const workload = getOrCreate(
      troubled,
      subjectOf(key, pod),
      (): Troubled => ({ isSystem, faults: [], total: 0, stranded: 0 }),
    );
    workload.isSystem ||= isSystem;
    workload.faults.push(fault);
  };
  records.pods.forEach((pod, key) => {
    const fault = pod.fault && faultAt(pod.fault, now);
    if (fault && !isStranded(pod)) add(key, pod, fault);
  });
  return troubled;
}

function countPods(troubled: Map<string, Troubled>, records: Records, isStranded: (pod: PodRecord) => boolean): void {
  records.pods.forEach((pod, key) => {
    if (pod.finished || pod.releasedAt !== undefined || !(pod.owner?.subject || pod.fault)) return;
    const workload = troubled.get(subjectOf(key, pod));
    if (!workload) return;
    workload.total++;
    if (isStranded(pod)) workload.stranded++;
  });
}

/** Leads with the fault that most of the pods have. Absent when there is none to tell of. */
function describe(
  subject: string,
  faults: PodFault[],
  total: number,
  earlier: Problem | undefined,
): Problem | undefined {
  const byReason = new Map<string, { fault: PodFault; count: number }>();
  let began = timeOf(earlier?.since) ?? Number.POSITIVE_INFINITY;
  for (const fault of faults) {
    const group = getOrCreate(byReason, fault.reason, () => ({ fault, count: 0 }));
    group.count++;
    // The same pods must give the same words, in whatever order they came.
    if (compareText(fault.detail ?? "", group.fault.detail ?? "") < 0) group.fault = fault;
    began = Math.min(began, fault.since ?? began);
  }
  const [main, ...others] = [...byReason.values()].sort(
    (a, b) => b.count - a.count || compareText(a.fault.reason, b.fault.reason),
  );
  if (!main) return undefined;
  const rest = others.slice(0, 2).map(({ fault, count }) => `; ${count} more ${showFault(fault)}`);
  return {
    severity: "Warning",
    kind: faults.every(({ type }) => type === "unschedulable") ? "PodsUnschedulable" : "PodsFailing",
    subject,
    message: `${main.count} of ${plural(total, "pod")} ${showFault(main.fault)}${rest.join("")}`,
    since: sinceText(began),
    pods: { affected: faults.length, total, reason: main.fault.reason },
  };
}

function showFault({ type, reason, detail }: PodFault): string {
  if (type === "notReady") return WHAT[type];
  if (detail) return `${WHAT[type]}: ${detail}`;
  if (reason === "OOMKilled") return "killed for memory again and again (OOMKilled)";
  return `${/Image|Registry/.test(reason) ? "cannot pull an image" : WHAT[type]} (${reason})`;
}

export function systemCondition(problems: readonly Problem[]): Condition {
  const down = problems.filter(({ system }) => system).map(({ subject }) => subject);
  if (down.length === 0) return { status: "True", reason: "Working", message: "no system workload is down" };
  return { status: "False", reason: "SystemWorkloadDown", message: `no pod works of ${showSome(down.sort())}` };
}
