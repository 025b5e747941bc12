/** What the agent reads of a kubelet's /stats/summary. Figures are bytes and nanocores, exact up to 2^53, and near enough beyond. */

import { validate } from "@fleetstat/core/protocol";
import * as z from "zod";

const Figure = z
  .number()
  .min(0)
  .max(2 ** 64)
  .transform(Math.round)
  .nullish();
const RefSchema = z.object({ name: z.string(), namespace: z.string() });

const FilesystemSchema = z.object({
  capacityBytes: Figure,
  usedBytes: Figure,
  availableBytes: Figure,
  inodes: Figure,
  inodesUsed: Figure,
  inodesFree: Figure,
});

const UsageSchema = z.object({
  cpu: z.object({ time: z.string().nullish(), usageNanoCores: Figure, usageCoreNanoSeconds: Figure }).nullish(),
  memory: z.object({ workingSetBytes: Figure }).nullish(),
});

const SummarySchema = z.object({
  node: UsageSchema.extend({ nodeName: z.string().nullish(), fs: FilesystemSchema.nullish() }),
  pods: z
    .array(
      UsageSchema.extend({
        podRef: RefSchema.extend({ uid: z.string().nullish() }),
        startTime: z.string().nullish(),
        volume: z.array(FilesystemSchema.extend({ name: z.string().nullish(), pvcRef: RefSchema.nullish() })).nullish(),
      }),
    )
    .nullish(),
});

export type Filesystem = z.infer<typeof FilesystemSchema>;
export type KubeletUsage = z.infer<typeof UsageSchema>;
export type KubeletSummary = z.infer<typeof SummarySchema>;

export function parseSummary(text: string, node: string): KubeletSummary {
  const summary = validate(SummarySchema, JSON.parse(text), "the summary");
  // A cloud can give a dead node's address to a new one.
  if ((summary.node.nodeName || node) !== node) throw new Error("the summary is another node's");
  return summary;
}
