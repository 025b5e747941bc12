/** The status document: what an agent reports. It holds no clock reading, and its collections are maps. */

import * as z from "zod";
import { CountSchema, ResourceListSchema } from "./validate.ts";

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
  pending: resources("Requests of unfinished pods that have no node yet."),
  used: resources("What the kubelets measured. Absent when nothing was.").optional(),
});

export const ConditionSchema = z.object({
  status: z.enum(["True", "False", "Unknown"]).describe("True when all is well."),
  reason: z.string().describe("One CamelCase word for programs."),
  message: z.string().describe("The same for people."),
});

export const NodeStatusSchema = z.object({
  ready: z.boolean(),
  roles: z.array(z.string()).optional(),
  pool: z.string().optional(),
  zone: z.string().optional(),
  instanceType: z.string().optional(),
  kubeletVersion: z.string().optional(),
  virtual: z.boolean().optional(),
  cordoned: z.boolean().optional(),
  phase: z.string().optional().describe("`Joining` or `Leaving`: the node then plays no part in health."),
  problems: z.record(z.string(), z.string()).optional().describe("Node conditions that are not well, with the cause."),
  ...ResourcesSchema.pick({ capacity: true, allocatable: true, requested: true, limits: true, used: true }).shape,
  available: resources("Allocatable less requested. Absent when the node cannot take new pods.").optional(),
});

export const NamespaceStatusSchema = z.object({
  ...ResourcesSchema.pick({ requested: true, limits: true, used: true }).shape,
  pending: ResourcesSchema.shape.pending.optional(),
});

/** The part of the document whose size does not grow with the cluster. */
export const StatusSummarySchema = z.object({
  cluster: z.object({
    id: z.string().optional().describe("The UID of the kube-system namespace. Absent for a dump that lacks it."),
    version: z.string().optional().describe("The API server's version, as last known."),
  }),
  agent: z.object({ namespace: z.string().optional(), version: z.string() }),
  nodeSummary: NodeSummarySchema,
  resources: ResourcesSchema,
  unlimitedPods: z
    .object({ cpu: CountSchema, memory: CountSchema })
    .optional()
    .describe("Pods that have no limit on each resource. While there are any, `limits` is not a ceiling."),
  conditions: z.record(z.string(), ConditionSchema),
});

/** The per-object maps of the document, and the schema of one entry in each. */
export const ENTRY_SCHEMAS = { nodes: NodeStatusSchema, namespaces: NamespaceStatusSchema };

export const ClusterStatusSchema = StatusSummarySchema.extend({
  nodes: z.record(z.string(), NodeStatusSchema),
  namespaces: z.record(z.string(), NamespaceStatusSchema),
});

export type NodeCounts = z.infer<typeof NodeCountsSchema>;
export type NodeSummary = z.infer<typeof NodeSummarySchema>;
export type Resources = z.infer<typeof ResourcesSchema>;
export type Condition = z.infer<typeof ConditionSchema>;
export type Conditions = Record<string, Condition>;
export type NodeStatus = z.infer<typeof NodeStatusSchema>;
export type NamespaceStatus = z.infer<typeof NamespaceStatusSchema>;
export type StatusSummary = z.infer<typeof StatusSummarySchema>;
export type ClusterStatus = z.infer<typeof ClusterStatusSchema>;

export type Collection = keyof typeof ENTRY_SCHEMAS;
export type Entry<Kind extends Collection> = z.infer<(typeof ENTRY_SCHEMAS)[Kind]>;
export const COLLECTIONS = Object.keys(ENTRY_SCHEMAS) as Collection[];
