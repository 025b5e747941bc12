import * as z from "zod";
import { formatAge, formatTimeLeft, SECOND } from "../model/index.ts";
import { type Token, TokenSchema } from "../protocol/access.ts";
import { listOf } from "../protocol/api.ts";
import { ageColumn, NONE, showLabels, textColumn } from "./cells.ts";
import { type Column, wide } from "./column.ts";

function showExpiry({ expires }: Token): string {
  if (expires === undefined) return "never";
  const leftMs = Date.parse(expires) - Date.now();
  return leftMs > 0 ? `in ${formatTimeLeft(leftMs)}` : "expired";
}

const columns: Column<Token>[] = [
  textColumn("ID", ({ id }) => id),
  textColumn("ROLE", ({ role }) => role),
  { header: "EXPIRES", text: showExpiry, fields: { expires: ({ expires }) => expires } },
  {
    header: "USES LEFT",
    text: ({ usesLeft }) => String(usesLeft ?? "any"),
    fields: { uses_left: ({ usesLeft }) => usesLeft },
  },
  ageColumn("AGE", ({ created }) => created),
  textColumn("CLUSTER", ({ name, replace }) => (replace ? `${name}(replace)` : name)),
  ...wide<Token>(textColumn("LABELS", ({ labels = {} }) => showLabels(labels))),
  textColumn("DESCRIPTION", ({ description, person }) => (person ? `session of ${person}` : description)),
  ageColumn("LAST USED", ({ lastUsed }) => lastUsed),
  {
    ...textColumn<Token>("SELECTOR", ({ selector }) => selector),
    wide: true,
    mattersFor: ({ selector }) => selector !== undefined,
  },
  {
    ...textColumn<Token>("NAMESPACE SELECTOR", ({ namespaceSelector }) => namespaceSelector),
    wide: true,
    mattersFor: ({ namespaceSelector }) => namespaceSelector !== undefined,
    fields: {},
    lastFields: () => ({ namespace_selector: ({ namespaceSelector }) => namespaceSelector }),
  },
  {
    header: "FORGET AFTER",
    text: ({ forgetAfterMs }) => (forgetAfterMs ? formatAge(forgetAfterMs) : NONE),
    fields: { forget_after_seconds: ({ forgetAfterMs }) => forgetAfterMs && forgetAfterMs / SECOND },
    wide: true,
    mattersFor: ({ forgetAfterMs }) => forgetAfterMs !== undefined,
  },
  ...wide<Token>(textColumn("CREATED BY", ({ createdBy }) => createdBy)),
  {
    ...textColumn<Token>("LAST REFUSAL", ({ lastRefusal }) => lastRefusal),
    wide: true,
    onlyWith: ({ lastRefusal }) => lastRefusal !== undefined,
    fields: {},
  },
];

export const TOKENS = {
  path: "tokens",
  summary: "Tokens, without their secrets (admin)",
  query: z.object({}),
  answer: listOf(TokenSchema),
  keyOf: ({ id }: Token): string => id,
  columns,
};
