import { type Labels, parseDuration } from "@fleetstat/core/model";
import type { Role } from "@fleetstat/core/protocol";
import { type Command, Option } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { TypedOnlyOption } from "../../flags/environment.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { nounArgument } from "../../flags/nouns.ts";
import { parseCount, parseLabelFlag, parseName, parser, parseScopeSelector } from "../../flags/parsers.ts";
import type { OutputFlags } from "../../output/formats.ts";

export interface CreateTokenFlags extends HubFlags, OutputFlags {
  role?: Role;
  ttl?: number;
  uses?: number;
  description?: string;
  name?: string;
  label?: Labels;
  replace?: boolean;
  forgetAfter?: number;
  selector?: string;
  namespaceSelector?: string;
}

export function defineCreate(program: Command): Command {
  return withHubFlags(program.command("create"))
    .description("make a token, and print it")
    .addArgument(nounArgument({ token: ["tokens"] }))
    .addOption(
      new Option("--role <role>", "join enrols agents, viewer reads, oncall also silences, admin does all").choices([
        "join",
        "viewer",
        "oncall",
        "admin",
      ] satisfies Role[]),
    )
    .option(
      "--ttl <duration>",
      "how long it lasts; 0 is for ever (default: 24h for a join token, else 0)",
      parser(parseDuration),
    )
    .option("--uses <count>", "how many clusters a join token can enrol (default: 1)", parseCount)
    .option("--name <name>", "the one cluster that a join token can enrol", parseName)
    .option(
      "--label <key=value>",
      "a label for its clusters that their agents cannot override; repeatable",
      parseLabelFlag,
    )
    .option("--replace", "with --name: let a rebuilt or revoked cluster take that name again")
    .option(
      "--forget-after <duration>",
      "delete its clusters once they have been Offline this long",
      parser(parseDuration),
    )
    .addOption(
      new TypedOnlyOption(
        "-l, --selector <selector>",
        "the only clusters that a viewer or oncall token sees",
      ).argParser(parseScopeSelector),
    )
    .addOption(
      new TypedOnlyOption(
        "--namespace-selector <selector>",
        "the only namespaces that it sees, by their labels",
      ).argParser(parseScopeSelector),
    )
    .option("--description <text>", "who or what it is for")
    .addOption(new Option("-o, --output <format>", "print the token with its details").choices(["json", "yaml"]))
    .addHelpText(
      "after",
      examples(
        "fleetstat create token --role join --uses 20",
        "fleetstat create token --role join --uses 1000 --ttl 90d --forget-after 1h",
        "fleetstat create token --role viewer --ttl 90d --selector env=prod",
        "fleetstat create token --role oncall --namespace-selector team=payments",
      ),
    );
}
