import { showTime } from "@fleetstat/core/format";
import { LONGEST_SILENCE_MS } from "@fleetstat/core/protocol";
import { connect } from "../../connection/connect.ts";
import { forEachName } from "../../connection/each-name.ts";
import { clusterNamesOf, type Target } from "../../flags/targets.ts";
import { UsageError } from "../../host/usage.ts";
import { print } from "../../output/print.ts";
import type { SilenceFlags } from "./flags.ts";

export async function run(target: Target, words: string[], flags: SilenceFlags): Promise<void> {
  const names = clusterNamesOf(target, words);
  const { for: forMs, reason } = flags;
  if (forMs === undefined) throw new UsageError("say how long with --for, such as --for 2h; --for 0 ends a silence");
  if (forMs > LONGEST_SILENCE_MS) throw new UsageError("a silence lasts at most 90d");
  const { client } = await connect(flags);
  await forEachName(names, async (name) => {
    const { silence } = await client.silence(name, { forMs, reason });
    print(`cluster/${name} ${silence ? `silenced until ${showTime(silence.until)}` : "is not silenced"}`);
  });
}
