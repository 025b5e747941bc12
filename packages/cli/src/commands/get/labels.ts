import { collectAll } from "@fleetstat/client";
import { CLUSTERS } from "@fleetstat/core/lists";
import { type Labels, own } from "@fleetstat/core/model";
import { UsageError } from "../../host/usage.ts";
import type { ListFormat } from "../../output/list-format.ts";
import { notice } from "../../output/print.ts";
import { withLabelColumns } from "../../views/labels.ts";
import type { GetFlags } from "./flags.ts";
import type { Listing } from "./listing.ts";

/** Gives the rows labels, for `-L`, `--show-labels` and `.metadata.labels`, if any of these is asked for. */
export function withLabels<Row>(listing: Listing<Row>, flags: GetFlags, format: ListFormat): Listing<Row> {
  const inColumns = Boolean(flags.labelColumns || flags.showLabels);
  const paths = [flags.sortBy ?? "", "source" in format ? format.source : ""];
  if (!inColumns && !paths.some((text) => /metadata(?!\.(?:name|creationTimestamp))/.test(text))) return listing;

  const labelled = listing.labelsOf && !listing.hasClusterLabels ? listing : withClusterLabels(listing);
  const { labelsOf, metadata, columns, render } = labelled;
  if (inColumns && (!labelsOf || render)) throw new UsageError("-L and --show-labels are not for totals or history");
  if (!labelsOf) return listing;
  return {
    ...labelled,
    metadata: (row) => ({ ...metadata?.(row), labels: labelsOf(row) }),
    columns: withLabelColumns(columns, labelsOf, flags, labelled.hasAllLabels),
  };
}

/** In kubectl `-L` shows the objects' own labels, so an empty column needs its reason. */
export function explainEmptyLabelColumns<Row>(
  { labelsOf, hasClusterLabels }: Listing<Row>,
  rows: Row[],
  flags: GetFlags,
): void {
  if (!labelsOf || rows.length === 0 || flags.watch) return;
  const absent = flags.labelColumns?.filter((key) => rows.every((row) => own(labelsOf(row), key) === undefined));
  const whose = hasClusterLabels ? "each row and of its cluster" : "each row's cluster";
  if (absent?.length) notice(`-L shows the labels of ${whose}, and none has ${absent.join(" or ")}.`);
}

function withClusterLabels<Row>(listing: Listing<Row>): Listing<Row> {
  const { clusterOf } = listing;
  if (!clusterOf) return listing;
  const labels = new Map<string, Labels>();
  return {
    ...listing,
    fetch: async (client, scope, changedSince) => {
      const rows = await listing.fetch(client, scope, changedSince);
      if (rows.length === 0) return rows;
      for (const cluster of await collectAll(client.list(CLUSTERS, scope))) labels.set(cluster.name, cluster.labels);
      return rows;
    },
    labelsOf: (row) => ({ ...listing.labelsOf?.(row), ...labels.get(clusterOf(row)) }),
  };
}
