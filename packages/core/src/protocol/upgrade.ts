/** What stands between a cluster and its next minor version. */

import * as z from "zod";
import { PROVIDERS } from "../model/support.ts";
import { UnansweredSchema, VERDICTS, VerdictSchema } from "./fit.ts";
import { MAX_REMARK_LENGTH, RemarksSchema } from "./scenario.ts";

/** Of an agent. The hub may add one. */
export const MAX_BLOCKERS = 40;

export const UpgradeQuestionSchema = z.object({ to: z.string().regex(/^\d+\.\d+$/) });

const BlockerSchema = z.object({
  subject: z.string().max(MAX_REMARK_LENGTH),
  message: z.string().max(MAX_REMARK_LENGTH),
  pool: z.string().max(MAX_REMARK_LENGTH).optional().describe("The one whose drain it is in the way of."),
  verdict: VerdictSchema.exclude(["yes"]).describe("`maybe` if it is not sure to block."),
});

export const UpgradePlanSchema = z.object({
  blockers: z
    .array(BlockerSchema)
    .max(MAX_BLOCKERS + 1)
    .describe("The sure ones first."),
  warnings: RemarksSchema.describe("What the drains would lose, and what they depend on."),
});

export const ClusterUpgradeSchema = z.object({
  cluster: z.string(),
  version: z.string().optional(),
  provider: z.enum(PROVIDERS).describe("Whose dates it goes by."),
  supportEnds: z.iso.date().optional().describe("The last day of standard support. Absent when that is not known."),
  to: z.string().optional(),
  verdict: z.enum([...VERDICTS, "unanswered"]).describe("`yes` also for a cluster that is there already."),
  ...UpgradePlanSchema.shape,
});

export const UpgradesSchema = z.object({
  items: z.array(ClusterUpgradeSchema).describe("Those whose support ends first come first."),
  ...UnansweredSchema.shape,
});

export type Blocker = z.infer<typeof BlockerSchema>;
export type UpgradeQuestion = z.infer<typeof UpgradeQuestionSchema>;
export type UpgradePlan = z.infer<typeof UpgradePlanSchema>;
export type ClusterUpgrade = z.infer<typeof ClusterUpgradeSchema>;
export type Upgrades = z.infer<typeof UpgradesSchema>;
