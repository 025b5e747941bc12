/** A command line as kubectl reads it, put into the form that Commander reads. */

import type { Command, Option } from "commander";

/** The option that a word names, if the next word is its value. */
export function valuedOption(options: readonly Option[], word: string | undefined): Option | undefined {
  return options.find(({ long, short, required }) => required && word !== undefined && [long, short].includes(word));
}

/** Moves the verb before any flags, and splits `-o=json`, whose `=` Commander would take as part of the value. */
export function tidyWords(program: Command, words: readonly string[]): string[] {
  const options = program.commands.flatMap((command) => command.options);
  const tidy: string[] = [];
  let verb: string | undefined;
  let isValue = false;
  for (const word of words) {
    if (isValue) tidy.push(word);
    else if (word[2] === "=" && valuedOption(options, word.slice(0, 2))) tidy.push(word.slice(0, 2), word.slice(3));
    else if (verb === undefined && !word.startsWith("-")) verb = word;
    else tidy.push(word);
    isValue = !isValue && valuedOption(options, word) !== undefined;
  }
  return verb === undefined ? tidy : [verb, ...tidy];
}
