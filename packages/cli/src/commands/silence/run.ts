import { showTime } from "@fleetstat/core/format";
import { own } from "@fleetstat/core/model";
import { type Cluster, LONGEST_SILENCE_MS } from "@fleetstat/core/protocol";
import { connect } from "../../connection/connect.ts";
import { forEachName } from "../../connection/each-name.ts";
import { explainEmptySelector } from "../../connection/selection.ts";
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
  await forEachName(names, async (name) => printOutcome(await client.silence(name, request), namespace));
  if (!labelSelector) return;
  const clusters = await client.silenceAll({ labelSelector }, request);
  for (const cluster of clusters) printOutcome(cluster, namespace);
  if (clusters.length > 0) return;
  await explainEmptySelector(client, labelSelector);
  process.exitCode = 1;
}

function printOutcome({ name, silence: ofCluster, namespaceSilences }: Cluster, namespace: string | undefined): void {
  const silence = namespace ? own(namespaceSilences, namespace) : ofCluster;
  const what = namespace ? `namespace/${name}/${namespace}` : `cluster/${name}`;
  print(`${what} ${silence ? `silenced until ${showTime(silence.until)}` : "is not silenced"}`);
  if (silence) return;
  if (ofCluster) notice(`All of ${name} is still silenced, until ${showTime(ofCluster.until)}.`);
  else if (!namespace && namespaceSilences)
    notice(`Still silenced in ${name}: ${Object.keys(namespaceSilences).join(", ")}. End each with -n.`);
}
