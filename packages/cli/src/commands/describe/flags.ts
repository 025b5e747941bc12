import type { Command } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { CLUSTER_NOUN, targetArgument } from "../../flags/nouns.ts";
import { withOutputFlags } from "../../flags/output.ts";
import { parseName } from "../../flags/parsers.ts";
import type { OutputFlags } from "../../output/formats.ts";

export interface DescribeFlags extends HubFlags, OutputFlags {
  cluster?: string;
  refresh?: boolean;
}

export function defineDescribe(program: Command): Command {
  return withHubFlags(withOutputFlags(program.command("describe")))
    .description("show what is wrong with a cluster or a node, worst first, then its figures")
    .addArgument(targetArgument({ ...CLUSTER_NOUN, node: ["nodes", "no"] }))
    .argument("[names...]", "the clusters or nodes; cluster/NAME and node/CLUSTER/NAME work too")
    .option("--cluster <name>", "the node's cluster, when several have a node of that name", parseName)
    .option("--refresh", "have the agent check in first")
    .addHelpText(
      "after",
      examples("fleetstat describe cluster edge-1", "fleetstat describe node worker-2 --cluster edge-1"),
    );
}
