import { Command } from "commander";
import { addAdminCommands } from "./commands/admin.ts";
import { addCompletionCommand } from "./commands/completion.ts";
import { readFlagsFromEnvironment } from "./commands/environment.ts";
import { addFitCommand } from "./commands/fit.ts";
import { addQueryCommands } from "./commands/queries.ts";
import { addServiceCommands } from "./commands/services.ts";
import { VERSION } from "./version.ts";

/** The commands and their flags. What a command does is loaded only when it runs. */
export function createProgram(name = "fleetstat"): Command {
  const program = new Command(name)
    .description("What a fleet of Kubernetes clusters has, what is left, and what is unwell.")
    .exitOverride()
    .showHelpAfterError("(add --help for usage)")
    .addHelpText("after", "\nEvery flag can also be set as FLEETSTAT_<FLAG>: --data-dir is FLEETSTAT_DATA_DIR.");
  addQueryCommands(program.commandsGroup("Reading the fleet:"));
  addFitCommand(program);
  addAdminCommands(program.commandsGroup("Managing the hub:"));
  addServiceCommands(program.commandsGroup("Running fleetstat:"));
  program
    .command("crds")
    .description("print the CustomResourceDefinitions, for `kubectl apply -f -`")
    .action(async () => (await import("./run/crds.ts")).crds());
  addCompletionCommand(program.commandsGroup("Other:"));
  program
    .command("version")
    .description("print this program's version")
    .action(() => void process.stdout.write(`fleetstat ${VERSION}\n`));
  program.helpCommand(true);
  readFlagsFromEnvironment(program);
  return program;
}
