import { collectAll } from "@fleetstat/client";
import type { Token } from "@fleetstat/core/protocol";
import { UsageError } from "../../../host/usage.ts";
import { tokenColumns } from "../../../views/tokens.ts";
import { type Listing, type ListRequest, noneNamed } from "../listing.ts";

export function tokens({ names, flags }: ListRequest): Listing<Token> {
  if (flags.selector || flags.cluster || flags.watch) throw new UsageError("tokens take no -l, --cluster or --watch");
  return {
    selection: {},
    fetch: async (client) =>
      (await collectAll(client.tokens())).filter(({ id }) => names.length === 0 || names.includes(id)),
    missing: (rows) => names.filter((name) => !rows.some(({ id }) => id === name)).map((id) => noneNamed("tokens", id)),
    kind: "token",
    key: ({ id }) => id,
    labelsOf: ({ labels = {} }) => labels,
    metadata: ({ id, created }) => ({ name: id, creationTimestamp: created }),
    columns: tokenColumns,
  };
}
