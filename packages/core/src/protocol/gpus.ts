/** GPUs by model and mode: a cluster's, and the fleet's. */

import * as z from "zod";
import { CountSchema, rule } from "./validate.ts";

export const MAX_GPU_MODELS = 32;
export const MAX_GPU_MODEL_LENGTH = 100;

const count = (description: string) => CountSchema.describe(description);

const GpuCountsSchema = z.object({
  total: count("All that the nodes and drivers publish, in whatever state."),
  allocated: count("Held by pods or claims."),
  available: count("Healthy, not allocated, and on a node that can take new pods."),
  unhealthy: count("Withdrawn by a device plugin, or tainted by a DRA driver."),
  stranded: count(
    "The part of `available` whose node has less than 500m of CPU or 1Gi of memory left, or no pod slot.",
  ),
  partlyUsed: count("The part of `allocated` of which DRA can still give a share or a partition."),
});

const GpuKindSchema = z.object({
  model: z.string().max(MAX_GPU_MODEL_LENGTH),
  mode: z.enum(["whole", "shared", "slice"]).describe("What one unit is: a GPU, a share of its time, or a part of it."),
});

const GpuStatusSchema = GpuKindSchema.extend(GpuCountsSchema.shape);

export const GpuStatusesSchema = z
  .record(z.string(), GpuStatusSchema)
  .check(rule((gpus) => (Object.keys(gpus).length > MAX_GPU_MODELS ? `over ${MAX_GPU_MODELS} models` : undefined)))
  .describe(`By model and mode. The ${MAX_GPU_MODELS} with the most units.`);

const NotesSchema = z
  .array(z.object({ cluster: z.string(), note: z.string() }))
  .describe("What the figures leave out, or cannot be sure of.");

export const GpuTotalsSchema = z.object({
  items: z.array(
    GpuStatusSchema.extend({
      clusters: count("Those that have any, and are not stale."),
      stale: GpuCountsSchema.describe("Those of stale clusters, which are in no other figure."),
    }),
  ),
  notes: NotesSchema,
});

export const ClusterGpusSchema = z.object({
  items: z.array(z.object({ cluster: z.string(), stale: z.boolean(), ...GpuStatusSchema.shape })),
  notes: NotesSchema,
});

export type GpuCounts = z.infer<typeof GpuCountsSchema>;
export type GpuKind = z.infer<typeof GpuKindSchema>;
export type GpuStatus = z.infer<typeof GpuStatusSchema>;
export type GpuTotals = z.infer<typeof GpuTotalsSchema>;
export type GpuTotal = GpuTotals["items"][number];
export type ClusterGpus = z.infer<typeof ClusterGpusSchema>;
export type PlacedGpus = ClusterGpus["items"][number];

export const GPU_FIGURES = GpuCountsSchema.keyof().options;

export function noGpus(): GpuCounts {
  return { total: 0, allocated: 0, available: 0, unhealthy: 0, stranded: 0, partlyUsed: 0 };
}

/** It saturates, so that one absurd node cannot make a report or an answer invalid. */
export function addGpus(sum: GpuCounts, counts: GpuCounts): void {
  for (const figure of GPU_FIGURES) sum[figure] = Math.min(sum[figure] + counts[figure], Number.MAX_SAFE_INTEGER);
}

/** A node's label has dashes where a DRA driver writes spaces, and both mean one model. */
export function gpuKey({ model, mode }: GpuKind): string {
  return `${model.replaceAll(" ", "-")}:${mode}`;
}
