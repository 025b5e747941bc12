import type { Command } from "commander";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { nounArgument } from "../../flags/nouns.ts";
import { parseName } from "../../flags/parsers.ts";

export function defineNotify(program: Command): Command {
  return withHubFlags(program.command("notify"))
    .description("have the hub send a made-up problem to one of its receivers")
    .addArgument(nounArgument({ test: [] }))
    .argument("<name>", "the receiver, as the hub's configuration names it", parseName)
    .addHelpText("after", examples("fleetstat notify test pager"));
}
