/** The query parameters that routes of the hub's API share. Each list has its own beside these. */

import * as z from "zod";
import { DAY, parseDuration } from "../model/duration.ts";
import { messageOf } from "../model/errors.ts";
import { parseSelector } from "../model/selector.ts";
import { NameSchema } from "./validate.ts";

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

export const SinceSchema = parsedWith((text) => Math.min(parseDuration(text), 3650 * DAY)).optional();

export const ScopeSchema = z.strictObject({
  labelSelector: parsedWith(parseSelector)
    .optional()
    .describe("Only clusters whose labels match, in Kubernetes' syntax."),
  cluster: NameSchema.optional().describe("Only this cluster."),
  clusters: parsedWith((text) => text.split(","))
    .optional()
    .describe("Only these clusters, with commas between them. One that does not exist is left out."),
});

/** For the lists of what is in namespaces. */
export const NamespacedScopeSchema = ScopeSchema.extend({
  namespaceSelector: parsedWith(parseSelector)
    .optional()
    .describe("Only what is in namespaces whose own labels are known to match."),
});

export const HistoryQuerySchema = ScopeSchema.extend({
  since: SinceSchema.describe("How far back. 24h by default."),
  volume: z
    .string()
    .regex(/^[!-~]+$/)
    .optional()
    .describe("NAMESPACE/CLAIM: that volume's use instead."),
});

export type Scope = z.infer<typeof ScopeSchema>;
export type NamespacedScope = z.infer<typeof NamespacedScopeSchema>;
export type HistoryQuery = z.infer<typeof HistoryQuerySchema>;
