import * as z from "zod";
import { showAmount, showQuotaKey } from "../format/index.ts";
import { NEARLY_FULL_PERCENT, own, quotaKeys, tightestKey, toUnits } from "../model/index.ts";
import { ENTRY_SCHEMAS, type QuotaStatus } from "../protocol/status.ts";
import { nameColumn, textColumn } from "./cells.ts";
import { type Column, onPage, wide } from "./column.ts";
import { FULLEST_FIRST, FullnessFiltersSchema, fullnessColumn, isIn, isNearlyFull } from "./fullness.ts";
import { entryList, firstPart, type Named } from "./placed.ts";

type Row = Named<QuotaStatus>;

const keyOf = (quota: QuotaStatus): string => tightestKey(quota)?.key ?? "";
const showKeys = (quota: QuotaStatus): string[] => quotaKeys(quota).map(showQuotaKey);

/** A figure of the quota's tightest key. */
function figureColumn(figure: "used" | "observed" | "hard"): Column<Row> {
  const quantity = (quota: Row): string | undefined =>
    figure === "hard" ? tightestKey(quota)?.hard : own(quota[figure], keyOf(quota));
  return {
    header: figure.toUpperCase(),
    text: (quota) => showAmount(keyOf(quota), quantity(quota)),
    fields: { [figure]: (quota) => toUnits(quantity(quota)) },
  };
}

const columns: Column<Row>[] = [
  nameColumn("Quota"),
  fullnessColumn(),
  {
    ...textColumn<Row>("TIGHTEST", keyOf),
    page: { title: "Tightest key", kind: "name" },
    marks: (quota) => [{ kind: "code", text: keyOf(quota), hint: showKeys(quota).join("\n") }],
  },
  onPage(figureColumn("used"), "Used", undefined, "number"),
  onPage(figureColumn("observed"), "Counted by the agent", undefined, "number minor"),
  onPage(figureColumn("hard"), "Limit", undefined, "number"),
  {
    ...textColumn<Row>("OUT OF SYNC", ({ outOfSync }) => outOfSync?.join(",")),
    tone: ({ outOfSync }) => outOfSync && "warn",
    page: { title: "Status", sortBy: "-outOfSync", kind: "name" },
    marks: ({ outOfSync }) => [
      outOfSync
        ? { kind: "badge", tone: "warn", text: `Out of sync: ${outOfSync.join(", ")}` }
        : { kind: "muted", text: "In sync" },
    ],
  },
  ...wide<Row>(
    textColumn("SCOPES", ({ scopes }) => scopes?.join(", ")),
    textColumn("ALL KEYS", (quota) => showKeys(quota).join(", ")),
  ),
];

export const QUOTAS = entryList({
  collection: "quotas",
  path: "quotas",
  summary: "Resource quotas, fullest first",
  noun: "quota",
  nameForm: "NAMESPACE/NAME",
  namespaceOf: firstPart,
  item: ENTRY_SCHEMAS.quotas,
  ...FULLEST_FIRST,
  filters: FullnessFiltersSchema.extend({
    problems: z.stringbool().optional().describe("Only those that are nearly full or out of sync."),
  }),
  keep: (quota, { namespace, problems }) =>
    isIn(namespace, quota) && (!problems || isNearlyFull(quota) || quota.outOfSync !== undefined),
  words: (quota) => [keyOf(quota), quota.outOfSync && `out of sync: ${quota.outOfSync.join(", ")}`],
  sortKeys: { percent: ({ percent }) => percent, outOfSync: ({ outOfSync }) => outOfSync?.length },
  ownColumns: columns,
  page: { order: "Fullest first", problems: `Over ${NEARLY_FULL_PERCENT}% or out of sync` },
});
