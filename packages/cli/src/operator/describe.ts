import type { ClusterDetail } from "@fleetstat/core";
import type { GetFlags } from "../commands/queries.ts";
import { print, printData } from "../output/print.ts";
import { renderDescription, renderNodesCsv } from "../views/description.ts";
import { refresh } from "./get.ts";
import { connect } from "./login.ts";

export async function describe(name: string, flags: GetFlags): Promise<void> {
  const client = await connect(flags);
  if (flags.refresh) await refresh(client, { cluster: name });
  const cluster = await client.get<ClusterDetail>(`clusters/${name}`);
  if (flags.output === "json" || flags.output === "yaml") printData(cluster, flags.output);
  else print(flags.output === "csv" ? renderNodesCsv(cluster.status, flags) : renderDescription(cluster, flags));
}
