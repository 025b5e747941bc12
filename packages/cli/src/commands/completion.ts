/** Shell completion. Each shell's script only asks the program, so it never falls behind the flags. */

import { Argument, type Command } from "commander";
import { examples } from "./flags.ts";

export const COMPLETE = "__complete";

const SCRIPTS = {
  bash: `_fleetstat() {
  local IFS=$'\\n'
  COMPREPLY=($(fleetstat ${COMPLETE} "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _fleetstat fleetstat`,
  zsh: `#compdef fleetstat
_fleetstat() {
  local -a choices=(\${(f)"$(fleetstat ${COMPLETE} "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#choices )); then compadd -a choices; else _files; fi
}
compdef _fleetstat fleetstat`,
  fish: `function __fleetstat_complete
  set -l current (commandline -ct)
  fleetstat ${COMPLETE} (commandline -opc)[2..-1] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete -c fleetstat -f -a '(__fleetstat_complete)'`,
};

export function addCompletionCommand(program: Command): void {
  program
    .command("completion")
    .description("print a script that completes commands, flags and cluster names")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", examples("source <(fleetstat completion bash)", "fleetstat completion fish | source"))
    .action((shell: keyof typeof SCRIPTS) => void process.stdout.write(`${SCRIPTS[shell]}\n`));
}

/** What the last of `words` could become. */
export async function complete(program: Command, words: string[]): Promise<string[]> {
  const current = words.at(-1) ?? "";
  // Bash makes a word of the "=" in `--output=json`.
  const [name, ...before] = words.slice(0, -1).filter((word) => word !== "=");
  return (await choicesAfter(program, name, before, current)).filter((choice) => choice.startsWith(current));
}

async function choicesAfter(
  program: Command,
  name: string | undefined,
  before: string[],
  current: string,
): Promise<readonly string[]> {
  if (name === undefined) return program.commands.map((command) => command.name());
  const command = program.commands.find((each) => each.name() === name);
  if (!command) return [];
  const valued = (word: string | undefined) =>
    command.options.find(({ long, short, required }) => required && word && [long, short].includes(word));
  const clusterNames = async (): Promise<string[]> => (await import("../run/operator.ts")).clusterNames();

  const option = valued(before.at(-1));
  if (option) return option.long === "--cluster" ? clusterNames() : (option.argChoices ?? []);
  if (current.startsWith("-")) return command.options.flatMap(({ long }) => long ?? []);
  const given = before.filter((word, index) => !word.startsWith("-") && !valued(before[index - 1]));
  if (given.length === 1 && given[0]?.startsWith("cluster")) return clusterNames();
  return command.registeredArguments[given.length]?.argChoices ?? [];
}
