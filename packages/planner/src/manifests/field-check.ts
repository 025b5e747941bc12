/** A field that is misspelt or wrongly indented would be ignored here, and make a confident answer wrong. */

import { clipped } from "@fleetstat/core/format";
import { isObject } from "@fleetstat/core/model";
import { type Fields, KNOWN_FIELDS } from "./known-fields.ts";

export interface UnknownField {
  path: string;
  /** What was probably meant. Absent for a field that a newer Kubernetes may have. */
  advice?: string;
}

function namesIn(fields: Fields | undefined): string[] {
  return Object.entries(fields ?? {}).flatMap(([name, nested]) => [name, ...namesIn(nested)]);
}

const EVERY_NAME = new Set([...namesIn(KNOWN_FIELDS), "cpu", "memory"]);

/** Whether two words are the same but for case, or for a letter or two. */
function isNear(a: string, b: string): boolean {
  let [x, y] = [a.toLowerCase().replace(/[-_]/g, ""), b.toLowerCase()];
  while (x && x[0] === y[0]) [x, y] = [x.slice(1), y.slice(1)];
  while (x && x.at(-1) === y.at(-1)) [x, y] = [x.slice(0, -1), y.slice(0, -1)];
  return Math.max(x.length, y.length) <= (b.length > 5 ? 2 : Number(b.length > 2));
}

function adviceFor(name: string, fields: Fields): string | undefined {
  const meant = Object.keys(fields).find((known) => isNear(name, known));
  if (meant) return `did you mean ${meant}?`;
  const parent = Object.entries(fields).find(([, nested]) => nested && Object.hasOwn(nested, name));
  if (parent) return `it belongs under ${parent[0]}, so check its indentation`;
  if (!EVERY_NAME.has(name)) return undefined;
  const known = Object.keys(fields);
  return known.length <= 6
    ? `the fields here are ${known.join(", ")}`
    : "it belongs elsewhere, so check its indentation";
}

export function unknownFields(value: unknown, fields: Fields, path = ""): UnknownField[] {
  if (Array.isArray(value)) return value.flatMap((item, place) => unknownFields(item, fields, `${path}[${place}]`));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, child]) => {
    const at = `${path}${path && "."}${clipped(name, 80)}`;
    if (!Object.hasOwn(fields, name)) return [{ path: at, advice: adviceFor(name, fields) }];
    const nested = fields[name];
    return nested ? unknownFields(child, nested, at) : [];
  });
}

const DECIDING_MAPS = /\.(nodeSelector|resources\.requests|resources\.limits)$/;

/** The paths of nulls that decide where a pod goes. `kubectl apply` drops one, and other clients send it as zero or "". */
export function blankEntries(value: unknown, path: string): string[] {
  if (Array.isArray(value)) return value.flatMap((item, place) => blankEntries(item, `${path}[${place}]`));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, child]) => {
    const at = `${path}.${clipped(name, 80)}`;
    return child === null && DECIDING_MAPS.test(path) ? [at] : blankEntries(child, at);
  });
}
