/** The query parameters that routes share. */

import { matches, messageOf, NameSchema, parseSelector } from "@fleetstat/core";
import * as z from "zod";
import type { Member, Roster } from "../fleet/roster.ts";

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

export const ScopeSchema = z.strictObject({
  labelSelector: parsedWith(parseSelector)
    .optional()
    .describe("Only clusters whose labels match, in Kubernetes' syntax."),
  cluster: NameSchema.optional().describe("Only this cluster."),
});

export const LimitSchema = z.coerce
  .number()
  .int()
  .min(1)
  .max(5000)
  .default(500)
  .describe("The most items in one page.");
export const NameParamsSchema = z.object({ name: NameSchema });

export function membersIn(roster: Roster, { labelSelector = [], cluster }: z.infer<typeof ScopeSchema>): Member[] {
  if (cluster === undefined) return roster.select(labelSelector);
  return [roster.require(cluster)].filter(({ labels }) => matches(labelSelector, labels));
}
