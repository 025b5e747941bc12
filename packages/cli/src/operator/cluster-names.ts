import { type Cluster, type Page, SECOND } from "@fleetstat/core";
import { connect } from "./login.ts";

/** For completion, which must be quick and say nothing when the hub cannot be asked. */
export async function clusterNames(): Promise<string[]> {
  try {
    const client = await connect({
      hub: process.env.FLEETSTAT_HUB || undefined,
      token: process.env.FLEETSTAT_TOKEN || undefined,
    });
    const { items } = await client.call<Page<Cluster>>("clusters", { query: { limit: "2000" }, timeoutMs: 2 * SECOND });
    return items.map(({ name }) => name);
  } catch {
    return [];
  }
}
