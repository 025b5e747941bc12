import { type Command, Option } from "commander";

const SWITCH_VALUES = new Map([
  ["true", true],
  ["1", true],
  ["yes", true],
  ["false", false],
  ["0", false],
  ["no", false],
]);

/** A flag that only the command line can set, since a stray variable would change what the answer is about. */
export class TypedOnlyOption extends Option {}

export function variableOf(option: Option): string {
  return `FLEETSTAT_${option.name().replaceAll("-", "_").toUpperCase()}`;
}

/**
 * Fills in from `FLEETSTAT_<FLAG>` each flag that the command line leaves out. Commander's own `.env()` would take
 * `false` as switching a flag on, and an empty variable as a value.
 */
export function readFlagsFromEnvironment(program: Command): void {
  program.hook("preAction", (_program, command) => {
    for (const option of command.options) {
      const text = process.env[variableOf(option)];
      if (!text || option instanceof TypedOnlyOption || isOverruled(command, option)) continue;
      try {
        command.setOptionValueWithSource(option.attributeName(), parseVariable(option, text), "env");
      } catch (error) {
        command.error(`error: ${variableOf(option)} is invalid. ${(error as Error).message}`);
      }
    }
  });
}

/** A flag that was typed wins over its own variable, and over the variable of a flag that it excludes. */
function isOverruled(command: Command, option: Option): boolean {
  const excludes = (a: Option, b: Option): boolean =>
    (a as Option & { conflictsWith: string[] }).conflictsWith.includes(b.attributeName());
  const typed = command.options.filter((each) => command.getOptionValueSource(each.attributeName()) === "cli");
  return typed.some((each) => each === option || excludes(each, option) || excludes(option, each));
}

function parseVariable(option: Option, text: string): unknown {
  if (option.required) return option.parseArg ? option.parseArg(text, option.defaultValue) : text;
  const on = SWITCH_VALUES.get(text.toLowerCase());
  if (on === undefined) throw new Error("Set it to true or false.");
  return option.negate ? !on : on;
}
