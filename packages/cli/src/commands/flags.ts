/** Flags and parsers that several commands share. */

import type { Transport } from "@fleetstat/agent";
import { DAY, type Labels, messageOf, nameProblem, parseDuration, parseLabels } from "@fleetstat/core";
import { type Command, InvalidArgumentError, Option } from "commander";

export const FORMATS = ["wide", "json", "yaml", "csv"] as const;

export interface OutputFlags {
  output?: (typeof FORMATS)[number];
  headers?: boolean;
}

export interface HubFlags extends Transport {
  hub?: string;
  token?: string;
}

/** Turns what a parser throws into a usage error that names the flag. */
export function parser<Value>(
  parse: (text: string, previous: Value) => Value,
): (text: string, previous: Value) => Value {
  return (text, previous) => {
    try {
      return parse(text, previous);
    } catch (error) {
      throw new InvalidArgumentError(`${messageOf(error)}.`);
    }
  };
}

/** Keeps the text, once `check` has found nothing wrong with it. */
export function checked(check: (text: string) => unknown): (text: string, previous: string) => string {
  return parser((text) => {
    const problem = check(text);
    if (typeof problem === "string") throw new Error(problem);
    return text;
  });
}

export const parseName = checked(nameProblem);

export const parseCount = parser<number>((text) => {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error("Give a whole number from 1 up");
  return Number(text);
});

/** For a flag that can be repeated, or hold several values with commas between them. */
export function parseList(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(",")];
}

export const parseLabelFlag = parser<Labels | undefined>(parseLabels);

/** A flag for a timer, in milliseconds. 0 means the default, unless `least` allows it. */
export function timerFlag(name: string, description: string, fallback: string, least: string): Option {
  const parse = (text: string): number => {
    const ms = parseDuration(text) || (parseDuration(least) && parseDuration(fallback));
    if (ms < parseDuration(least) || ms > 24 * DAY) throw new Error(`Give from ${least} to 24d`);
    return ms;
  };
  return new Option(`${name} <duration>`, description)
    .default(parseDuration(fallback), fallback)
    .argParser(parser(parse));
}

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
    .option("--token <token>", "a viewer or admin token (default: the saved login)");
}

export function withOutputFlags(command: Command): Command {
  return command
    .addOption(new Option("-o, --output <format>", "how to print").choices(FORMATS))
    .option("--no-headers", "leave out the line of column names");
}

export const parsePercent = parser<number>((text) => {
  if (!/^\d{1,4}(\.\d+)?%?$/.test(text)) throw new Error("Give a percentage, such as 80");
  return Number.parseFloat(text);
});

const KUBELET_ROUTES = ["auto", "direct", "proxy", "off"] as const;

export interface MeasuringFlags {
  kubelet: (typeof KUBELET_ROUTES)[number];
  kubeletInsecureTls?: boolean;
  fullAt: number;
}

export function withMeasuringFlags(command: Command): Command {
  return command
    .addOption(
      new Option("--kubelet <route>", "how to read the kubelets' stats; auto is direct in a pod, else proxy")
        .choices(KUBELET_ROUTES)
        .default("auto"),
    )
    .option("--kubelet-insecure-tls", "do not verify the kubelets' certificates; an impostor would get the token")
    .option("--full-at <percent>", "how full a quota or volume must be to raise its condition", parsePercent, 90);
}

export function examples(...lines: string[]): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
}
