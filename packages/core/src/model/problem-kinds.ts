import { own } from "./json.ts";

/** The ways in which the hub treats some kinds of problem apart. */
interface Traits {
  /** It is about the agent, so the hub knows whether it lasts without hearing from one. */
  ofAgent?: true;
  /** It is why the figures are stale, and so is current itself. */
  neverStale?: true;
  /** Only a poll of the kubelets can tell that it has ended. */
  measured?: true;
  /** It is no event: every cluster has it for a while, and nothing has happened. */
  unlogged?: true;
}

/** Every kind of problem. Among those of one severity, people should look at them in this order. */
const KINDS = {
  AgentOffline: { ofAgent: true },
  AgentRevoked: { ofAgent: true },
  ReportRefused: { ofAgent: true },
  ApiServerUnreachable: { neverStale: true },
  AgentConflict: { ofAgent: true },
  NoNodes: {},
  NodeNotReady: {},
  NodeCondition: {},
  NodeNotInitialized: {},
  VolumeFull: { measured: true },
  WorkloadUnavailable: {},
  PodsFailing: {},
  PoolCannotGrow: {},
  PodsUnschedulable: {},
  RolloutStuck: {},
  GpusMissing: {},
  PodsStuckTerminating: {},
  NodeStuckDeleting: {},
  ClaimUnbound: {},
  VolumeFilling: {},
  CapacityRunningOut: {},
  ObjectUnreadable: {},
  VersionSkew: {},
  SupportEnding: {},
  WouldNotSurvive: {},
  CannotRollOut: {},
  QuotaFull: {},
  QuotaOutOfSync: {},
  NodeStopped: {},
  KubeletsNotMeasured: { measured: true },
  CollectionNotRead: {},
  ConditionFailing: {},
  NoReport: { ofAgent: true, unlogged: true },
} satisfies Record<string, Traits>;

export type ProblemKind = keyof typeof KINDS;

export const PROBLEM_KINDS = Object.keys(KINDS) as ProblemKind[];

/** A kind that only a newer agent knows has none. */
export function traitsOf({ kind }: { kind: string }): Traits {
  return own<Traits>(KINDS, kind) ?? {};
}
