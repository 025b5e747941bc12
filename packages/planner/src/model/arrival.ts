/** Pods that are to be placed, and the filters that they must pass. */

import type { ExactDeviceRequest } from "@fleetstat/core/protocol";
import type { ClaimRecord } from "../objects/claim.ts";
import type { DeviceReach } from "../objects/devices.ts";
import type { Placement } from "../objects/pod-placement.ts";
import type { PodShape } from "../objects/pod-shape.ts";
import type { Labelled } from "./label-index.ts";
import type { Topology } from "./nodes.ts";
import type { Tally } from "./tally.ts";

export interface ClaimUse {
  /** `namespace/name` */
  key: string;
  claim: ClaimRecord;
  /** The cluster does not have it yet. */
  isNew: boolean;
  /** `own`: each replica has one like it. `sole`: one pod is to mount it. `shared`: several are. */
  sharing: "own" | "sole" | "shared";
}

/** A resource claim: one that each replica has of its own, or one for all of them, which may have its devices already. */
export type DeviceUse =
  | { kind: "own"; requests: ExactDeviceRequest[] }
  | { kind: "shared"; key: string; requests: ExactDeviceRequest[] }
  | { kind: "allocated"; key: string; reach: DeviceReach };

/** Equal pods, as the API server would store them. */
export interface NewPods {
  workload: string;
  shape: PodShape;
  /** From `packLabels`. */
  labels: string;
  claims: ClaimUse[];
  /** Absent for pods that a cluster already has, whose resource claims are not followed. */
  devices?: DeviceUse[];
  /** What limits their number, whatever the nodes. */
  caps: Cap[];
}

export interface Cap {
  replicas: number;
  reason: string;
}

export interface Filter {
  /** Why a node does not take one more now, as it reads after "3 nodes". */
  objection(node: number): string | undefined;
  /** How many more a node takes, from a filter that limits each node by itself. */
  room?(node: number): Cap;
  /** Hears that a pod was put on a node (1), or taken off it (-1). */
  place?(node: number, change: number): void;
}

/** A spread constraint that counts the pods which have it. */
export interface OwnSpread extends Filter {
  tally: Tally;
  maxSkew: number;
  /** Those that count, with or without room. */
  domains: readonly number[];
  hasTooFewDomains: boolean;
  reason: string;
}

/** Pods that affinity and spread cannot tell apart. Those of a StatefulSet are one kin, though each has its own volume. */
export class Kin implements Labelled {
  readonly namespace: string;
  readonly labels: string;
  readonly placement: Placement;
  readonly filters: Filter[] = [];
  readonly ownSpreads: OwnSpread[] = [];
  /** Those that count its pods. */
  readonly tallies: Tally[] = [];
  /** Those of the pods that can open a node to it, by being placed. */
  readonly helpers: Tally[] = [];
  /** Those of the pods whose required affinity names it. The scheduler prefers their domains. */
  readonly followers: Tally[] = [];
  /** In each domain of these, one of its pods keeps the others out. */
  readonly apart: Topology[] = [];
  /** Its first pod decides in which domain of these the others go. */
  readonly together: Topology[] = [];
  /** The node of each pod of its workload that runs on. Absent when none does. */
  siblings?: number[];

  constructor({ shape, labels }: NewPods) {
    this.namespace = shape.namespace;
    this.labels = labels;
    this.placement = shape.placement;
  }
}

/** What the rules that look at a node alone make of each. */
export interface NodeVerdicts {
  open: readonly number[];
  objections: readonly (string | undefined)[];
  /** What the scheduler adds to each node's score. Absent when that is the same for all. */
  bonus?: Float64Array;
}

export class Arrival {
  readonly pods: NewPods;
  readonly kin: Kin;
  readonly nodes: NodeVerdicts;
  /** Whether what placeholders hold is room for it. */
  readonly displaces: boolean;
  /** The first is that of the resources. */
  filters: Filter[] = [];
  readonly caps: Cap[];
  /** Why its count is not just a sum over the nodes. */
  readonly couplings: string[] = [];
  /** It needs devices that DRA serves. */
  needsDra = false;

  constructor(pods: NewPods, kin: Kin, nodes: NodeVerdicts, displaces: boolean) {
    this.pods = pods;
    this.kin = kin;
    this.nodes = nodes;
    this.displaces = displaces;
    this.caps = [...pods.caps];
  }

  /** Whether the filter of resources is its only one. */
  get needsOnlyRoom(): boolean {
    return this.filters.length + this.kin.filters.length + this.kin.ownSpreads.length === 1;
  }

  /** Of a node that is open to it. */
  objection(node: number): string | undefined {
    return (
      objectionOf(this.filters, node) ?? objectionOf(this.kin.filters, node) ?? objectionOf(this.kin.ownSpreads, node)
    );
  }

  /** The same, if the node had all the room that it asks for. */
  objectionBesidesRoom(node: number): string | undefined {
    return (
      objectionOf(this.filters.slice(1), node) ??
      objectionOf(this.kin.filters, node) ??
      objectionOf(this.kin.ownSpreads, node)
    );
  }

  place(node: number, change: number): void {
    for (const filter of this.filters) filter.place?.(node, change);
    for (const tally of this.kin.tallies) tally.add(node, change);
  }

  refuse(reason: string): void {
    this.caps.push({ replicas: 0, reason });
  }
}

export function objectionOf(filters: readonly Filter[], node: number): string | undefined {
  for (const filter of filters) {
    const objection = filter.objection(node);
    if (objection) return objection;
  }
  return undefined;
}

/** A filter that objects where there is no room. */
export function limitedTo(room: (node: number) => Cap): Required<Omit<Filter, "place">> {
  return {
    room,
    objection: (node) => {
      const { replicas, reason } = room(node);
      return replicas > 0 ? undefined : reason;
    },
  };
}

export const NO_CAP: Cap = { replicas: Number.POSITIVE_INFINITY, reason: "" };

/** The first, when they are equal. */
export const tighter = (first: Cap, second: Cap): Cap => (second.replicas < first.replicas ? second : first);

export const tightest = (caps: readonly Cap[]): Cap => caps.reduce(tighter, NO_CAP);
