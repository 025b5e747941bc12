import * as z from "zod";
import { showChange, showCovered, showGroupName, showHours, UNKNOWN } from "../format/index.ts";
import { parseDay, parseRangeStart } from "../model/index.ts";
import { NamespacedScopeSchema, parsedWith } from "../protocol/queries.ts";
import { DEFAULT_USAGE_DAYS, type Usage, type UsageGroup, UsageSchema } from "../protocol/usage.ts";
import { NONE } from "./cells.ts";
import type { Column, OnPage } from "./column.ts";
import { LabelKeySchema, NamespaceFilterSchema } from "./list.ts";

/** A group, or one of the sums below them. */
export type UsageRow = UsageGroup & { sum?: "idle" | "total" };

export const USAGE_MEASURES = ["cpuHours", "memoryGiBHours", "gpuHours", "cost"] as const;
export type UsageMeasure = (typeof USAGE_MEASURES)[number];

/** No namespace, and no label's value, has angle brackets. */
const nameOf = (row: UsageRow): string => (row.sum ? `<${row.sum}>` : showGroupName(row));

function hoursColumn(
  header: string,
  field: string,
  read: (row: UsageRow) => number | undefined,
  page: OnPage,
): Column<UsageRow> {
  const text = (row: UsageRow): string => {
    const hours = read(row);
    if (hours === undefined) return row.sum === "idle" ? NONE : UNKNOWN;
    return showHours(hours);
  };
  return { header, text, weight: read, fields: { [field]: read }, page };
}

function usedColumn(header: string, field: string, measure: "cpuHours" | "memoryGiBHours"): Column<UsageRow> {
  const column = hoursColumn(header, field, ({ used }) => used[measure], { title: PAGE_USED[measure], kind: "number" });
  const part = ({ measured, used }: UsageRow): string =>
    measured === undefined || used[measure] === undefined ? "" : ` (${showCovered(measured)} measured)`;
  return { ...column, text: (row) => column.text(row) + part(row) };
}

const PAGE_USED = { cpuHours: "Core-hours used", memoryGiBHours: "GiB-hours used" };

function costColumn(currency: string): Column<UsageRow> {
  const money = (amount: number): string =>
    `${amount.toLocaleString("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 })} ${currency}`;
  return {
    header: "COST",
    text: ({ cost, costAtLeast }) =>
      cost === undefined ? (costAtLeast && `over ${money(costAtLeast)}`) || UNKNOWN : money(cost),
    weight: ({ cost, costAtLeast }) => cost ?? costAtLeast,
    fields: { cost: ({ cost }) => cost, cost_at_least: ({ costAtLeast }) => costAtLeast, currency: () => currency },
    page: { title: "Cost", kind: "number" },
  };
}

function growthColumn(header: string, measure: UsageMeasure, title: string): Column<UsageRow> {
  const read = ({ growth }: UsageRow): number | undefined => growth?.[measure];
  const text = (row: UsageRow): string => {
    const share = read(row);
    if (share !== undefined) return showChange(share);
    if (!row.growth || row[measure] === undefined) return UNKNOWN;
    return row[measure] > 0 && !row.previous?.[measure] ? "new" : NONE;
  };
  const fields = { [header.toLowerCase().replace(" ", "_")]: read };
  return { header, text, weight: read, fields, page: { title, kind: "number" } };
}

function columnsOf({ since, until, currency, total }: Usage, by: string | undefined): Column<UsageRow>[] {
  const hasGpus = total.gpuHours > 0;
  const wideUnless = (matters: boolean, column: Column<UsageRow>): Column<UsageRow> =>
    matters ? column : { ...column, wide: true, page: undefined };
  return [
    {
      header: by?.toUpperCase() ?? "NAMESPACE",
      text: nameOf,
      fields: { [by ? `label_${by}` : "namespace"]: nameOf },
      page: { title: by ?? "Namespace", kind: "name" },
    },
    hoursColumn("CORE-HOURS", "cpu_hours", ({ cpuHours }) => cpuHours, { title: "Core-hours", kind: "number" }),
    usedColumn("CORE-HOURS USED", "cpu_hours_used", "cpuHours"),
    hoursColumn("GIB-HOURS", "memory_gib_hours", (row) => row.memoryGiBHours, { title: "GiB-hours", kind: "number" }),
    usedColumn("GIB-HOURS USED", "memory_gib_hours_used", "memoryGiBHours"),
    wideUnless(
      hasGpus,
      hoursColumn("GPU-HOURS", "gpu_hours", ({ gpuHours }) => gpuHours, { title: "GPU-hours", kind: "number" }),
    ),
    ...(currency ? [costColumn(currency), growthColumn("COST GROWTH", "cost", "Cost growth")] : []),
    wideUnless(!currency, growthColumn("CPU GROWTH", "cpuHours", "CPU growth")),
    wideUnless(!currency, growthColumn("MEMORY GROWTH", "memoryGiBHours", "Memory growth")),
    wideUnless(false, growthColumn("GPU GROWTH", "gpuHours", "GPU growth")),
    wideUnless(total.coverage < 1, {
      header: "COVERAGE",
      text: ({ coverage }) => showCovered(coverage),
      weight: ({ coverage }) => coverage,
      fields: { coverage: ({ coverage }) => coverage },
      lastFields: () => ({
        measured: ({ measured, used }) => measured ?? (used.cpuHours === undefined ? undefined : 1),
        since: () => since,
        until: () => until,
      }),
      page: { title: "Coverage", kind: "number minor" },
    }),
  ];
}

export const USAGE = {
  path: "usage",
  summary: "What namespaces requested and used over some days, and what that cost: an estimate from check-ins",
  query: NamespacedScopeSchema.extend({
    namespace: NamespaceFilterSchema,
    by: LabelKeySchema.optional().describe("The key of a label of namespaces. Without it, each namespace is a group."),
    since: parsedWith(parseRangeStart)
      .prefault(`${DEFAULT_USAGE_DAYS}d`)
      .describe("The first day, as YYYY-MM-DD in UTC; or how many days, such as 90d."),
    until: parsedWith(parseDay).optional().describe("The last day. Today by default."),
    daily: z.stringbool().optional().describe("Also each day's figures, for a chart."),
  }),
  answer: UsageSchema,
  keyOf: nameOf,
  columnsOf,
  /** A spreadsheet makes its own total, and would count this one twice. */
  rowsOf: ({ items, idle, total }: Usage, withTotal: boolean): UsageRow[] => [
    ...items,
    ...(idle ? [{ ...idle, sum: "idle" as const }] : []),
    ...(withTotal ? [{ ...total, sum: "total" as const }] : []),
  ],
};
