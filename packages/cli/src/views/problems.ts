import { UNKNOWN } from "@fleetstat/core/format";
import { type Problem, SEVERITIES, type Severity } from "@fleetstat/core/model";
import type { FleetProblem } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import type { Tone } from "../output/print.ts";
import { align } from "../output/table.ts";
import { ageColumn, ageOf, clusterColumn, markedWhenStale, textColumn } from "./cells.ts";
import { silenceColumn } from "./silence.ts";

export const SEVERITY_TONES: Record<Severity, Tone> = { Critical: "red", Warning: "yellow", Notice: "dim" };

/** `asOf` is the time of a dump. */
export const problemColumns = (asOf?: string): Column<Problem>[] => [
  markedWhenStale({
    header: "SEVERITY",
    text: ({ severity }) => severity,
    tone: ({ severity }) => SEVERITY_TONES[severity],
    weight: ({ severity }) => -SEVERITIES.indexOf(severity),
    fields: { severity: ({ severity }) => severity },
  }),
  textColumn("KIND", ({ kind }) => kind),
  textColumn("SUBJECT", ({ subject }) => subject),
  {
    ...ageColumn<Problem>("FOR", ({ since }) => since, UNKNOWN),
    text: ({ since }) => (since ? ageOf(since, asOf) : UNKNOWN),
    fields: { since: ({ since }) => since },
  },
  textColumn("MESSAGE", ({ message }) => message),
];

export const fleetProblemColumns: Column<FleetProblem>[] = [clusterColumn(), ...problemColumns(), silenceColumn()];

/** For a description, where the message matters most and has no column to keep to. */
export function renderProblemLines(problems: readonly Problem[], asOf?: string): string[] {
  return align(
    problems.map(({ severity, kind, subject, message, since, stale }) => {
      const notes = [kind, since && `for ${ageOf(since, asOf)}`, stale && "stale"].filter(Boolean).join(", ");
      return [[severity, SEVERITY_TONES[severity]], [subject], [`${message} [${notes}]`]];
    }),
  );
}
