import type { Command } from "commander";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { CLUSTER_NOUN, targetArgument } from "../../flags/nouns.ts";

export function defineLabel(program: Command): Command {
  return withHubFlags(program.command("label"))
    .description("set or remove a cluster's labels")
    .addArgument(targetArgument(CLUSTER_NOUN))
    .argument("<names-and-changes...>", "the clusters, then the changes: KEY=VALUE sets a label, KEY- removes it")
    .addHelpText(
      "after",
      examples(
        "fleetstat label cluster edge-1 env=prod legacy-",
        "fleetstat label cluster/edge-1 cluster/edge-2 tier=gold",
      ),
    );
}
