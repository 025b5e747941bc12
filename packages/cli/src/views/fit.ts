import { type ClusterFit, type Fit, own, UNKNOWN } from "@fleetstat/core";
import type { Tone } from "../output/print.ts";
import type { Column } from "../output/table.ts";
import { textColumn } from "./cells.ts";

const VERDICT_TONES: Record<string, Tone> = { yes: "green", maybe: "yellow", no: "red" };

interface FitRow {
  name: string;
  /** Absent for a cluster that did not answer, which is not the same as one with no room. */
  fit?: ClusterFit;
  why?: string;
}

export function fitRows({ clusters, unanswered, whyUnanswered }: Fit): FitRow[] {
  return [
    ...clusters.map((fit) => ({ name: fit.name, fit })),
    ...unanswered.map((name) => ({ name, why: own(whyUnanswered, name) })),
  ];
}

export function fitColumns(wanted: number): Column<FitRow>[] {
  const verdict = ({ fit }: FitRow): string =>
    !fit ? UNKNOWN : fit.replicas < wanted ? "no" : fit.exact ? "yes" : "maybe";
  return [
    textColumn("CLUSTER", ({ name }) => name),
    {
      header: "REPLICAS",
      text: ({ fit }) => (fit ? `${fit.exact || fit.replicas === 0 ? "" : "at most "}${fit.replicas}` : UNKNOWN),
      fields: { replicas: ({ fit }) => fit?.replicas, exact: ({ fit }) => fit?.exact },
    },
    { header: "FITS", text: verdict, tone: (row) => VERDICT_TONES[verdict(row)] },
    textColumn("LIMITED BY", ({ fit, why }) => {
      if (!fit) return `unanswered: ${why}`;
      return `${fit.limitedBy.join(", ")}${fit.exact ? "" : `; not modelled: ${fit.notModelled.join(", ")}`}`;
    }),
  ];
}
