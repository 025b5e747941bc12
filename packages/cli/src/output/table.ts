import { csvFields, renderCsv } from "@fleetstat/core/csv";
import { printable } from "@fleetstat/core/format";
import type { Column, Tone } from "@fleetstat/core/lists";
import type { OutputFlags } from "./formats.ts";
import { paint } from "./print.ts";

const GAP = 3;

/** Aligns cells under each other. `widths` grows to fit them, so that later lines can line up with these. */
export function align(
  lines: readonly (readonly (readonly [text: string, tone?: Tone])[])[],
  widths: number[] = [],
): string[] {
  const safe = lines.map((cells) => cells.map(([text, tone]) => ({ text: printable(text), tone })));
  for (const cells of safe)
    for (const [index, { text }] of cells.entries()) widths[index] = Math.max(widths[index] ?? 0, text.length);
  return safe.map((cells) =>
    cells
      .map(({ text, tone }, index) => paint(text, tone) + " ".repeat((widths[index] ?? 0) - text.length + GAP))
      .join("")
      .trimEnd(),
  );
}

export function renderTable<Row>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  flags: OutputFlags = {},
  widths?: number[],
): string[] {
  if (flags.output === "csv") return renderCsv(csvFields(columns, rows), rows, flags.headers);
  const shown = columns.filter(
    ({ wide, csvOnly, onlyWith }) =>
      !csvOnly && (!wide || flags.output === "wide") && (!onlyWith || rows.some(onlyWith)),
  );
  const body = rows.map((row) => shown.map(({ text, tone }) => [text(row), tone?.(row)] as const));
  return align(flags.headers === false ? body : [shown.map(({ header }) => [header] as const), ...body], widths);
}
