/** Reads the configuration file and the secrets that it names. An error gives the line, and never what is on it. */

import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { isObject, messageOf } from "@fleetstat/core/model";
import { encodingOf, type Prices } from "@fleetstat/core/protocol";
import { whyUnreadable } from "@fleetstat/runtime";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { type Config, ConfigSchema, SECRET_KEYS } from "./schema.ts";
import { type Path, parseSource, YamlError } from "./yaml-source.ts";

/** What is wrong with the value at a path. */
class Mistake extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}

export function readConfig(file: string): Promise<Config> {
  return read(file, (value) => withSecrets(value, [], dirname(file)));
}

/** The rest of the file is left alone, since its secrets may be only where the hub runs. */
export async function readPrices(file: string): Promise<Prices> {
  const { prices } = await read(file, (value) =>
    withSecrets(isObject(value) ? { prices: value.prices } : value, [], ""),
  );
  if (!prices) throw new Error(`${file} has no prices`);
  return prices;
}

type Complete = (value: unknown) => Promise<unknown>;

async function read(file: string, complete: Complete): Promise<Config> {
  const text = await readTextFile(file).catch((error: unknown) => {
    throw new Error(`${file}: ${whyUnreadable(error)}`);
  });
  try {
    return await parseConfig(text, complete);
  } catch (error) {
    throw new Error(`${file}${error instanceof YamlError ? `, line ${error.line}` : ""}: ${messageOf(error)}`);
  }
}

async function parseConfig(text: string, complete: Complete): Promise<Config> {
  const { value, lineOf } = parseSource(text);
  try {
    return check(await complete(value || {}));
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const field = toDotPath(error.path.map(showKey));
    throw new YamlError(lineOf(error.path), `${field ? `${field}: ` : ""}${error.message}`);
  }
}

async function readTextFile(file: string): Promise<string> {
  const bytes = await readFile(file);
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, "\n");
}

/** Puts the content of each `…File` in the place of its key. A path is relative to the configuration file. */
async function withSecrets(value: unknown, path: Path, folder: string): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map((item, index) => withSecrets(item, [...path, index], folder)));
  // A key with nothing after it has empty text.
  if (!isObject(value)) return value ?? "";
  const entries: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    const secretKey = SECRET_KEYS.find((each) => key === `${each}File`);
    if (!secretKey) {
      entries.push([key, await withSecrets(item, [...path, key], folder)]);
      continue;
    }
    if (secretKey in value) throw new Mistake([...path, key], `give ${secretKey} or ${key}, and not both`);
    const secret = await readTextFile(resolve(folder, String(item ?? ""))).catch((error: unknown) => {
      throw new Mistake([...path, key], `cannot be read: ${whyUnreadable(error)}`);
    });
    entries.push([secretKey, secret]);
  }
  return Object.fromEntries(entries);
}

function check(value: unknown): Config {
  const result = ConfigSchema.safeParse(value, { error: showIssue });
  if (result.success) return result.data;
  // A key that is misspelt is also a key that is missing, and the first says more.
  const unknown = result.error.issues.find((issue) => issue.code === "unrecognized_keys");
  if (unknown) throw new Mistake([...unknown.path, ...unknown.keys.slice(0, 1)], unknown.message);
  const [{ path = [], message = "" } = {}] = result.error.issues;
  throw new Mistake(path, message);
}

const SHAPES: Record<string, string> = { string: "one value", array: "a list", object: "a map of keys" };

function showIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === "unrecognized_keys") return showUnknownKey(issue);
  if (issue.input === undefined) return "is missing";
  if (issue.code === "invalid_value") return `must be ${issue.values.join(" or ")}`;
  if (issue.path?.at(-1) === "selector")
    return issue.code === "invalid_type" ? "must be text, such as env=prod" : undefined;
  return issue.code === "invalid_type" ? `must be ${SHAPES[issue.expected]}` : undefined;
}

function showUnknownKey({ keys, inst }: z.core.$ZodRawIssue<z.core.$ZodIssueUnrecognizedKeys>): string {
  if (keys[0]?.includes("=")) return "is not a known key; between { }, a value with a comma needs quotes around it";
  const known = inst instanceof z.ZodObject ? Object.keys(inst.shape) : [];
  const all = known.flatMap((key) => (SECRET_KEYS.includes(key) ? [key, `${key}File`] : key));
  return `is not a known key; those here are ${all.join(", ")}`;
}

/** A URL or a secret that has lost its key is taken for a key itself. */
function showKey(key: PropertyKey): PropertyKey {
  return typeof key === "string" && !/^(?:[A-Za-z_-]{1,20}|1\.\d{1,3})$/.test(key) ? "…" : key;
}
