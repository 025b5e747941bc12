#!/usr/bin/env node
import { basename } from "node:path";
import { printable } from "@fleetstat/core/format";
import { codeOf, messageOf } from "@fleetstat/core/model";
import { CommanderError } from "commander";
import { complete } from "./commands/completion/choices.ts";
import { COMPLETE } from "./commands/completion/flags.ts";
import { tidyWords } from "./flags/words.ts";
import { isUsageError, USAGE_STATUS } from "./host/usage.ts";
import { createProgram } from "./program.ts";

// `fleetstat get nodes | head` is not a failure.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));

const [, script = "", ...args] = process.argv;
const calledAs = basename(script);
const program = createProgram(calledAs.startsWith("kubectl") ? "kubectl fleetstat" : "fleetstat");

try {
  if (calledAs.startsWith("kubectl_complete-") || args[0] === COMPLETE) {
    const choices = await complete(program, args.slice(args[0] === COMPLETE ? 1 : 0));
    process.stdout.write(choices.map((choice) => `${choice}\n`).join(""));
    process.exitCode = choices.length > 0 || args[0] !== COMPLETE ? 0 : 1;
  } else {
    await program.parseAsync(tidyWords(program, args), { from: "user" });
  }
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_STATUS;
  } else {
    process.stderr.write(`error: ${printable(messageOf(error))}\n`);
    process.exitCode = isUsageError(error) ? USAGE_STATUS : 1;
  }
}
