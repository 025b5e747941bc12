import { WHAT_IF_ACTIONS, WHAT_IF_KINDS } from "@fleetstat/core/model";
import { Argument, type Command } from "commander";
import { examples } from "../../flags/examples.ts";
import { parser } from "../../flags/parsers.ts";
import { type PlanningFlags, withPlanningFlags } from "../../flags/planning.ts";

export interface WhatIfFlags extends PlanningFlags {
  surge?: number;
}

const parseSurge = parser<number | undefined>((text) => {
  if (!/^\d+$/.test(text)) throw new Error("Give a number of nodes, 0 or more");
  return Number(text);
});

export function defineWhatIf(program: Command): Command {
  const command = program
    .command("whatif")
    .description("say what would become of the pods if nodes, a zone or a pool were lost or drained")
    .addArgument(new Argument("<action>").choices(WHAT_IF_ACTIONS))
    .addArgument(new Argument("<kind>").choices(WHAT_IF_KINDS))
    .argument("<names...>", "all of them at once")
    .option("--surge <nodes>", "for the drain of a pool: its extra nodes meanwhile (default: 1)", parseSurge);
  return withPlanningFlags(command).addHelpText(
    "after",
    `\nNothing is changed in any cluster. The exit status is 1 if any cluster says no.\n${examples(
      "fleetstat whatif lose zone eu-west-1a -l env=prod",
      "fleetstat whatif drain node general-1 general-2 --cluster prod-eu",
      "fleetstat whatif drain pool general --surge 2 --context prod-eu --strict",
    )}`,
  );
}
