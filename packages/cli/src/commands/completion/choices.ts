import type { Command } from "commander";
import { CLUSTER_NOUN } from "../../flags/nouns.ts";
import { splitTarget } from "../../flags/targets.ts";
import { tidyWords, valuedOption } from "../../flags/words.ts";

const CLUSTER_SPELLINGS = ["cluster", ...CLUSTER_NOUN.cluster];

/** What the last of `words` could become. */
export async function complete(program: Command, words: string[]): Promise<string[]> {
  const current = words.at(-1) ?? "";
  const before = tidyWords(program, rejoined(words.slice(0, -1)));
  return (await choicesAfter(program, before, current)).filter((choice) => choice.startsWith(current));
}

/** Bash makes words of the "=" in `env=prod` and the ":" in a URL. `--output=` ends up as `--output`. */
function rejoined(words: readonly string[]): string[] {
  return words.length === 0
    ? []
    : words
        .join("\0")
        .replace(/\0([=:])(\0|$)/g, "$1")
        .replace(/=$/, "")
        .split("\0");
}

const clusterNames = async (): Promise<string[]> => (await import("./run.ts")).clusterNames();

async function choicesAfter(program: Command, before: string[], current: string): Promise<readonly string[]> {
  const command = program.commands.find((each) => each.name() === before[0]);
  const options = command?.options ?? program.commands.flatMap((each) => each.options);
  const option = valuedOption(options, before.at(-1));
  if (option) return option.long === "--cluster" ? clusterNames() : (option.argChoices ?? []);
  if (current.startsWith("-")) return (command ?? program).options.flatMap(({ long }) => long ?? []);

  const given = before.filter((word, index) => !word.startsWith("-") && !valuedOption(options, before[index - 1]));
  if (given.length === 0) return program.commands.map((each) => each.name());
  return command ? argumentChoices(command, given.slice(1), current) : [];
}

async function argumentChoices(command: Command, given: string[], current: string): Promise<readonly string[]> {
  const [noun, name] = splitTarget(given[0] ?? current);
  if (CLUSTER_SPELLINGS.includes(noun) && (given.length > 0 || name !== undefined)) {
    const prefix = name === undefined ? "" : `${noun}/`;
    return (await clusterNames()).map((each) => prefix + each).filter((choice) => !given.includes(choice));
  }
  return command.registeredArguments[given.length]?.argChoices ?? [];
}
