import { createInterface } from "node:readline";
import { plural } from "@fleetstat/core/format";
import { UsageError } from "../../host/usage.ts";
import { notice } from "../../output/print.ts";

/** Lists what would be deleted, and throws unless someone at a terminal agrees. */
export async function confirm(noun: string, names: readonly string[]): Promise<void> {
  const all = plural(names.length, noun);
  notice(`This would delete ${all}:`, ...names.map((name) => `  ${noun}/${name}`));
  if (!process.stdin.isTTY) throw new UsageError("there is no terminal to ask on; add --yes to go ahead");
  process.stderr.write(`Delete ${all}? [y/N] `);
  if (!/^y(es)?$/i.test((await readLine()).trim())) throw new Error("nothing was deleted");
}

/** Empty when the input ends first. */
async function readLine(): Promise<string> {
  const lines = createInterface({ input: process.stdin });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value;
}
