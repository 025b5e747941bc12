/** Schemas for the fields that Kubernetes objects have in common. Each keeps only what the agent reads. */

import * as z from "zod";
import { type Amounts, NO_AMOUNTS } from "../model/amounts.ts";
import { messageOf } from "../model/errors.ts";
import { Interner } from "../model/interner.ts";
import { parseQuantity } from "../model/quantity.ts";

const YEAR_10000 = Date.UTC(10_000, 0);

const quantities = new Interner<bigint>();

/** Kubernetes accepts a bare number as a quantity, and trims a quoted one. */
function readQuantity(value: unknown): bigint {
  if (typeof value !== "string" && typeof value !== "number") throw new Error("expected a quantity");
  const text = String(value).trim();
  const nanos = quantities.get(text, () => parseQuantity(text));
  if (nanos < 0n) throw new Error(`${text} is negative`);
  return nanos;
}

export const AmountsField = z
  .record(z.string(), z.unknown())
  .nullish()
  .transform((list, context): Amounts => {
    if (!list) return NO_AMOUNTS;
    const amounts = new Map<string, bigint>();
    for (const [name, value] of Object.entries(list)) {
      try {
        amounts.set(name, readQuantity(value));
      } catch (error) {
        context.issues.push({ code: "custom", message: messageOf(error), path: [name], input: value });
      }
    }
    return amounts;
  });

export const QuantityField = z
  .unknown()
  .optional()
  .transform((value, context) => {
    try {
      return value == null ? undefined : readQuantity(value);
    } catch (error) {
      context.issues.push({ code: "custom", message: messageOf(error), input: value });
      return z.NEVER;
    }
  });

export const TextField = z.string().nullish();
export const TextMapField = z.record(z.string(), z.string()).nullish();

/** A timestamp in milliseconds. Absent when there is none, or none that Kubernetes could have written. */
export function timeOf(text: string | null | undefined): number | undefined {
  const ms = Date.parse(text ?? "");
  return ms > 0 && ms < YEAR_10000 ? ms : undefined;
}

export const ConditionField = z.object({
  type: z.string(),
  status: z.string(),
  reason: TextField,
  message: TextField,
  lastTransitionTime: TextField,
});

export const ConditionsField = z.array(ConditionField).nullish();

export const NamespacedField = z.object({ name: z.string(), namespace: z.string().default("default") });
