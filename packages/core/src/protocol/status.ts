/** The status document: what an agent reports. It holds no clock reading, and its collections are maps. */

import * as z from "zod";
import type { Condition } from "../model/health.ts";
import { type Problem, SEVERITIES } from "../model/problems.ts";
import type { VolumeTotals } from "../model/storage.ts";
import { GpuStatusesSchema } from "./gpus.ts";
import { PoolStatusSchema } from "./pools.ts";
import { CountSchema, QuantitySchema, ResourceListSchema } from "./validate.ts";
import { ResilienceSchema } from "./whatif.ts";
import { WorkloadStatusSchema, WorkloadSummarySchema } from "./workloads.ts";

const resources = (description: string) => ResourceListSchema.describe(description);
const count = (description: string) => CountSchema.describe(description);
const names = (description: string) => z.array(z.string()).max(3).describe(description);

export const NodeCountsSchema = z.object({
  total: count("All nodes, virtual ones included."),
  ready: count("Nodes whose Ready condition is True."),
  notReady: count("Nodes whose Ready condition is anything else, or missing."),
  failed: count("Nodes with a pressure or NetworkUnavailable condition that is not False, ready or not."),
  cordoned: count("Nodes marked unschedulable."),
  virtual: count("Virtual-kubelet nodes. They and their pods are in no resource sum."),
  excused: count("Nodes that are not ready and play no part in health: joining, leaving or stopped.").optional(),
});

export const NodeSummarySchema = NodeCountsSchema.extend({
  readyNames: names("Up to three ready nodes: control-plane nodes first, then by name."),
  notReadyNames: names("Up to three nodes that are not ready, in the same order."),
});

export const ResourcesSchema = z.object({
  capacity: resources("Sum of the nodes' capacity."),
  allocatable: resources("Sum of what the nodes offer to pods."),
  requested: resources("Effective requests of the unfinished pods on those nodes, as the scheduler counts them."),
  limits: resources("Effective limits of the same pods. A container without a limit adds nothing."),
  available: resources("Allocatable less requested, summed over the nodes that can take new pods."),
  untainted: resources("The part of `available` that a pod with no tolerations can use.").optional(),
  placeholders: resources("The part of `requested` that pods of negative priority hold.").optional(),
  pending: resources("Requests of unfinished pods that have no node yet."),
  used: resources("What the kubelets measured. Absent when nothing was.").optional(),
  measured: resources("The allocatable of the nodes that were measured: what `used` is a share of.").optional(),
  unused: resources("Requested less used, of the pods that were measured. No namespace counts below zero.").optional(),
});

export const ConditionSchema = z.object({
  status: z.enum(["True", "False", "Unknown"]).describe("True when all is well."),
  reason: z.string().describe("One CamelCase word for programs."),
  message: z.string().describe("The same for people."),
}) satisfies z.ZodType<Condition>;

export const ProblemSchema = z.object({
  severity: z.enum(SEVERITIES).describe("How bad it is."),
  kind: z.string().describe("One CamelCase word for programs, such as NodeNotReady or PodsFailing."),
  subject: z.string().describe("What has it, such as node/NAME or deployment/NAMESPACE/NAME."),
  message: z.string().describe("For people."),
  since: z.iso.datetime().optional().describe("When it began, or else when the hub first knew of it."),
  pods: z
    .object({
      affected: count("Its pods that are at fault."),
      total: count("Its unfinished pods."),
      reason: z.string().describe("Such as CrashLoopBackOff, OOMKilled or Unschedulable."),
    })
    .optional()
    .describe("For a workload."),
  system: z.boolean().optional().describe("The cluster itself needs this workload, and none of its pods works."),
  stale: z.boolean().optional().describe("It is from the cluster's last known figures, and may have ended since."),
}) satisfies z.ZodType<Problem>;

export const ProblemCountsSchema = z.object({
  critical: count("Critical problems."),
  warning: count("Warnings."),
  notice: count("Notices."),
});

export const NodeStatusSchema = z.object({
  ready: z.boolean(),
  roles: z.array(z.string()).optional(),
  pool: z.string().optional(),
  zone: z.string().optional(),
  instanceType: z.string().optional(),
  kubeletVersion: z.string().optional(),
  runtime: z.string().optional(),
  kernel: z.string().optional(),
  osImage: z.string().optional(),
  architecture: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional().describe("Its own labels. Absent when they are not known."),
  omittedLabels: count("Labels that were left out, the longest keys first, to keep the report small.").optional(),
  taints: z.array(z.string()).optional().describe("Up to 8, as KEY=VALUE:EFFECT. Absent for none."),
  virtual: z.boolean().optional(),
  cordoned: z.boolean().optional(),
  phase: z.string().optional().describe("`Joining`, `Leaving` or `Stopped`: the node then plays no part in health."),
  problems: z.record(z.string(), z.string()).optional().describe("Node conditions that are not well, with the cause."),
  failed: z.boolean().optional().describe("Whether it counts as `failed`. It may have stopped saying of what."),
  initializing: z.string().optional().describe("A start-up taint that has stayed for too long."),
  ...ResourcesSchema.pick({ capacity: true, allocatable: true, requested: true, limits: true, used: true }).shape,
  available: resources("Allocatable less requested. Absent when the node cannot take new pods.").optional(),
});

const size = (description: string) => QuantitySchema.describe(description).optional();

export const VolumeTotalsSchema = z.object({
  claims: count("Persistent volume claims."),
  measured: count("Claims whose own use is known, and is in these sums."),
  shared: count("Claims on a filesystem that is not theirs alone. Only their requests are in these sums."),
  requested: size("What all the claims ask for."),
  capacity: size("The size of the measured claims' filesystems."),
  used: size("What is in use on them."),
  available: size("What can still be written to them."),
  ephemeral: size("What pods' emptyDir and configMap volumes use of the nodes' disks."),
}) satisfies z.ZodType<VolumeTotals>;

const FullnessSchema = z.object({
  percent: z
    .number()
    .min(0)
    .optional()
    .describe("How full it is, by its tightest measure. Absent when that is not known."),
  full: z.boolean().optional().describe("Whether that has reached the agent's --full-at."),
});

export const QuotaStatusSchema = FullnessSchema.extend({
  hard: resources("The limits in the quota's spec."),
  enforced: resources("The limits in its status, which Kubernetes goes by. Absent while they are the same.").optional(),
  omittedKeys: count("Keys that were left out, the least full first, to keep the report small.").optional(),
  used: resources("From the quota's status: what Kubernetes enforces. Absent while that is empty.").optional(),
  observed: resources("The agent's own count, for the keys that it counts."),
  scopes: z.array(z.string()).optional(),
  outOfSync: z
    .array(z.string())
    .optional()
    .describe("Keys whose status has lastingly differed from the spec or from `observed`."),
});

export const VolumeStatusSchema = FullnessSchema.extend({
  requested: QuantitySchema,
  phase: z.string().optional(),
  storageClass: z.string().optional(),
  capacity: size("As the kubelet measured it. This and the next five are absent where nothing was."),
  used: QuantitySchema.optional(),
  available: QuantitySchema.optional(),
  inodes: QuantitySchema.optional(),
  inodesUsed: QuantitySchema.optional(),
  inodesFree: QuantitySchema.optional(),
  shared: z.boolean().optional().describe("The figures are those of a larger filesystem, and are in no sum."),
  readOnly: z.boolean().optional().describe("It can only be mounted ReadOnlyMany, so it is never full."),
});

export const EphemeralVolumeStatusSchema = FullnessSchema.extend({
  used: QuantitySchema,
  limit: size("Its sizeLimit."),
});

const FullestSchema = z.object({
  total: CountSchema,
  full: CountSchema,
  fullest: z.record(z.string(), z.number()).describe("The few fullest, each with its percentage."),
});

export const NamespaceStatusSchema = z.object({
  ...ResourcesSchema.pick({ requested: true, limits: true, used: true, unused: true }).shape,
  measuredRequests: resources("The part of `requested` that `unused` covers: that of the measured pods.").optional(),
  labels: z.record(z.string(), z.string()).optional().describe("Its own labels. Absent when they are not known."),
  omittedLabels: count("Labels that were left out, the longest keys first, to keep the report small.").optional(),
  created: z.iso.datetime().optional().describe("Tells it from an earlier namespace of its name."),
  pending: ResourcesSchema.shape.pending.optional(),
  storage: VolumeTotalsSchema.optional(),
});

/** The part of the document whose size does not grow with the cluster. */
export const StatusSummarySchema = z.object({
  cluster: z.object({
    id: z.string().optional().describe("The UID of the kube-system namespace. Absent for a dump that lacks it."),
    version: z.string().optional().describe("The API server's version, as last known."),
    provider: z.string().optional().describe("`aks` on AKS, which its version does not show as EKS's and GKE's do."),
    savedAt: z.string().optional().describe("Only of a dump that is not fresh: the time as of which it is judged."),
  }),
  agent: z.object({
    namespace: z.string().optional(),
    version: z.string(),
    checkInSeconds: z
      .number()
      .optional()
      .describe("A change that is not one of health can take this long to be reported."),
    measurementSeconds: z.number().optional().describe("At a check-in, a measured figure is at most this old."),
  }),
  nodeSummary: NodeSummarySchema,
  resources: ResourcesSchema,
  pools: z.record(z.string(), PoolStatusSchema).optional().describe("By name. Up to 64, those with the most nodes."),
  gpus: GpuStatusesSchema.optional(),
  gpuNotes: z.array(z.string()).optional().describe("What `gpus` leaves out, or cannot be sure of."),
  unlimitedPods: z
    .object({ cpu: CountSchema, memory: CountSchema })
    .optional()
    .describe("Pods that have no limit on each resource. While there are any, `limits` is not a ceiling."),
  storage: VolumeTotalsSchema.optional(),
  quotaSummary: FullestSchema.extend({ outOfSync: CountSchema }).optional(),
  volumeSummary: FullestSchema.optional(),
  workloadSummary: WorkloadSummarySchema.optional().describe("Absent from an agent that reports no workloads."),
  coverage: z
    .object({ measuredNodes: CountSchema, totalNodes: CountSchema })
    .optional()
    .describe("How many of the kubelets answer. Absent until they have been asked."),
  kubeletVersions: z.record(z.string(), CountSchema).optional().describe("Nodes, for the 10 most common versions."),
  resilience: ResilienceSchema.optional().describe("Absent until the agent has worked it out."),
  conditions: z.record(z.string(), ConditionSchema),
  problems: z.record(z.string(), ProblemSchema).optional().describe("The 200 worst, by kind and subject."),
  omitted: z
    .object({
      problems: ProblemCountsSchema,
      resourceNames: count("Resources that pods ask for and no node offers."),
      pools: CountSchema,
      namespaces: CountSchema,
      quotas: CountSchema,
      volumes: CountSchema,
      workloads: CountSchema,
    })
    .partial()
    .optional()
    .describe("What the agent left out, so that nothing which a tenant makes can get its report refused."),
});

/** The per-object maps of the document, and the schema of one entry in each. */
export const ENTRY_SCHEMAS = {
  nodes: NodeStatusSchema,
  namespaces: NamespaceStatusSchema,
  quotas: QuotaStatusSchema,
  volumes: VolumeStatusSchema,
  ephemeralVolumes: EphemeralVolumeStatusSchema,
  workloads: WorkloadStatusSchema,
};

export const ClusterStatusSchema = StatusSummarySchema.extend({
  nodes: z.record(z.string(), NodeStatusSchema),
  namespaces: z.record(z.string(), NamespaceStatusSchema),
  quotas: z.record(z.string(), QuotaStatusSchema).describe("By NAMESPACE/NAME."),
  volumes: z.record(z.string(), VolumeStatusSchema).describe("By NAMESPACE/CLAIM."),
  ephemeralVolumes: z
    .record(z.string(), EphemeralVolumeStatusSchema)
    .describe("The 50 largest, by NAMESPACE/POD/VOLUME."),
  workloads: z.record(z.string(), WorkloadStatusSchema).optional().describe("By KIND/NAMESPACE/NAME."),
});

export type NodeCounts = z.infer<typeof NodeCountsSchema>;
export type NodeSummary = z.infer<typeof NodeSummarySchema>;
export type Resources = z.infer<typeof ResourcesSchema>;
export type NodeStatus = z.infer<typeof NodeStatusSchema>;
export type NamespaceStatus = z.infer<typeof NamespaceStatusSchema>;
export type QuotaStatus = z.infer<typeof QuotaStatusSchema>;
export type VolumeStatus = z.infer<typeof VolumeStatusSchema>;
export type EphemeralVolumeStatus = z.infer<typeof EphemeralVolumeStatusSchema>;
export type StatusSummary = z.infer<typeof StatusSummarySchema>;
export type ClusterStatus = z.infer<typeof ClusterStatusSchema>;

export type Collection = keyof typeof ENTRY_SCHEMAS;
export type Entry<Kind extends Collection> = z.infer<(typeof ENTRY_SCHEMAS)[Kind]>;
export const COLLECTIONS = Object.keys(ENTRY_SCHEMAS) as Collection[];

/** A node's entry without its figures. */
export type NodeDescription = Omit<NodeStatus, "capacity" | "allocatable" | "requested" | "limits">;
