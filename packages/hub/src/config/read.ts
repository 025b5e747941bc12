/** Reads the configuration file and the secrets that it names. An error gives the line, and never what is on it. */

import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { isObject, messageOf } from "@fleetstat/core/model";
import { encodingOf } from "@fleetstat/core/protocol";
import { whyUnreadable } from "@fleetstat/runtime";
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type YAMLError } from "yaml";
import * as z from "zod";
import { toDotPath } from "zod/v4/core";
import { type Config, ConfigSchema, SECRET_KEYS } from "./schema.ts";

type Path = readonly PropertyKey[];

/** What is wrong with the value at a path. */
class Mistake extends Error {
  readonly path: Path;

  constructor(path: Path, message: string) {
    super(message);
    this.path = path;
  }
}

export async function readConfig(file: string): Promise<Config> {
  const text = await readTextFile(file).catch((error: unknown) => {
    throw new Error(`${file}: ${whyUnreadable(error)}`);
  });
  const lineCounter = new LineCounter();
  // Every value is text, so that a client id or a group of digits stays as it was written.
  const document = parseDocument(text, { schema: "failsafe", merge: true, lineCounter, prettyErrors: false });
  const at = (offset: number): string => `${file}, line ${lineCounter.linePos(offset).line}`;
  const [syntaxError] = [...document.errors, ...document.warnings];
  if (syntaxError) throw new Error(`${at(syntaxError.pos[0])}: ${showSyntaxError(syntaxError)}`);
  try {
    return check(await withSecrets(document.toJS() || {}, [], dirname(file)));
  } catch (error) {
    if (!(error instanceof Mistake)) throw new Error(`${file}: ${withoutQuotes(messageOf(error))}`);
    const field = toDotPath(error.path.map(showKey));
    throw new Error(`${at(offsetOf(document, error.path))}: ${field ? `${field}: ` : ""}${error.message}`);
  }
}

async function readTextFile(file: string): Promise<string> {
  const bytes = await readFile(file);
  // The parser takes a lone carriage return for no line break, so a first comment would swallow the whole file.
  return new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/\r\n?/g, "\n");
}

/** Puts the content of each `…File` in the place of its key. A path is relative to the configuration file. */
async function withSecrets(value: unknown, path: Path, folder: string): Promise<unknown> {
  if (Array.isArray(value)) return Promise.all(value.map((item, index) => withSecrets(item, [...path, index], folder)));
  if (!isObject(value)) return value;
  const entries: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) {
    const secretKey = SECRET_KEYS.find((each) => key === `${each}File`);
    if (!secretKey) {
      entries.push([key, await withSecrets(item, [...path, key], folder)]);
      continue;
    }
    if (secretKey in value) throw new Mistake([...path, key], `give ${secretKey} or ${key}, and not both`);
    const secret = await readTextFile(resolve(folder, String(item))).catch((error: unknown) => {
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
  return typeof key === "string" && !/^[A-Za-z_-]{1,20}$/.test(key) ? "…" : key;
}

function showSyntaxError({ code, message }: YAMLError): string {
  if (code === "TAG_RESOLVE_FAILED") return "a value that starts with ! needs quotes around it";
  if (code === "MULTIPLE_DOCS") return "a second YAML document starts here; the file takes one";
  return `not valid YAML: ${withoutQuotes(message)}`;
}

/** The parser puts what it quotes after a colon. */
const withoutQuotes = (message: string): string => message.replace(/(?<=\S): .*/s, "");

/** Where the value is, or else the nearest thing that holds it. */
function offsetOf(document: Document, path: Path): number {
  let [node, offset]: [unknown, number] = [document.contents, document.contents?.range?.[0] ?? 0];
  for (const step of path) {
    const names = [step, `${String(step)}File`];
    const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && names.includes(String(key.value)));
    node = pair ? pair.value : isSeq(node) && node.items[Number(step)];
    const place = pair ? pair.key : node;
    if (isNode(place)) offset = place.range?.[0] ?? offset;
  }
  return offset;
}
