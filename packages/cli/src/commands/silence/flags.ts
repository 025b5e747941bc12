import { parseDuration } from "@fleetstat/core/model";
import type { Command } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { CLUSTER_NOUN, targetArgument } from "../../flags/nouns.ts";
import { parser } from "../../flags/parsers.ts";

export interface SilenceFlags extends HubFlags {
  for?: number;
  reason?: string;
}

export function defineSilence(program: Command): Command {
  return withHubFlags(program.command("silence"))
    .description("announce none of a cluster's new problems for a while")
    .addArgument(targetArgument(CLUSTER_NOUN))
    .argument("[names...]", "the clusters; cluster/NAME works too")
    .option("--for <duration>", "how long, up to 90d; 0 ends the silence", parser(parseDuration))
    .option("--reason <text>", "why, for everyone who sees the cluster")
    .addHelpText(
      "after",
      examples(
        'fleetstat silence cluster prod-eu --for 2h --reason "kernel upgrade"',
        "fleetstat silence cluster prod-eu --for 0",
      ),
    );
}
