import { labelKeyError, labelValueError, own, uniquePairs } from "@fleetstat/core/model";
import { connect, type HubFlags } from "../../connection/connect.ts";
import { forEachName } from "../../connection/each-name.ts";
import { clusterNamesOf, type Target } from "../../flags/targets.ts";
import { asUsage, UsageError } from "../../host/usage.ts";
import { notice, print } from "../../output/print.ts";

function parseChange(change: string): [key: string, value: string | null] {
  const [, key = "", value = null] = /^([^=]*)(?:=(.*)|-)$/s.exec(change) ?? [];
  const error = key
    ? (labelKeyError(key) ?? labelValueError(value ?? ""))
    : `${JSON.stringify(change)} is neither KEY=VALUE nor KEY-`;
  if (error) throw new UsageError(error);
  return [key, value];
}

export async function run(target: Target, words: string[], flags: HubFlags): Promise<void> {
  // The last word is a change, whatever it looks like.
  const firstChange = words.findIndex((word, index) => /=|-$/.test(word) || index === words.length - 1);
  const body = asUsage(() => uniquePairs(words.slice(firstChange).map(parseChange)));
  const names = clusterNamesOf(target, words.slice(0, firstChange));
  const { client } = await connect(flags);
  await forEachName(names, async (name) => {
    const { labels } = await client.label(name, body);
    for (const [key, value] of Object.entries(body)) {
      if (value === null && own(labels, key) !== undefined)
        notice(`${key}=${labels[key]} stays: the agent or its join token sets it.`);
    }
    print(`cluster/${name} labelled`);
  });
}
