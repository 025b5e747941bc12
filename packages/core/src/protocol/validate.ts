import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { messageOf } from "../model/errors.ts";
import { labelsError, nameError } from "../model/names.ts";
import { parseQuantity } from "../model/quantity.ts";
import { Refusal } from "./refusal.ts";

/** Parses input from outside, or refuses it and names the field at fault. */
export function validate<Schema extends z.ZodType>(schema: Schema, input: unknown, what: string): z.output<Schema> {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  // Only a failure pays for the better words.
  const [issue] = (schema.safeParse(input, { error: sayMissing }).error ?? result.error).issues;
  const field = toDotPath(issue?.path ?? []).slice(0, 300);
  throw new Refusal("Invalid", `${what}: ${field ? `${field}: ` : ""}${issue?.message}`);
}

const sayMissing: z.core.$ZodErrorMap = (issue) => {
  if (issue.input !== undefined) return undefined;
  return issue.code === "invalid_value" ? `is required; give one of ${issue.values.join(", ")}` : "is required";
};

/** As `validate`, but leaves the input as it came, with the fields that a newer peer has added. */
export function assertValid<Value>(schema: z.ZodType<Value>, input: unknown, what: string): asserts input is Value {
  validate(schema, input, what);
}

/** A check for a schema, from a function that returns or throws what is wrong with a value. */
export function rule<Value>(errorOf: (value: Value) => string | undefined): z.core.CheckFn<Value> {
  return ({ value, issues }) => {
    let message: string | undefined;
    try {
      message = errorOf(value);
    } catch (error) {
      message = messageOf(error);
    }
    if (message) issues.push({ code: "custom", message, input: value });
  };
}

export const NameSchema = z.string().check(rule(nameError));
export const LabelsSchema = z.record(z.string(), z.string()).check(rule(labelsError));
export const QuantitySchema = z.string().check(rule((text) => (parseQuantity(text) < 0n ? "is negative" : undefined)));
export const ResourceListSchema = z.record(z.string(), QuantitySchema);
export const CountSchema = z.int().min(0);
export const TimeSchema = z.iso.datetime();
/** What a person wrote, to be shown beside something. */
export const NoteSchema = z
  .string()
  .max(200)
  .regex(/^\P{Cc}*$/u, "must be one line of text");
