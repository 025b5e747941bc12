/** The commands that change a hub, or how this machine reaches it. */

import { type Labels, parseDuration, type Role } from "@fleetstat/core";
import { type Command, Option } from "commander";
import {
  examples,
  type HubFlags,
  type OutputFlags,
  parseCount,
  parseLabelFlag,
  parseName,
  parser,
  withHubFlags,
} from "./flags.ts";
import { CLUSTER_NOUN, nounArgument } from "./queries.ts";

export interface CreateTokenFlags extends HubFlags, OutputFlags {
  role?: Role;
  ttl?: number;
  uses?: number;
  description?: string;
  name?: string;
  label?: Labels;
  replace?: boolean;
}

export interface BackupFlags extends HubFlags {
  dataDir?: string;
}

const operator = () => import("../run/operator.ts");

export function addAdminCommands(program: Command): void {
  withHubFlags(program.command("login"))
    .description("check a hub's address and token, and save both")
    .addHelpText("after", examples("fleetstat login --hub https://hub.example.com < admin-token"))
    .action(async (flags: HubFlags) => (await operator()).login(flags));

  withHubFlags(program.command("label"))
    .description("set or remove a cluster's labels")
    .addArgument(nounArgument(CLUSTER_NOUN))
    .argument("<name>", "the cluster", parseName)
    .argument("<changes...>", "KEY=VALUE sets a label, KEY- removes it")
    .addHelpText("after", examples("fleetstat label cluster edge-1 env=prod legacy-"))
    .action(async (_what: string, name: string, changes: string[], flags: HubFlags) =>
      (await operator()).label(name, changes, flags),
    );

  withHubFlags(program.command("create"))
    .description("make a token, and print it")
    .addArgument(nounArgument({ token: ["tokens"] }))
    .addOption(
      new Option("--role <role>", "join enrols agents, viewer reads, admin does all else").choices([
        "join",
        "viewer",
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
    .option("--description <text>", "who or what it is for")
    .addOption(new Option("-o, --output <format>", "print the token with its details").choices(["json", "yaml"]))
    .addHelpText(
      "after",
      examples("fleetstat create token --role join --uses 20", "fleetstat create token --role viewer --ttl 90d"),
    )
    .action(async (_what: string, flags: CreateTokenFlags) => (await operator()).createToken(flags));

  withHubFlags(program.command("revoke"))
    .description("end a cluster's credential at once, and keep its data")
    .addArgument(nounArgument(CLUSTER_NOUN))
    .argument("<name>", "the cluster", parseName)
    .action(async (_what: string, name: string, flags: HubFlags) => (await operator()).revoke(name, flags));

  withHubFlags(program.command("backup"))
    .description("copy the hub's database while it runs")
    .argument("<file>", "a new file")
    .addOption(
      new Option("--data-dir <dir>", "read this machine's data directory, rather than ask a hub").conflicts("hub"),
    )
    .addHelpText("after", examples("fleetstat backup fleetstat-$(date +%F).db"))
    .action(async (file: string, flags: BackupFlags) => (await import("../run/backup.ts")).backup(file, flags));

  withHubFlags(program.command("delete"))
    .description("forget a cluster with all its data, or end a token")
    .addArgument(nounArgument({ ...CLUSTER_NOUN, token: ["tokens"] }))
    .argument("<name>", "the cluster's name, or the token's id")
    .addHelpText("after", examples("fleetstat delete cluster edge-1", "fleetstat delete token 3f9a1c07be"))
    .action(async (what: "cluster" | "token", name: string, flags: HubFlags) =>
      (await operator()).remove(what, name, flags),
    );
}
