import { showAmount, showQuotaKey } from "@fleetstat/core/format";
import { own, quotaKeys, tightestKey, toUnits } from "@fleetstat/core/model";
import type { QuotaStatus } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { fullnessColumn, textColumn, wide } from "./cells.ts";

export type NamedQuota = QuotaStatus & { name: string };

/** A figure of the quota's tightest key. */
function figureColumn(figure: "used" | "observed" | "hard"): Column<NamedQuota> {
  const keyOf = (quota: NamedQuota): string => tightestKey(quota)?.key ?? "";
  const quantity = (quota: NamedQuota): string | undefined =>
    figure === "hard" ? tightestKey(quota)?.hard : own(quota[figure], keyOf(quota));
  return {
    header: figure.toUpperCase(),
    text: (quota) => showAmount(keyOf(quota), quantity(quota)),
    fields: { [figure]: (quota) => toUnits(quantity(quota)) },
  };
}

export const quotaColumns: Column<NamedQuota>[] = [
  textColumn("NAME", ({ name }) => name),
  fullnessColumn(),
  textColumn("TIGHTEST", (quota) => tightestKey(quota)?.key),
  figureColumn("used"),
  figureColumn("observed"),
  figureColumn("hard"),
  {
    ...textColumn("OUT OF SYNC", ({ outOfSync }) => outOfSync?.join(",")),
    tone: ({ outOfSync }) => outOfSync && "yellow",
  },
  ...wide<NamedQuota>(
    textColumn("SCOPES", ({ scopes }) => scopes?.join(", ")),
    textColumn("ALL KEYS", (quota) => quotaKeys(quota).map(showQuotaKey).join(", ")),
  ),
];
