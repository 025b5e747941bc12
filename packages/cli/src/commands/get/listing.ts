import type { HubClient, Params } from "@fleetstat/client";
import { messageOf, oneOf } from "@fleetstat/core/model";
import type { Scope } from "@fleetstat/core/protocol";
import { UsageError } from "../../host/usage.ts";
import type { Column } from "../../output/column.ts";
import type { OutputFlags } from "../../output/formats.ts";
import type { GetFlags } from "./flags.ts";

export interface Listing<Row> {
  fetch(client: HubClient): Promise<Row[]>;
  /** Tells a row from the others, when watching. */
  key(row: Row): string;
  columns: Column<Row>[];
  /** For what is not a table. */
  render?(rows: Row[], flags: OutputFlags): string[];
  /** Folds rows together for a table. Other formats have them all. */
  fold?(rows: Row[]): Row[];
  /** JSON and YAML then show the one row itself, rather than `{ items }`. */
  single?: boolean;
  /** Rows only ever come, so a watch need not fetch the old ones again, nor say that they have gone. */
  fetchRecent?(client: HubClient): Promise<Row[]>;
}

export interface ListRequest {
  name?: string;
  flags: GetFlags;
  scope: Params<Scope>;
}

export const PAGE_SIZE = 2000;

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
