import type { HubClient, Params } from "@fleetstat/client";
import { type Labels, messageOf, oneOf } from "@fleetstat/core/model";
import type { Scope } from "@fleetstat/core/protocol";
import type { Selection } from "../../connection/selection.ts";
import { checkClusterNames } from "../../flags/targets.ts";
import { UsageError } from "../../host/usage.ts";
import type { ListView } from "../../output/list-printer.ts";
import type { GetFlags } from "./flags.ts";

/** What one noun asks the hub, and how it is shown. Formats, labels, sorting and watching follow from this. */
export interface Listing<Row> extends ListView<Row> {
  selection: Selection;
  /** `scope` is the selection or a part of it. A watch gives `changedSince`, a time before which it has seen all. */
  fetch(client: HubClient, scope: Params<Scope>, changedSince?: number): Promise<Row[]>;
  /** Absent for totals, and for what is in no cluster. */
  clusterOf?(row: Row): string;
  /** For rows that have labels of their own. Others get their cluster's. */
  labelsOf?(row: Row): Labels;
  /** Its rows get their cluster's labels as well as their own. */
  hasClusterLabels?: boolean;
  /** False for a row that may have labels besides those. */
  hasAllLabels?(row: Row): boolean;
  /** An error for each name that was asked for and that no row has. */
  missing?(rows: Row[]): string[];
  /** For an answer that has rows of its own. */
  isEmpty?(rows: Row[]): boolean;
  /** What to say below the rows, in any format. */
  notes?(rows: Row[]): string[];
  /** Rows only ever come, so a watch does not say that one has gone. */
  onlyGrows?: boolean;
}

export interface ListRequest {
  names: string[];
  flags: GetFlags;
  /** What `-l` and `--cluster` select. */
  selection: Selection;
  /** From `-n`, unless `-A` overrules it. */
  namespace?: string;
}

/** For a noun whose names are those of clusters. */
export function namedClusters({ names, selection }: ListRequest): Selection {
  if (names.length <= 1) return { ...selection, cluster: names[0] ?? selection.cluster };
  checkClusterNames(names);
  return { labelSelector: selection.labelSelector, clusters: names };
}

export function noneNamed(nouns: string, name: string): string {
  return `none of the ${nouns} is named ${JSON.stringify(name)}`;
}

/** The severity that `--severity` names, among those that this list has. */
export function severityOf<Choice extends string>(
  choices: readonly Choice[],
  { severity }: GetFlags,
): Choice | undefined {
  try {
    return severity === undefined ? undefined : oneOf(choices, severity);
  } catch (error) {
    throw new UsageError(`--severity: ${messageOf(error)}`);
  }
}
