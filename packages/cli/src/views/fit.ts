import { type FitRow, fitVerdict, showFitLimits, showFitReplicas, UNKNOWN } from "@fleetstat/core/format";
import type { Column } from "../output/column.ts";
import { textColumn } from "./cells.ts";

const VERDICT_TONES = { yes: "green", maybe: "yellow", no: "red", unanswered: "dim" } as const;

export function fitColumns(wanted: number): Column<FitRow>[] {
  return [
    textColumn("CLUSTER", ({ name }) => name),
    {
      header: "REPLICAS",
      text: ({ fit }) => (fit ? showFitReplicas(fit) : UNKNOWN),
      fields: { replicas: ({ fit }) => fit?.replicas, exact: ({ fit }) => fit?.exact },
    },
    { header: "FITS", text: (row) => fitVerdict(row, wanted), tone: (row) => VERDICT_TONES[fitVerdict(row, wanted)] },
    textColumn("LIMITED BY", showFitLimits),
  ];
}
