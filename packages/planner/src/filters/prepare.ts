import { getOrCreate, type Work } from "@fleetstat/core/model";
import { Arrival, Kin, type NewPods, type NodeVerdicts } from "../model/arrival.ts";
import { priorityOf } from "../model/cluster.ts";
import type { Findings } from "../model/findings.ts";
import type { Layout } from "../model/layout.ts";
import type { NodeRules } from "../objects/pod-placement.ts";
import { addAffinity, addResidentsAffinity } from "./affinity.ts";
import { addAntiAffinity, addResidentsAntiAffinity } from "./anti-affinity.ts";
import { Devices } from "./devices.ts";
import { HostPorts } from "./host-ports.ts";
import { Neighbours } from "./neighbours.ts";
import { judgeNodes } from "./node-rules.ts";
import { Resources } from "./resources.ts";
import { Spreading } from "./spread.ts";
import { Volumes } from "./volumes.ts";

/** Gives pods that are to be placed together the scheduler's filters, each of which knows of the others' pods. */
export function* prepare(layout: Layout, all: readonly NewPods[], findings: Findings): Work<Arrival[]> {
  const kins = new Map<string, Kin>();
  const verdicts = new Map<NodeRules, NodeVerdicts>();
  const resources = new Resources(layout);
  const hostPorts = new HostPorts(layout);
  const volumes = new Volumes(layout, findings);
  const devices = new Devices(layout, findings);
  const placeholders = layout.cluster.placeholders.filter((resident) => layout.has(resident));
  const highestPlaceholder = placeholders.reduce(
    (most, each) => Math.max(most, priorityOf(each)),
    Number.NEGATIVE_INFINITY,
  );

  const arrivals: Arrival[] = [];
  for (const pods of all) {
    const { namespace, placement } = pods.shape;
    const kin = getOrCreate(kins, `${placement.id} ${namespace} ${pods.labels}`, () => new Kin(pods));
    const isNew = !verdicts.has(placement.nodeRules);
    const nodes = getOrCreate(verdicts, placement.nodeRules, () => judgeNodes(placement.nodeRules, layout.nodes));
    if (isNew) yield;
    const displaces = placeholders.length > 0 && placement.preempts && placement.priority > highestPlaceholder;
    const arrival = new Arrival(pods, kin, nodes, displaces);
    const servedByDra = devices.constrain(arrival);
    arrival.filters = [resources.filterFor(pods.shape, displaces, servedByDra)].concat(arrival.filters);
    if (placement.hostPorts.length > 0) arrival.filters.push(hostPorts.filterFor(placement.hostPorts));
    volumes.constrain(arrival);
    arrivals.push(arrival);
    yield;
  }

  const neighbours = new Neighbours(layout, kins.values(), findings);
  const spreading = new Spreading(neighbours);
  for (const kin of kins.values()) {
    yield* spreading.constrain(kin);
    yield* addAntiAffinity(kin, neighbours);
    addAffinity(kin, neighbours);
    yield;
  }
  yield* addResidentsAntiAffinity(neighbours);
  yield* addResidentsAffinity(neighbours);
  return arrivals;
}
