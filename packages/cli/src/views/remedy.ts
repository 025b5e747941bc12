import { plural, printable, shellQuoted, showRemedy } from "@fleetstat/core/format";
import type { Remedy } from "@fleetstat/core/protocol";
import type { OutputFlags } from "../output/formats.ts";

const MOST_SHOWN = 5;

/** What follows the tables of a plan. A flag names the nodes of one cluster, so the check must ask only that one. */
export function renderRemedies(clusters: readonly { name: string; remedy?: Remedy }[], flags: OutputFlags): string[] {
  if (flags.output === "csv" || flags.headers === false) return [];
  const all = clusters.flatMap(({ name, remedy }) => (remedy ? { name, remedy } : []));
  const shown = flags.output === "wide" ? all : all.slice(0, MOST_SHOWN);
  const lines = shown.flatMap(({ name, remedy }) => [
    "",
    `Remedy for ${name}: ${showRemedy(remedy)}.`,
    ...remedy.notes.map((note) => `  ${note.charAt(0).toUpperCase()}${note.slice(1)}.`),
    ...(remedy.flags.length > 0
      ? [
          `  To check it, ask ${clusters.length > 1 ? `only ${name} ` : ""}again with ${remedy.flags.map(shellQuoted).join(" ")}`,
        ]
      : []),
  ]);
  const rest = all.length - shown.length;
  return [
    ...lines,
    ...(rest > 0 ? ["", `-o wide also shows the remedies for ${plural(rest, "more cluster")}.`] : []),
  ].map(printable);
}
