/** The custom resources, made of the same schemas as the HTTP API. */

import {
  ClusterSchema,
  ConditionSchema,
  FleetSchema,
  HealthSchema,
  NodeSummarySchema,
  ProblemCountsSchema,
  ProblemSchema,
  ResilienceSchema,
  ResourcesSchema,
  SilenceSchema,
  TimeSchema,
  VolumeTotalsSchema,
} from "@fleetstat/core/protocol";
import * as z from "zod";

export const GROUP = "fleetstat.io";
export const VERSION = "v1alpha1";

/** An apply replaces such an object whole, so that nothing added by hand outlives the hub's next write. */
const ATOMIC = { "x-kubernetes-map-type": "atomic" };

export const KubeConditionSchema = ConditionSchema.extend({
  type: z.string().describe("What the condition is about."),
  lastTransitionTime: TimeSchema.describe("When the status last changed."),
  observedGeneration: z.int().optional().describe("The generation of the object that this was computed for."),
});

const conditions = (description: string) =>
  z
    .array(KubeConditionSchema)
    .meta({ description, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"] });

const DisplaySchema = z
  .object({
    nodes: z.string().describe("Ready nodes of all nodes."),
    cpu: z.string().describe("Requested cores of those allocatable."),
    memory: z.string().describe("Requested memory of that allocatable."),
  })
  .describe("Rounded text for kubectl's columns. Programs should read the other fields.");

export const FleetClusterStatusSchema = z.object({
  health: HealthSchema,
  stale: ClusterSchema.shape.stale,
  silence: SilenceSchema.optional().describe("Present while its new problems are not announced."),
  lastSeen: TimeSchema.describe(
    "When the hub last heard from the agent. While nothing else changes, it is refreshed every 15 minutes.",
  ),
  clusterId: z.string().describe("The UID of the cluster's kube-system namespace."),
  version: z.string().optional().describe("The version of the cluster's API server."),
  nodeSummary: NodeSummarySchema.optional().describe("The cluster's nodes, counted. Absent until the first report."),
  resources: ResourcesSchema.optional().describe("Quantities by resource name. Absent until the first report."),
  storage: VolumeTotalsSchema.optional().describe("The cluster's claims and ephemeral volumes, totalled."),
  fullest: z
    .array(
      z.object({
        kind: z.enum(["Quota", "Volume"]).describe("What it is."),
        name: z.string().describe("Its namespace and name."),
        percent: z.int().describe("How full it is."),
      }),
    )
    .optional()
    .describe("The fullest quotas and volumes, worst first: at most five of each."),
  fullestOmitted: z.int().optional().describe("How many quotas and volumes that list leaves out."),
  problems: z
    .array(ProblemSchema)
    .optional()
    .describe("What is wrong, worst first: at most 20. Absent when nothing is."),
  problemCounts: ProblemCountsSchema.optional().describe("How many problems it has in all."),
  resilience: ResilienceSchema.optional().describe("Whether it would survive the loss of its worst node and zone."),
  display: DisplaySchema.optional(),
  conditions: conditions(
    "Ready is True while the cluster is Healthy or Degraded. The others are the agent's, and True when all is well.",
  ),
});

export const ClusterSelectorSchema = z.object({
  matchLabels: z.record(z.string(), z.string()).optional().describe("Labels that a cluster must have."),
  matchExpressions: z
    .array(
      z.object({
        key: z.string().describe("A label's key."),
        operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist"]).describe("How the label relates to the values."),
        values: z.array(z.string()).optional().describe("Needed for In and NotIn, and not allowed otherwise."),
      }),
    )
    .optional()
    .describe("Requirements that a cluster's labels must all meet."),
});

export const FleetSpecSchema = z.object({
  clusterSelector: ClusterSelectorSchema.meta({
    ...ATOMIC,
    description: "Which clusters to total. Absent or empty, it selects all.",
  }).optional(),
});

export const FleetStatusSchema = FleetSchema.partial().extend({
  observedGeneration: z.int().describe("The generation of the spec that these totals are for."),
  lastChecked: TimeSchema.optional().describe(
    "Only on the Fleet named all: when the hub last looked. It moves each minute while the hub is alive.",
  ),
  display: DisplaySchema.optional(),
  conditions: conditions(
    "Ready is True while the selector is valid and every selected cluster is Healthy or Degraded.",
  ),
});

export const FleetClusterResourceSchema = z
  .object({
    status: FleetClusterStatusSchema.meta({
      ...ATOMIC,
      description: "The cluster as its agent last reported it.",
    }).optional(),
  })
  .describe(
    "One cluster that reports to the fleetstat hub, with the cluster's labels. The hub writes it, and undoes edits.",
  );

export const FleetResourceSchema = z
  .object({
    spec: FleetSpecSchema.describe("Which clusters the fleet has.").optional(),
    status: FleetStatusSchema.meta({ ...ATOMIC, description: "The totals, written by the hub." }).optional(),
  })
  .describe(
    "The total of the clusters that a selector picks. The hub keeps one named all, and fills in any that you create.",
  );

export type KubeCondition = z.infer<typeof KubeConditionSchema>;
export type FleetClusterStatus = z.infer<typeof FleetClusterStatusSchema>;
export type FleetStatus = z.infer<typeof FleetStatusSchema>;
