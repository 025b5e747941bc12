/** How a command reaches a hub. */

import { type Command, Option } from "commander";
import { parser } from "./parsers.ts";

const parsePin = parser<string>((text) => {
  if (!/^sha256:[\da-f]{64}$/i.test(text))
    throw new Error("Write sha256: and 64 hexadecimal digits, as the hub logs it");
  return text.toLowerCase();
});

export function withTransportFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--ca-pin <sha256:hex>", "trust the hub by the pin of its CA").argParser(parsePin).conflicts("caFile"),
    )
    .option("--ca-file <file>", "trust the hub by these PEM certificates (default: the system's)")
    .option("--plain-http", "allow an http:// hub beyond loopback");
}

export function withHubFlags(command: Command): Command {
  return withTransportFlags(command)
    .option("--hub <url>", "the hub's address (default: the saved login, else http://127.0.0.1:7800)")
    .option("--token <token>", "your token (default: the saved login)");
}
