import { type FitRow, showFitLimits, showFitReplicas, UNKNOWN, type WorkloadRow } from "@fleetstat/core/format";
import type { Column } from "../output/column.ts";
import { textColumn } from "./cells.ts";

export const VERDICT_TONES = { yes: "green", maybe: "yellow", no: "red", unanswered: "dim" } as const;

export const FIT_COLUMNS: Column<FitRow>[] = [
  textColumn("CLUSTER", ({ name }) => name),
  {
    header: "REPLICAS",
    text: ({ fit }) => (fit ? showFitReplicas(fit) : UNKNOWN),
    fields: { replicas: ({ fit }) => fit?.replicas, exact: ({ fit }) => fit?.exact },
  },
  { header: "FITS", text: ({ verdict }) => verdict, tone: ({ verdict }) => VERDICT_TONES[verdict] },
  { header: "LIMITED BY", text: showFitLimits },
];

export const WORKLOAD_COLUMNS: Column<WorkloadRow>[] = [
  textColumn("CLUSTER", ({ cluster }) => cluster),
  textColumn("WORKLOAD", ({ name }) => name),
  {
    header: "PLACED",
    text: ({ placed, wanted }) => `${placed}/${wanted}`,
    tone: ({ placed, wanted }) => (placed < wanted ? "red" : undefined),
  },
  { header: "LIMITED BY", text: ({ limitedBy }) => limitedBy.join(", ") },
];
