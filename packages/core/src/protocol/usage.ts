/** What namespaces requested and used over a range of days, and what that cost. */

import * as z from "zod";
import { listOf } from "./api.ts";
import { NamespaceGroupSchema } from "./namespace-groups.ts";

export const DEFAULT_USAGE_DAYS = 30;

const ShareSchema = z.number().describe("From 0 to 1.");

const HoursSchema = z.object({
  cpuHours: z.number(),
  memoryGiBHours: z.number(),
  gpuHours: z.number().describe("Of whole cards: a share or a slice counts as its part of one."),
  cost: z.number().optional().describe("Absent with no prices, and when one of the machines has none."),
});

const ProcessorAndMemorySchema = HoursSchema.pick({ cpuHours: true, memoryGiBHours: true });

const FiguresSchema = HoursSchema.extend({
  used: ProcessorAndMemorySchema.partial().describe("Empty when nothing was measured."),
  measured: ShareSchema.optional().describe("The share of `cpuHours` that `used` covers. Absent when that is all."),
  costAtLeast: z.number().optional().describe("In place of `cost`: its part of the machines that have a price."),
});

const SumSchema = FiguresSchema.extend({
  coverage: ShareSchema.describe("The share of its clusters' time for which the hub had current figures."),
  previous: HoursSchema.optional().describe("As many days before. Absent when it had nothing then."),
  growth: HoursSchema.partial()
    .optional()
    .describe("Since then, by the hour: 0.1 is a tenth more. Absent where gaps leave that in doubt."),
  days: z
    .array(FiguresSchema.nullable())
    .optional()
    .describe("With `daily`, for the largest groups: one for each day, and null where nothing was recorded."),
});

export const UsageGroupSchema = NamespaceGroupSchema.pick({ group: true, labelUnknown: true }).extend(SumSchema.shape);

export const UsageSchema = listOf(UsageGroupSchema)
  .pick({ items: true, labelsUnknownIn: true })
  .extend({
    since: z.iso.date(),
    until: z.iso.date().describe("The last day, which is included."),
    idle: SumSchema.extend({ reserved: ProcessorAndMemorySchema.describe("The part that nodes keep from pods.") })
      .optional()
      .describe("What the nodes had and nobody requested. Absent when only some namespaces are counted."),
    total: SumSchema.describe("The items and `idle` together."),
    coverage: SumSchema.shape.coverage,
    gaps: z.array(z.object({ cluster: z.string(), coverage: ShareSchema })).describe("The ten worst covered clusters."),
    recordedSince: z.iso.date().optional().describe("When the first of the clusters joined, if that is in the range."),
    currency: z.string().optional(),
    unpriced: z.array(z.string()).optional().describe("Some of the machines that have no price."),
  });

export type UsageFigures = z.infer<typeof FiguresSchema>;
export type UsageSum = z.infer<typeof SumSchema>;
export type UsageGroup = z.infer<typeof UsageGroupSchema>;
export type Usage = z.infer<typeof UsageSchema>;
