import { type Fit, fitRows, type ManifestWorkload, plural, readWorkload, workloadAsking } from "@fleetstat/core";
import type { FitFlags } from "../commands/fit.ts";
import { readInput } from "../input.ts";
import { notice, print, printData } from "../output/print.ts";
import { renderTable } from "../output/table.ts";
import { UsageError } from "../usage.ts";
import { fitColumns } from "../views/fit.ts";
import { connect } from "./login.ts";

async function wantedBy({ filename, workload, cpu, memory, resource }: FitFlags): Promise<ManifestWorkload> {
  if (filename) return readWorkload(await readInput(filename), workload);
  const requests = { ...resource, ...(cpu && { cpu }), ...(memory && { memory }) };
  if (Object.keys(requests).length === 0)
    throw new UsageError("say what to place: --cpu, --memory or --resource, or a manifest with -f");
  return { workload: workloadAsking(requests), replicas: 1 };
}

export async function fit(flags: FitFlags): Promise<void> {
  const { workload, replicas: inManifest } = await wantedBy(flags);
  const replicas = flags.replicas ?? Math.max(inManifest, 1);
  const body = { ...workload, namespace: flags.namespace ?? workload.namespace };
  const answer = await (await connect(flags)).call<Fit>("fit", {
    method: "POST",
    query: { labelSelector: flags.selector, cluster: flags.cluster },
    body,
  });

  if (flags.output === "json" || flags.output === "yaml") printData(answer, flags.output);
  else print(renderTable(fitColumns(replicas), fitRows(answer), flags));
  const taking = answer.clusters.filter((cluster) => cluster.replicas >= replicas);
  const verdict =
    taking.length === 0
      ? "No cluster has"
      : `${plural(taking.length, "cluster")} ${taking.some(({ exact }) => !exact) ? "may have" : taking.length === 1 ? "has" : "have"}`;
  if (answer.clusters.length === 0)
    notice(answer.unanswered.length > 0 ? "No agent answered, so nothing is known." : "No cluster matches.");
  else
    notice(
      `${verdict} room for ${plural(replicas, "replica")}. This counts today's nodes; an autoscaler may add more.`,
    );
  if (taking.length === 0) process.exitCode = 1;
}
