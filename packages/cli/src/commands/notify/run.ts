import { connect, type HubFlags } from "../../connection/connect.ts";
import { print } from "../../output/print.ts";

export async function run(_what: string, name: string, flags: HubFlags): Promise<void> {
  const { client } = await connect(flags);
  await client.testReceiver(name);
  print(`receiver/${name} took the test`);
}
