/** The description of a list: the hub serves it, the client reads it, and the CLI and the page show it. */

import * as z from "zod";
import { showLabelsUnknown } from "../format/index.ts";
import { labelKeyError, oneOf } from "../model/index.ts";
import type { Page } from "../protocol/api.ts";
import { parsedWith } from "../protocol/queries.ts";
import { rule } from "../protocol/validate.ts";
import type { Column } from "./column.ts";

/** The hub holds this many rows, and a page more, while it sorts. */
export const MAX_OFFSET = 100_000;

export interface List<Query, Answer extends Page<unknown>> {
  /** Under `/api/v1/`. */
  path: string;
  summary: string;
  query: z.ZodType<Query>;
  answer: z.ZodType<Answer>;
  /** What a reader must know beside the rows, such as what they leave out. */
  note?(answer: Answer): string | undefined;
}

/** All that there is to say beside the rows of any list. */
export function notesOf<Answer extends Page<unknown>>(
  { note }: Pick<List<unknown, NoInfer<Answer>>, "note">,
  answer: Answer,
): string | undefined {
  const { labelsUnknownIn } = answer;
  return [note?.(answer), labelsUnknownIn && showLabelsUnknown(labelsUnknownIn)].filter(Boolean).join(" ") || undefined;
}

export type QueryOf<Of extends { query: z.ZodType }> = z.infer<Of["query"]>;
export type AnswerOf<Of extends { answer: z.ZodType }> = z.infer<Of["answer"]>;

export interface Table<Row> {
  /** Tells a row from the others. */
  keyOf(row: Row): string;
  columns: Column<Row>[];
}

export type SortValue = string | number | undefined;

/** Declared as a method, so that lists of any kind of row can be handled alike. */
export type SortKey<Row> = { read(row: Row): SortValue }["read"];

/** How the hub searches and sorts the rows of a list. */
export interface Browsable<Row> {
  words(row: Row): (string | undefined)[];
  sortKeys: Record<string, SortKey<Row>>;
}

export interface Sorting {
  key: string;
  descending: boolean;
}

export const LimitSchema = z.coerce
  .number()
  .int()
  .min(1)
  .max(5000)
  .default(500)
  .describe("The most items in one page.");

export const SearchSchema = parsedWith((text) => text.trim().toLowerCase())
  .optional()
  .describe("Only items that have this text, or each word of it, among their words, in any case.");

export const LabelKeySchema = z.string().check(rule(labelKeyError));

export const NamespaceFilterSchema = z.string().optional().describe("Only what is in this namespace.");

/** The parameters that let a reader search, sort and leaf through a list that it does not hold. */
export function browsing({ sortKeys }: Pick<Browsable<never>, "sortKeys">) {
  const keys = Object.keys(sortKeys);
  const sorting = (text: string): Sorting => ({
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

export type BrowseQuery = z.infer<z.ZodObject<ReturnType<typeof browsing>>>;
