#!/usr/bin/env node
import { codeOf, messageOf, printable } from "@fleetstat/core";
import { CommanderError } from "commander";
import { createProgram } from "./program.ts";
import { isUsageError, USAGE_STATUS } from "./usage.ts";

// `fleetstat get nodes | head` is not a failure.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : USAGE_STATUS;
  } else {
    process.stderr.write(`error: ${printable(messageOf(error))}\n`);
    process.exitCode = isUsageError(error) ? USAGE_STATUS : 1;
  }
}
