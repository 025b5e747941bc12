/** Parsers of the values that several flags take. */

import {
  DAY,
  type Labels,
  messageOf,
  nameError,
  parseDuration,
  parseLabels,
  parseSelector,
} from "@fleetstat/core/model";
import type { ListenAddress } from "@fleetstat/runtime";
import { InvalidArgumentError, Option } from "commander";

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
    const error = check(text);
    if (typeof error === "string") throw new Error(error);
    return text;
  });
}

export const parseName = checked(nameError);

export const parseCount = parser<number>((text) => {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new Error("Give a whole number from 1 up");
  return Number(text);
});

/** For a flag that can be repeated, or hold several values with commas between them. */
export function parseList(text: string, previous: string[] = []): string[] {
  return [...previous, ...text.split(",")];
}

/** For a flag that can be repeated, and whose values may have commas in them. */
export function parseRepeated(text: string, previous: string[] = []): string[] {
  return [...previous, text];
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

export const parsePercent = parser<number>((text) => {
  if (!/^\d{1,4}(\.\d+)?%?$/.test(text)) throw new Error("Give a percentage, such as 80");
  return Number.parseFloat(text);
});

export const parseAddress = parser<ListenAddress>((text) => {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535)
    throw new Error("Write HOST:PORT, such as 127.0.0.1:7800 or [::1]:7800, or :7800 for every address");
  return { host: bracketed ?? plain ?? "", port: Number(port) };
});

/** For a selector that bounds what a command does. An empty one, as from a variable that was not set, would select all. */
export const parseScopeSelector = checked((text) => (parseSelector(text).length === 0 ? "It is empty" : undefined));
