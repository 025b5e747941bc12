import { type Command, Option } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";

export interface LoginFlags extends HubFlags {
  sso?: boolean;
}

export function defineLogin(program: Command): Command {
  return withHubFlags(program.command("login"))
    .description("check a hub's address and token, and save both")
    .addOption(new Option("--sso", "sign in at your company's provider, in a browser").conflicts("token"))
    .addHelpText(
      "after",
      examples(
        "fleetstat login --hub https://hub.example.com --sso",
        "fleetstat login --hub https://hub.example.com < admin-token",
      ),
    );
}
