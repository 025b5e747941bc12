/** The syntax of a path in kubectl's JSONPath, which is not that of RFC 9535. */

import { Scanner } from "./scanner.ts";

export type Literal = string | number | boolean;
export type Operator = "==" | "!=" | "<" | "<=" | ">" | ">=";

export type Step =
  | { kind: "field"; name: string }
  | { kind: "children" }
  | { kind: "descendants" }
  | { kind: "index"; index: number }
  | { kind: "slice"; start?: number; end?: number; stride: number }
  | { kind: "union"; paths: Path[] }
  | { kind: "has"; path: Path }
  | { kind: "compare"; left: Path; operator: Operator; right: Path }
  | { kind: "literal"; value: Literal };

export type Path = Step[];

const NAME = /^(?:\\.|[^\s.,[\]{}()$@=!<>\\'"])+/;
const QUOTED = /^"((?:\\.|[^"\\])*)"|^'((?:\\.|[^'\\])*)'/s;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\\": "\\", '"': '"', "'": "'" };

/** A path on its own, as a column or `--sort-by` has it. The braces and the first dot may be left out. */
export function parsePath(text: string): Path {
  const bare = text.replace(/^\{(.*)\}$/s, "$1");
  const scanner = new Scanner(/^[.[$@]/.test(bare) ? bare : `.${bare}`);
  const path = readPath(scanner);
  if (!scanner.done) scanner.fail("a field such as .name");
  return path;
}

/** Reads as far as the path goes. */
export function readPath(scanner: Scanner): Path {
  scanner.take(/^\s*/);
  const value = readLiteral(scanner);
  const path: Path = value === undefined ? readSteps(scanner) : [{ kind: "literal", value }];
  scanner.take(/^\s*/);
  return path;
}

function readLiteral(scanner: Scanner): Literal | undefined {
  const quoted = scanner.take(QUOTED);
  if (quoted) return unescaped(quoted[1] ?? quoted[2] ?? "");
  const [word] = scanner.take(/^(?:true|false|[-+]?\d+(?:\.\d+)?)\b/) ?? [];
  if (word === undefined) return undefined;
  return word === "true" || word === "false" ? word === "true" : Number(word);
}

function unescaped(text: string): string {
  return text.replace(/\\(u[\da-fA-F]{4}|x[\da-fA-F]{2}|.)/gs, (whole, code: string) => {
    const character = code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : ESCAPES[code];
    if (character === undefined) throw new Error(`${whole} is no escape`);
    return character;
  });
}

function readSteps(scanner: Scanner): Path {
  // As in kubectl, both stand for the current value.
  scanner.take(/^[$@]/);
  const path: Path = [];
  for (;;) {
    if (scanner.take(/^\.\./)) path.push({ kind: "descendants" }, ...readField(scanner));
    else if (scanner.take(/^\./)) path.push(...readField(scanner));
    else if (scanner.take(/^\[\?\(/)) path.push(readFilter(scanner));
    else if (scanner.take(/^\[/)) path.push(readUnion(scanner));
    else return path;
  }
}

/** A dot with no name after it is no step. */
function readField(scanner: Scanner): Path {
  const [name] = scanner.take(NAME) ?? [];
  if (name === undefined) return [];
  return [name === "*" ? { kind: "children" } : { kind: "field", name: name.replace(/\\(.)/g, "$1") }];
}

function readFilter(scanner: Scanner): Step {
  const left = readPath(scanner);
  const operator = scanner.take(/^(?:[=!]=|[<>]=?)/)?.[0] as Operator | undefined;
  const filter: Step = operator
    ? { kind: "compare", left, operator, right: readPath(scanner) }
    : { kind: "has", path: left };
  scanner.expect(/^\)\]/, operator ? "a quoted text, a number or )]" : "==, !=, <, <=, >, >= or )]");
  return filter;
}

function readUnion(scanner: Scanner): Step {
  const paths = [readSubscript(scanner)];
  while (scanner.take(/^\s*,\s*/)) paths.push(readSubscript(scanner));
  scanner.expect(/^\s*\]/, "]");
  return { kind: "union", paths };
}

function readSubscript(scanner: Scanner): Path {
  if (scanner.take(/^\*/)) return [{ kind: "children" }];
  const quoted = scanner.take(QUOTED);
  // kubectl reads ['a.b'] as .a.b, so a dot in a key needs its backslash here too.
  if (quoted) return parsePath(quoted[1] ?? quoted[2] ?? "");
  const slice = scanner.take(/^(-?\d+)?:(-?\d+)?(?::(-?\d+)?)?/);
  if (slice) {
    const [start, end, stride = 1] = slice.slice(1).map((bound) => (bound ? Number(bound) : undefined));
    if (stride < 1) throw new Error("the step of a slice must be 1 or more");
    return [{ kind: "slice", start, end, stride }];
  }
  const [index] = scanner.expect(/^-?\d+|^(?=\])/, "an index, a slice, * or a quoted key");
  return [{ kind: "index", index: Number(index) }];
}
