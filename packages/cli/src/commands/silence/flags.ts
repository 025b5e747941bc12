import { parseDuration } from "@fleetstat/core/model";
import type { Command } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { TypedOnlyOption } from "../../flags/environment.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { CLUSTER_NOUN, targetArgument } from "../../flags/nouns.ts";
import { parseName, parser, parseScopeSelector } from "../../flags/parsers.ts";

export interface SilenceFlags extends HubFlags {
  for?: number;
  reason?: string;
  selector?: string;
  namespace?: string;
}

export function defineSilence(program: Command): Command {
  return withHubFlags(program.command("silence"))
    .description("announce none of the new problems of some clusters, or of a namespace, for a while")
    .addArgument(targetArgument(CLUSTER_NOUN))
    .argument("[names...]", "the clusters; cluster/NAME works too")
    .addOption(
      new TypedOnlyOption("-l, --selector <selector>", "the clusters whose labels match").argParser(parseScopeSelector),
    )
    .addOption(new TypedOnlyOption("-n, --namespace <namespace>", "only this namespace in them").argParser(parseName))
    .option("--for <duration>", "how long, up to 90d; 0 ends the silence", parser(parseDuration))
    .option("--reason <text>", "why, for those who see what is silenced")
    .addHelpText(
      "after",
      examples(
        'fleetstat silence cluster prod-eu --for 2h --reason "kernel upgrade"',
        "fleetstat silence cluster -l env=prod -n shop --for 30m",
        "fleetstat silence cluster prod-eu --for 0",
      ),
    );
}
