import { showIncompletePools } from "@fleetstat/core/format";
import type { PlacedPool } from "@fleetstat/core/protocol";
import { notice } from "../../../output/print.ts";
import { poolColumns } from "../../../views/pools.ts";
import type { Listing, ListRequest } from "../listing.ts";
import { entries } from "./entries.ts";

export function pools(request: ListRequest): Listing<PlacedPool> {
  let mostIncomplete = 0;
  return entries<PlacedPool>(request, {
    kind: "pool",
    nameForm: "NAME",
    async *pages(client, query) {
      for await (const { incomplete = 0, ...page } of client.pools(query)) {
        if (incomplete > mostIncomplete) notice(showIncompletePools(incomplete));
        mostIncomplete = Math.max(mostIncomplete, incomplete);
        yield page;
      }
    },
    columns: poolColumns,
  });
}
