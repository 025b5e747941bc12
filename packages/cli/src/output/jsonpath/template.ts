/** What follows `-o jsonpath=`: text, with paths and ranges in braces. */

import { printable } from "@fleetstat/core/format";
import { find } from "./find.ts";
import { type Path, readPath } from "./path.ts";
import { Scanner } from "./scanner.ts";

type Part =
  { kind: "text"; text: string } | { kind: "values"; path: Path } | { kind: "range"; path: Path; body: Part[] };

export type Template = Part[];

export function parseTemplate(text: string): Template {
  return readParts(new Scanner(text), false);
}

/** As in kubectl, a range with no `{end}` goes on to the end. */
function readParts(scanner: Scanner, inRange: boolean): Part[] {
  const parts: Part[] = [];
  while (!scanner.done) {
    if (scanner.take(/^\{\s*end\s*\}/)) {
      if (!inRange) throw new Error("{end} has no {range} before it");
      break;
    }
    parts.push(readPart(scanner));
  }
  return parts;
}

function readPart(scanner: Scanner): Part {
  const [text] = scanner.take(/^[^{]+/) ?? [];
  if (text) return { kind: "text", text };
  const [, range] = scanner.expect(/^\{\s*(range\b)?/, "{");
  const path = readPath(scanner);
  scanner.expect(/^\}/, path.length > 0 ? "}" : "a path that starts with a dot");
  if (range) return { kind: "range", path, body: readParts(scanner, true) };
  const [first] = path;
  return first?.kind === "literal" ? { kind: "text", text: String(first.value) } : { kind: "values", path };
}

/** The template's own tabs and newlines are kept. Those in the data are spelled out. */
export function renderTemplate(template: Template, value: unknown): string {
  return template.map((part) => renderPart(part, value)).join("");
}

function renderPart(part: Part, value: unknown): string {
  if (part.kind === "text") return part.text;
  const found = find(part.path, value);
  if (part.kind === "range") return found.map((each) => renderTemplate(part.body, each)).join("");
  return printable(found.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join(" "));
}
