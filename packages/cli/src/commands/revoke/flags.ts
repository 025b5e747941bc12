import type { Command } from "commander";
import { withHubFlags } from "../../flags/hub.ts";
import { CLUSTER_NOUN, targetArgument } from "../../flags/nouns.ts";

export function defineRevoke(program: Command): Command {
  return withHubFlags(program.command("revoke"))
    .description("end a cluster's credential at once, and keep its data")
    .addArgument(targetArgument(CLUSTER_NOUN))
    .argument("[names...]", "the clusters; cluster/NAME works too");
}
