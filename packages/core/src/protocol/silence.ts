import * as z from "zod";
import { DAY } from "../model/duration.ts";
import { CountSchema, NameSchema, NoteSchema, TimeSchema } from "./validate.ts";

export const LONGEST_SILENCE_MS = 90 * DAY;

export const SilenceSchema = z.object({
  since: TimeSchema.describe("When it began."),
  until: TimeSchema.describe("When it ends."),
  by: z.string().describe("The person, or the token, that asked for it."),
  reason: z.string().optional().describe("Why."),
});

export const SilenceRequestSchema = z.strictObject({
  forMs: CountSchema.max(LONGEST_SILENCE_MS, "a silence lasts at most 90 days").describe("0 ends the silence."),
  reason: NoteSchema.optional(),
  namespace: NameSchema.optional().describe("Only the problems in this namespace."),
});

export type Silence = z.infer<typeof SilenceSchema>;
export type SilenceRequest = z.infer<typeof SilenceRequestSchema>;
