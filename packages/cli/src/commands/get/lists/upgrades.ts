import { printable, shellQuoted } from "@fleetstat/core/format";
import { type Column, textColumn, UPGRADES, VERDICT_TONES } from "@fleetstat/core/lists";
import type { Blocker, Upgrades } from "@fleetstat/core/protocol";
import { scopesOf } from "../../../connection/selection.ts";
import { UsageError } from "../../../host/usage.ts";
import type { OutputFlags } from "../../../output/formats.ts";
import { sortRows } from "../../../output/sort.ts";
import { renderTable } from "../../../output/table.ts";
import { type Listing, type ListRequest, namedClusters } from "../listing.ts";

const BLOCKER_COLUMNS: Column<Blocker & { cluster: string }>[] = [
  textColumn("CLUSTER", ({ cluster }) => cluster),
  textColumn("SUBJECT", ({ subject }) => subject),
  {
    header: "BLOCKS",
    text: ({ verdict }) => (verdict === "no" ? "yes" : "maybe"),
    tone: ({ verdict }) => VERDICT_TONES[verdict],
  },
  textColumn("WHY", ({ message }) => message),
];

export function upgrades(request: ListRequest): Listing<Upgrades> {
  const { to, sortBy, watch } = request.flags;
  const selection = namedClusters(request);
  if (watch) throw new UsageError("upgrades are played out by the agents, and cannot be watched");
  if (scopesOf(selection).length > 1) throw new UsageError("those are too many names; select with -l");
  const view = { key: UPGRADES.keyOf, columns: UPGRADES.columns };
  return {
    selection,
    fetch: async (client, scope) => {
      const answer = await client.upgrades({ ...scope, to });
      return [sortBy ? { ...answer, items: sortRows(answer.items, view, sortBy) } : answer];
    },
    key: () => "upgrades",
    columns: [],
    render: (answers, flags) => answers.flatMap((answer) => render(answer, flags)),
    notes: (answers) => [...answers.flatMap(warningsOf), ...answers.flatMap(nextStep), UPGRADES.note()],
    single: true,
  };
}

function render({ items }: Upgrades, flags: OutputFlags): string[] {
  const blockers = items.flatMap(({ cluster, blockers }) => blockers.map((blocker) => ({ cluster, ...blocker })));
  const table = renderTable(UPGRADES.columns, items, flags);
  return blockers.length === 0 || flags.output === "csv"
    ? table
    : [...table, "", ...renderTable(BLOCKER_COLUMNS, blockers, flags)];
}

function nextStep({ items }: Upgrades): string[] {
  const [first] = items.flatMap(({ cluster, blockers }) =>
    blockers.flatMap(({ pool }) => (pool ? { cluster, pool } : [])),
  );
  if (!first) return [];
  const command = `fleetstat whatif drain pool ${shellQuoted(first.pool)} --cluster ${first.cluster}`;
  return [printable(`For a drain's details and its remedy, run for example: ${command}`)];
}

function warningsOf({ items }: Upgrades): string[] {
  return items.flatMap(({ cluster, warnings }) =>
    warnings.map((warning) => printable(`warning: ${cluster}: ${warning}`)),
  );
}
