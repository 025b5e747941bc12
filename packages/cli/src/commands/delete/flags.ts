import { parseSelector } from "@fleetstat/core/model";
import type { Command } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { CLUSTER_NOUN, targetArgument } from "../../flags/nouns.ts";
import { checked } from "../../flags/parsers.ts";

export interface DeleteFlags extends HubFlags {
  selector?: string;
  yes?: boolean;
}

/** An unset shell variable must not select the whole fleet. */
const parseNarrowSelector = checked((text) =>
  parseSelector(text).length === 0 ? "Give a selector, such as env=test" : undefined,
);

export function defineDelete(program: Command): Command {
  return withHubFlags(program.command("delete"))
    .description("forget clusters with all their data, or end tokens")
    .addArgument(targetArgument({ ...CLUSTER_NOUN, token: ["tokens"] }))
    .argument("[names...]", "the clusters' names, or the tokens' ids; cluster/NAME works too")
    .option("-l, --selector <selector>", "the clusters whose labels match, as in kubectl", parseNarrowSelector)
    .option("-y, --yes", "do not ask first; one name never asks")
    .addHelpText(
      "after",
      examples(
        "fleetstat delete cluster edge-1",
        "fleetstat delete clusters -l env=test",
        "fleetstat delete token 3f9a1c07be",
      ),
    );
}
