/** The hub's answers to operators. */

import * as z from "zod";
import { EVENT_TYPES } from "../model/events.ts";
import { HEALTHS } from "../model/health.ts";
import { CostSchema } from "./prices.ts";
import { SilenceSchema } from "./silence.ts";
import {
  ClusterStatusSchema,
  type Collection,
  type Entry,
  NodeCountsSchema,
  ProblemCountsSchema,
  ProblemSchema,
  ResourcesSchema,
  StatusSummarySchema,
  VolumeTotalsSchema,
} from "./status.ts";
import { CountSchema, LabelsSchema, ResourceListSchema, TimeSchema } from "./validate.ts";
import { ResilienceSchema } from "./whatif.ts";

export const HealthSchema = z
  .enum(HEALTHS)
  .describe(
    "Offline: the agent is silent, or has not confirmed the figures. Pending: no report yet. Critical: the API server is out of reach, reports are refused, or most nodes are not ready. Degraded: a node is unwell, or a system workload is down.",
  );

export const ClusterSchema = z.object({
  name: z.string(),
  labels: LabelsSchema,
  version: z.string().optional().describe("Of Kubernetes, as last known."),
  health: HealthSchema,
  partial: z
    .boolean()
    .optional()
    .describe("The caller sees only some of its namespaces. It then has their problems and silences, and no figures."),
  connected: z.boolean().optional().describe("Whether the agent's socket is open now."),
  stale: z.boolean().describe("Whether the figures are the last known ones rather than current."),
  enrolled: TimeSchema.optional(),
  revoked: TimeSchema.optional().describe("When its credential was revoked."),
  silence: SilenceSchema.optional().describe("Present while its new problems are not announced."),
  namespaceSilences: z.record(z.string(), SilenceSchema).optional().describe("The same, by namespace."),
  forgetAfterMs: CountSchema.optional().describe("It is deleted once it has been Offline this long."),
  conflict: z
    .object({ reason: z.string(), message: z.string(), since: TimeSchema })
    .optional()
    .describe("A recent refusal: a second agent, a clash of name or id, or a report that cannot be stored."),
  lastSeen: TimeSchema.optional().describe("When the hub last heard from the agent."),
  lastConfirmed: TimeSchema.optional().describe("How old the figures are: when the agent last said that they hold."),
  lastReport: TimeSchema.optional().describe("When the status last changed. An unchanged status is not sent."),
  revision: CountSchema.optional().describe("Grows with each stored report, and at no other time."),
  problemSummary: ProblemCountsSchema.extend({ worst: z.array(ProblemSchema) }).describe(
    "How many problems it has, and the worst three.",
  ),
  cost: CostSchema.optional(),
  status: StatusSummarySchema.omit({ problems: true, pools: true })
    .optional()
    .describe("Absent until the first report."),
});

export const DaysSchema = z
  .number()
  .optional()
  .describe("Days until full at the recent rate. Absent when it is not growing, or history is too short to tell.");

const ForecastSchema = z
  .object({
    cpu: DaysSchema,
    memory: DaysSchema,
    volumes: z.record(z.string(), z.number()),
    limits: z
      .object({ cpu: z.number(), memory: z.number() })
      .partial()
      .optional()
      .describe("What requests would reach, in cores and bytes."),
  })
  .describe(
    "When requests will reach what ordinary pods can use, with what autoscalers may add, and each growing volume its size.",
  );

export const ClusterDetailSchema = ClusterSchema.extend({
  problems: z.array(ProblemSchema).describe("Worst first: the agent's, and those that only the hub can know."),
  status: ClusterStatusSchema.optional(),
  forecast: ForecastSchema.optional(),
  poolCosts: z.record(z.string(), CostSchema).optional(),
});

export const FleetProblemSchema = z.object({
  cluster: z.string(),
  ...ProblemSchema.shape,
  silence: SilenceSchema.extend({ namespace: z.string().optional() })
    .optional()
    .describe("Its cluster's or its namespace's, whichever ends later."),
});

const EventFactsSchema = z
  .object({
    subject: z.string().describe("What changed: a workload, a pool, a condition, a resource, Kubernetes or the agent."),
    change: z.string().describe("Of a workload: `added`, `removed`, `version`, `template` or `replicas`."),
    from: z.string(),
    to: z.string(),
    problem: ProblemSchema.pick({ kind: true, subject: true, severity: true }),
    nodes: z.object({ count: CountSchema, names: z.array(z.string()).describe("Up to three of them.") }),
    folded: z.array(z.string()).describe("The nodes, or with `merge` the messages, that its own message sums up."),
    labels: z.record(z.string(), z.string().nullable()).describe("The labels that changed. Null: it was removed."),
    by: z.string().describe("The person, or the token, whose action it was."),
  })
  .partial();

export const FleetEventSchema = z.object({
  id: z.string().describe("Ids sort in the order in which the events were committed."),
  time: TimeSchema,
  cluster: z.string(),
  type: z.string().describe(`One of ${EVENT_TYPES.join(", ")}.`),
  severity: z.enum(["Normal", "Warning"]),
  message: z.string(),
  ...EventFactsSchema.shape,
});

const HistoryPointSchema = z.object({
  time: TimeSchema.describe("The start of its step."),
  clusters: CountSchema.describe("How many clusters have a sample in it. A stale one has none."),
  ...ResourcesSchema.pick({ capacity: true, allocatable: true, requested: true, used: true }).required().shape,
  measured: ResourcesSchema.shape.measured,
  peakRequested: ResourceListSchema.optional().describe(
    "With a step of a day: the sum of each cluster's highest sample.",
  ),
  peakUsed: ResourceListSchema.optional(),
});

export const HistorySchema = z.object({ stepSeconds: z.number(), items: z.array(HistoryPointSchema) });

export const HistorySeriesSchema = z.object({ cluster: z.string(), ...HistorySchema.shape });

export const LabelKeyUseSchema = z.object({ key: z.string(), clusters: CountSchema.describe("How many have it.") });

export const TotalsSchema = z.object({
  nodeSummary: NodeCountsSchema,
  resources: ResourcesSchema,
  storage: VolumeTotalsSchema.optional(),
});

export const FleetSchema = z.object({
  clusters: z
    .object({
      total: CountSchema,
      healthy: CountSchema,
      degraded: CountSchema,
      critical: CountSchema,
      offline: CountSchema,
      pending: CountSchema,
    })
    .describe("How many clusters have each health."),
  nodeSummary: NodeCountsSchema.describe("The nodes of the clusters whose figures are current."),
  resources: ResourcesSchema.describe("The resources of the clusters whose figures are current."),
  storage: VolumeTotalsSchema.optional().describe("Their claims and ephemeral volumes. Absent when they have none."),
  cost: CostSchema.optional(),
  stale: TotalsSchema.describe("The last known figures of the clusters that are stale."),
});

const GroupSchema = z.string().optional().describe("The value that the group shares. Absent for those that have none.");
export const FleetGroupSchema = FleetSchema.extend({ group: GroupSchema });
export const NodeGroupSchema = TotalsSchema.extend({ group: GroupSchema, stale: TotalsSchema });
export const NODE_GROUPINGS = [
  "pool",
  "zone",
  "instanceType",
  "kubeletVersion",
  "runtime",
  "kernel",
  "osImage",
  "architecture",
] as const;

/** Where an entry of a status document came from, when it is listed across the fleet. */
export const PlaceSchema = z.object({
  cluster: z.string(),
  name: z.string(),
  stale: ClusterSchema.shape.stale,
  lastConfirmed: ClusterSchema.shape.lastConfirmed,
});

export const RefreshSchema = z.object({
  unanswered: z.array(z.string()).describe("Clusters whose agents did not check in."),
});

/** One event of a watch. */
export const ChangesSchema = z.object({ clusters: z.array(z.string()) });

export function listOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    continue: z.string().optional().describe("Present when there may be more: pass it back as `continue`."),
    total: CountSchema.optional().describe("With `offset` or `sortBy`: how many items match."),
    uncounted: z.boolean().optional().describe("The hub stopped counting, so more than `total` may match."),
    labelsUnknownIn: z
      .array(z.string())
      .optional()
      .describe("With `namespaceSelector`: the clusters where it left out namespaces whose labels are not known."),
  });
}

export const ProblemsPageSchema = listOf(FleetProblemSchema).extend({
  omitted: CountSchema.optional().describe("How many more the agents have counted and not listed. Absent for none."),
  uncertainIn: z
    .array(z.string())
    .optional()
    .describe("For some namespaces only: the clusters that are stale or list only their worst, so may have more."),
});

export const ClusterResilienceSchema = PlaceSchema.omit({ name: true }).extend({
  ...ResilienceSchema.shape,
  asOf: TimeSchema.optional().describe("When the answer was last known to be true. Absent if its agent does not say."),
  whyUnknown: z.string().optional().describe("Why it has neither."),
});
export type ClusterResilience = z.infer<typeof ClusterResilienceSchema>;

export interface Page<Item> {
  items: Item[];
  continue?: string;
  total?: number;
  uncounted?: boolean;
  labelsUnknownIn?: string[];
}

export type Cluster = z.infer<typeof ClusterSchema>;
export type ClusterDetail = z.infer<typeof ClusterDetailSchema>;
export type Totals = z.infer<typeof TotalsSchema>;
export type Fleet = z.infer<typeof FleetSchema>;
export type FleetGroup = z.infer<typeof FleetGroupSchema>;
export type NodeGroup = z.infer<typeof NodeGroupSchema>;
export type NodeGrouping = (typeof NODE_GROUPINGS)[number];
export type Place = z.infer<typeof PlaceSchema>;
export type Placed<Kind extends Collection> = Place & Entry<Kind>;
export type PlacedVolume = Placed<"volumes"> & { daysUntilFull?: number };
export type FleetProblem = z.infer<typeof FleetProblemSchema>;
export type ProblemsPage = z.infer<typeof ProblemsPageSchema>;
export type EventFacts = z.infer<typeof EventFactsSchema>;
export type Refresh = z.infer<typeof RefreshSchema>;

export type Forecast = z.infer<typeof ForecastSchema>;
export type FleetEvent = z.infer<typeof FleetEventSchema>;
export type History = z.infer<typeof HistorySchema>;
export type HistoryPoint = z.infer<typeof HistoryPointSchema>;
export type HistorySeries = z.infer<typeof HistorySeriesSchema>;
export type LabelKeyUse = z.infer<typeof LabelKeyUseSchema>;
