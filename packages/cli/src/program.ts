import { Command } from "commander";
import { addAdminCommands } from "./commands/admin.ts";
import { readFlagsFromEnvironment } from "./commands/environment.ts";
import { addQueryCommands } from "./commands/queries.ts";
import { addServiceCommands } from "./commands/services.ts";
import { VERSION } from "./version.ts";

/** The commands and their flags. What a command does is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command("fleetstat")
    .description("What a fleet of Kubernetes clusters has, what is left, and what is unwell.")
    .exitOverride()
    .showHelpAfterError("(add --help for usage)")
    .addHelpText("after", "\nEvery flag can also be set as FLEETSTAT_<FLAG>: --data-dir is FLEETSTAT_DATA_DIR.");
  addQueryCommands(program.commandsGroup("Reading the fleet:"));
  addAdminCommands(program.commandsGroup("Managing the hub:"));
  addServiceCommands(program.commandsGroup("Running fleetstat:"));
  program
    .commandsGroup("Other:")
    .command("version")
    .description("print this program's version")
    .action(() => void process.stdout.write(`fleetstat ${VERSION}\n`));
  program.helpCommand(true);
  readFlagsFromEnvironment(program);
  return program;
}
