import { connect, type HubFlags } from "../../connection/connect.ts";
import { forEachName } from "../../connection/each-name.ts";
import { clusterNamesOf, type Target } from "../../flags/targets.ts";
import { print } from "../../output/print.ts";

export async function run(target: Target, words: string[], flags: HubFlags): Promise<void> {
  const names = clusterNamesOf(target, words);
  const { client } = await connect(flags);
  await forEachName(names, async (name) => {
    await client.revoke(name);
    print(`cluster/${name} revoked`);
  });
}
