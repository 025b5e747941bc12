import { printable, showTime } from "@fleetstat/core/format";
import { own } from "@fleetstat/core/model";
import { type Cluster, LONGEST_SILENCE_MS, type Silence } from "@fleetstat/core/protocol";
import { connect } from "../../connection/connect.ts";
import { forEachName } from "../../connection/each-name.ts";
import { clustersIn, explainEmptySelector } from "../../connection/selection.ts";
import { clusterNamesOf, namesOf, type Target } from "../../flags/targets.ts";
import { UsageError } from "../../host/usage.ts";
import { notice, print } from "../../output/print.ts";
import type { SilenceFlags } from "./flags.ts";

export async function run(target: Target, words: string[], flags: SilenceFlags): Promise<void> {
  const { for: forMs, reason, selector: labelSelector, namespace } = flags;
  if (labelSelector && namesOf(target, words).length > 0) throw new UsageError("give names or -l, not both");
  const names = labelSelector ? [] : clusterNamesOf(target, words);
  if (forMs === undefined) throw new UsageError("say how long with --for, such as --for 2h; --for 0 ends a silence");
  if (forMs > LONGEST_SILENCE_MS) throw new UsageError("a silence lasts at most 90d");
  const { client } = await connect(flags);
  const request = { forMs, reason, namespace };
  const before = await clustersIn(client, labelSelector ? { labelSelector } : { clusters: names });
  const show = (cluster: Cluster): void => {
    printOutcome(cluster, namespace);
    const earlier = silenceIn(
      before.find(({ name }) => name === cluster.name),
      namespace,
    );
    const { until } = silenceIn(cluster, namespace) ?? {};
    if (earlier && until && earlier.until > until)
      notice(`That cuts short the silence by ${printable(earlier.by)}, until ${showTime(earlier.until)}.`);
  };
  await forEachName(names, async (name) => show(await client.silence(name, request)));
  if (!labelSelector) return;
  const clusters = await client.silenceAll({ labelSelector }, request);
  for (const cluster of clusters) show(cluster);
  if (clusters.length > 0) return;
  await explainEmptySelector(client, labelSelector);
  process.exitCode = 1;
}

function silenceIn(cluster: Cluster | undefined, namespace: string | undefined): Silence | undefined {
  return namespace ? own(cluster?.namespaceSilences, namespace) : cluster?.silence;
}

function printOutcome(cluster: Cluster, namespace: string | undefined): void {
  const { name, silence: ofCluster, namespaceSilences } = cluster;
  const silence = silenceIn(cluster, namespace);
  const what = namespace ? `namespace/${name}/${namespace}` : `cluster/${name}`;
  print(`${what} ${silence ? `silenced until ${showTime(silence.until)}` : "is not silenced"}`);
  if (silence) return;
  if (ofCluster) notice(`All of ${name} is still silenced, until ${showTime(ofCluster.until)}.`);
  else if (!namespace && namespaceSilences)
    notice(`Still silenced in ${name}: ${Object.keys(namespaceSilences).join(", ")}. End each with -n.`);
}
