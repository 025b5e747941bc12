import type { HubClient } from "@fleetstat/client";
import { showSome } from "@fleetstat/core/format";
import { notice } from "../output/print.ts";
import { fetchIn, type Selection } from "./selection.ts";

export async function refresh(client: HubClient, selection: Selection): Promise<void> {
  const unanswered = await fetchIn(selection, async (scope) => (await client.refresh(scope)).unanswered);
  if (unanswered.length > 0) notice(`Did not check in, so the figures may be older: ${showSome(unanswered, 10)}`);
}
