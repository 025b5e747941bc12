/** The simple part of CEL: a device's driver or attribute compared with a literal, and `&&` between such terms. */

import type { DeviceRecord } from "../objects/devices.ts";

const TEXT = String.raw`(?:"[^"\\]*"|'[^'\\]*')`;
const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|&&|\|\||[=!]=|\w+|\S/g;
const COMPARISON = new RegExp(
  String.raw`^device \. (?:driver|attributes \[ (${TEXT}) \] (?:\. (\w+)|\[ (${TEXT}) \])) ([=!]=) (${TEXT}|\d+|true|false)$`,
);
/** Comments, and raw or triple-quoted strings, which `TOKEN` would misread. */
const UNUSUAL = /\/\/|"""|'''|\b[rR]["']/;
const MAX_NESTING = 8;

/** Absent when it cannot be told. */
export type DeviceTest = (device: DeviceRecord) => boolean | undefined;

const UNKNOWN: DeviceTest = () => undefined;

/** As in CEL, one false term decides, whatever the others are. */
export function allOf(tests: readonly DeviceTest[]): DeviceTest {
  return (device) => {
    const results = tests.map((test) => test(device));
    if (results.includes(false)) return false;
    return results.includes(undefined) ? undefined : true;
  };
}

export function compileSelector(expression: string): DeviceTest {
  return UNUSUAL.test(expression) ? UNKNOWN : conjunction(expression.match(TOKEN) ?? [], 0);
}

function conjunction(tokens: readonly string[], nesting: number): DeviceTest {
  const terms: string[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if ("([{".includes(token)) depth++;
    if (")]}".includes(token)) depth--;
    // Both bind more loosely than `&&`, so no term beside them need hold.
    if (depth < 0 || (depth === 0 && (token === "||" || token === "?"))) return UNKNOWN;
    if (depth === 0 && token === "&&") terms.push([]);
    else terms.at(-1)?.push(token);
  }
  const isBracketed = (term: string[]): boolean => term[0] === "(" && term.at(-1) === ")" && nesting < MAX_NESTING;
  return allOf(
    terms.map((term) => (isBracketed(term) ? conjunction(term.slice(1, -1), nesting + 1) : comparison(term.join(" ")))),
  );
}

const unquoted = (text = ""): string => text.slice(1, -1);

function comparison(term: string): DeviceTest {
  const [, domain, field, quotedField, operator, literal] = COMPARISON.exec(term) ?? [];
  if (!literal) return UNKNOWN;
  const wanted = literalOf(literal);
  const attribute = domain && `${unquoted(domain)}/${field ?? unquoted(quotedField)}`;
  return ({ driver, attributes }) => {
    const value = attribute ? attributes.get(attribute) : driver;
    // An attribute that a device lacks is an error to the scheduler, and not a mismatch.
    return typeof value === typeof wanted ? (value === wanted) === (operator === "==") : undefined;
  };
}

function literalOf(text: string): string | number | boolean {
  if (/^\d/.test(text)) return Number(text);
  return /^["']/.test(text) ? unquoted(text) : text === "true";
}
