/** Shell completion. Each shell's script only asks the program, so it never falls behind the flags. */

import { Argument, type Command } from "commander";
import { examples } from "../../flags/examples.ts";

export const COMPLETE = "__complete";

const SCRIPTS = {
  bash: `_fleetstat() {
  local IFS=$'\\n'
  COMPREPLY=($(fleetstat ${COMPLETE} "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
  if [[ $COMPREPLY == *= ]]; then compopt -o nospace 2>/dev/null; fi
}
complete -o default -F _fleetstat fleetstat`,
  zsh: `#compdef fleetstat
_fleetstat() {
  local -a choices=(\${(f)"$(fleetstat ${COMPLETE} "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#choices )); then compadd -- \${choices:#*=}; compadd -S '' -- \${(M)choices:#*=}; return 0; else _files; fi
}
compdef _fleetstat fleetstat`,
  fish: `function __fleetstat_complete
  set -l current (commandline -ct)
  fleetstat ${COMPLETE} (commandline -opc)[2..-1] "$current" 2>/dev/null; or __fish_complete_path "$current"
end
complete -c fleetstat -f -a '(__fleetstat_complete)'`,
};

export function printScript(shell: keyof typeof SCRIPTS): void {
  process.stdout.write(`${SCRIPTS[shell]}\n`);
}

export function defineCompletion(program: Command): Command {
  return program
    .command("completion")
    .description("print a script that completes commands, flags and cluster names")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .addHelpText("after", examples("source <(fleetstat completion bash)", "fleetstat completion fish | source"));
}
