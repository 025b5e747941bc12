import { formatAge, SECOND } from "@fleetstat/core/model";
import type { Token } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { ageColumn, NONE, showLabels, textColumn, wide } from "./cells.ts";

function showExpiry({ expires }: Token): string {
  if (expires === undefined) return "never";
  const leftMs = Date.parse(expires) - Date.now();
  return leftMs > 0 ? `in ${formatAge(leftMs)}` : "expired";
}

export const tokenColumns: Column<Token>[] = [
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
    header: "FORGET AFTER",
    text: ({ forgetAfterMs }) => (forgetAfterMs ? formatAge(forgetAfterMs) : NONE),
    fields: { forget_after_seconds: ({ forgetAfterMs }) => forgetAfterMs && forgetAfterMs / SECOND },
    wide: true,
    mattersFor: ({ forgetAfterMs }) => forgetAfterMs !== undefined,
  },
  ...wide<Token>(textColumn("CREATED BY", ({ createdBy }) => createdBy)),
];
