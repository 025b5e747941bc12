/** The query parameters of the hub's API. */

import * as z from "zod";
import { DAY, parseDuration } from "../model/duration.ts";
import { messageOf } from "../model/errors.ts";
import { EVENT_SEVERITIES, EVENT_TYPES } from "../model/events.ts";
import { HEALTHS } from "../model/health.ts";
import { labelKeyProblem, oneOf } from "../model/names.ts";
import { SEVERITIES } from "../model/problems.ts";
import { parseSelector } from "../model/selector.ts";
import { versionNumbers } from "../model/version.ts";
import { NODE_GROUPINGS } from "./api.ts";
import { SORT_KEYS, type Sorting } from "./sorting.ts";
import { NameSchema, rule } from "./validate.ts";

/** Text that a parser turns into a value. What the parser throws is the refusal. */
export function parsedWith<Value>(
  parse: (text: string) => Value,
): z.ZodPipe<z.ZodString, z.ZodTransform<Value, string>> {
  return z.string().transform((text, context) => {
    try {
      return parse(text);
    } catch (error) {
      context.issues.push({ code: "custom", message: messageOf(error), input: text });
      return z.NEVER;
    }
  });
}

const LimitSchema = z.coerce.number().int().min(1).max(5000).default(500).describe("The most items in one page.");
const SinceSchema = parsedWith((text) => Math.min(parseDuration(text), 3650 * DAY)).optional();

export const ScopeSchema = z.strictObject({
  labelSelector: parsedWith(parseSelector)
    .optional()
    .describe("Only clusters whose labels match, in Kubernetes' syntax."),
  cluster: NameSchema.optional().describe("Only this cluster."),
  clusters: parsedWith((text) => text.split(","))
    .optional()
    .describe("Only these clusters, with commas between them. One that does not exist is left out."),
});

/** The hub holds this many rows, and a page more, while it sorts. */
export const MAX_OFFSET = 100_000;

const SearchSchema = parsedWith((text) => text.trim().toLowerCase())
  .optional()
  .describe("Only items that have this text among their words, in any case.");

/** What lets a reader search, sort and leaf through a list that it does not hold. */
function browsing<Key extends string>(keys: readonly Key[]) {
  const sorting = (text: string): Sorting<Key> => ({
    key: oneOf(keys, text.replace(/^-/, "")),
    descending: text.startsWith("-"),
  });
  return {
    search: SearchSchema,
    sortBy: parsedWith(sorting)
      .optional()
      .describe(`One of ${keys.join(", ")}; with a - before it, descending. Items that lack it come last.`),
    offset: z.coerce
      .number()
      .int()
      .min(0)
      .max(MAX_OFFSET)
      .optional()
      .describe("Skips this many. With it or `sortBy`, the answer has a `total`."),
    limit: LimitSchema,
    continue: z.string().optional(),
  };
}

const LabelKeySchema = z.string().check(rule(labelKeyProblem));
const NamespaceSchema = z.string().optional().describe("Only what is in this namespace.");

const ClusterFilterSchema = ScopeSchema.extend({
  search: SearchSchema,
  health: parsedWith((text) => oneOf(HEALTHS, text))
    .optional()
    .describe("Only clusters with this health."),
  problems: z.stringbool().optional().describe("Only clusters that are not Healthy, or have a Warning or worse."),
});

export const FleetGroupsQuerySchema = ClusterFilterSchema.extend({
  by: LabelKeySchema.describe(
    "The label's key. Where no cluster has a label `version`, that is the version of Kubernetes.",
  ),
});

export const ClustersQuerySchema = ClusterFilterSchema.extend({
  ...browsing(SORT_KEYS.clusters),
  names: z.string().optional().describe("The same as `clusters`."),
  groupBy: LabelKeySchema.optional().describe("Keeps clusters together by their value of this label, before `sortBy`."),
});

const EntriesSchema = ScopeSchema.extend({ name: z.string().optional().describe("Only entries of this name.") });

export const NamespacesQuerySchema = EntriesSchema.extend(browsing(SORT_KEYS.namespaces));
export const NamespaceGroupsQuerySchema = EntriesSchema.extend({
  by: LabelKeySchema.describe("The key of a label of namespaces."),
  ...browsing(SORT_KEYS.namespaceGroups),
});

export const ResilienceQuerySchema = ScopeSchema.extend({
  problems: z
    .stringbool()
    .optional()
    .describe("Only clusters that may not survive the loss of one of several nodes or zones."),
  limit: LimitSchema,
  continue: z.string().optional(),
});
export type ResilienceQuery = z.infer<typeof ResilienceQuerySchema>;

export const PoolsQuerySchema = EntriesSchema.extend(browsing(SORT_KEYS.pools));
export type PoolsQuery = z.infer<typeof PoolsQuerySchema>;

const FullestSchema = EntriesSchema.extend({
  namespace: NamespaceSchema,
  over: z.coerce.number().min(0).optional().describe("Only those at least this full, in percent."),
});

export const QuotasQuerySchema = FullestSchema.extend({
  ...browsing(SORT_KEYS.quotas),
  problems: z.stringbool().optional().describe("Only those that are nearly full or out of sync."),
});

export const VolumesQuerySchema = FullestSchema.extend({
  ...browsing(SORT_KEYS.volumes),
  problems: z.stringbool().optional().describe("Only those that are nearly full, or soon will be."),
});

export const EphemeralVolumesQuerySchema = FullestSchema.extend(browsing(SORT_KEYS.ephemeralVolumes));

const NodeFilterSchema = z.object({
  notReady: z.stringbool().optional().describe("Only nodes that are not ready."),
  problems: z.stringbool().optional().describe("Only nodes that are not ready or are unwell."),
  kubeletOlderThan: z.string().refine(versionNumbers, "expected a version such as 1.33").optional(),
  pool: z.string().optional().describe("Only nodes of this pool."),
  zone: z.string().optional().describe("Only nodes in this zone."),
});

export const NodesQuerySchema = EntriesSchema.extend({ ...NodeFilterSchema.shape, ...browsing(SORT_KEYS.nodes) });
export const NodeGroupsQuerySchema = ScopeSchema.extend({ ...NodeFilterSchema.shape, by: z.enum(NODE_GROUPINGS) });

export const ProblemsQuerySchema = ScopeSchema.extend({
  severity: parsedWith((text) => oneOf(SEVERITIES, text))
    .optional()
    .describe("Only those at least this bad: critical, warning or notice."),
  namespace: NamespaceSchema,
  ...browsing(SORT_KEYS.problems),
});

export const EventsQuerySchema = ScopeSchema.extend({
  since: SinceSchema.describe("How far back, such as 2h."),
  severity: parsedWith((text) => oneOf(EVENT_SEVERITIES, text))
    .optional()
    .describe("Only normal or warning events; or critical, for the warnings that tell of something Critical."),
  type: parsedWith((text) => text.split(",").map((type) => oneOf(EVENT_TYPES, type)))
    .optional()
    .describe("Only these types, with commas between them."),
  merge: z
    .stringbool()
    .optional()
    .describe("Folds events that tell one story, such as a rack's nodes failing, into one."),
  ...browsing(SORT_KEYS.events),
  continue: z.string().regex(/^\w*$/).optional(),
});

export const HistoryQuerySchema = ScopeSchema.extend({
  since: SinceSchema.describe("How far back. 24h by default."),
  volume: z
    .string()
    .regex(/^[!-~]+$/)
    .optional()
    .describe("NAMESPACE/CLAIM: that volume's use instead."),
});

export const HistorySeriesQuerySchema = HistoryQuerySchema.extend({
  limit: z.coerce.number().int().min(1).max(100).default(20).describe("The most clusters in one page."),
  continue: z.string().default(""),
});

export type Scope = z.infer<typeof ScopeSchema>;
export type FleetGroupsQuery = z.infer<typeof FleetGroupsQuerySchema>;
export type ClustersQuery = z.infer<typeof ClustersQuerySchema>;
export type ClusterFilter = z.infer<typeof ClusterFilterSchema>;
export type NamespacesQuery = z.infer<typeof NamespacesQuerySchema>;
export type NamespaceGroupsQuery = z.infer<typeof NamespaceGroupsQuerySchema>;
export type QuotasQuery = z.infer<typeof QuotasQuerySchema>;
export type VolumesQuery = z.infer<typeof VolumesQuerySchema>;
export type EphemeralVolumesQuery = z.infer<typeof EphemeralVolumesQuerySchema>;
export type NodeFilter = z.infer<typeof NodeFilterSchema>;
export type NodesQuery = z.infer<typeof NodesQuerySchema>;
export type NodeGroupsQuery = z.infer<typeof NodeGroupsQuerySchema>;
export type ProblemsQuery = z.infer<typeof ProblemsQuerySchema>;
export type EventsQuery = z.infer<typeof EventsQuerySchema>;
export type HistoryQuery = z.infer<typeof HistoryQuerySchema>;
export type HistorySeriesQuery = z.infer<typeof HistorySeriesQuerySchema>;
