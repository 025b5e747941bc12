import yaml from "js-yaml";
import { isObject } from "../../model/json.ts";
import { checkAliases, LimitError, MAX_DEPTH, MIB, tooDeep } from "./limits.ts";
import { countLines } from "./lines.ts";
import type { ObjectFinder } from "./objects.ts";

const PIECE_LENGTH = 2 * MIB;
/** Parsing takes about ten times as much memory. */
const MAX_PIECE_MIB = 64;

/** Parses YAML in pieces where it can be cut: between documents, and between items that are laid out as kubectl does. */
export class YamlStream {
  readonly #finder: ObjectFinder;
  #text = "";
  #cutAtLength = PIECE_LENGTH;
  #linesDone = 0;

  constructor(finder: ObjectFinder) {
    this.#finder = finder;
  }

  write(text: string): void {
    this.#text += text;
    if (this.#text.length < this.#cutAtLength) return;
    this.#cutDocuments();
    this.#cutItems();
    if (this.#text.length > MAX_PIECE_MIB * MIB)
      throw new LimitError(
        `it has a YAML document over the limit of ${MAX_PIECE_MIB} MiB; save it with \`kubectl get -o json\``,
      );
    this.#cutAtLength = Math.min(2 * this.#text.length + PIECE_LENGTH, MAX_PIECE_MIB * MIB + 1);
  }

  end(): void {
    for (const document of this.#parse(this.#text)) this.#finder.addDocument(document);
  }

  #cutDocuments(): void {
    const end = Math.max(this.#text.lastIndexOf("\n---\n"), this.#text.lastIndexOf("\n---\r\n")) + 1;
    const piece = this.#text.slice(0, end);
    // A directive belongs to the document after it.
    if (/^%/m.test(piece)) return;
    for (const document of this.#parse(piece)) this.#finder.addDocument(document);
    this.#linesDone += countLines(piece);
    this.#text = this.#text.slice(end);
  }

  #cutItems(): void {
    const start = /^items:\r?\n(?=- )/m.exec(this.#text);
    if (!start) return;
    const head = this.#text.slice(0, start.index + start[0].length);
    const end = this.#text.lastIndexOf("\n- ") + 1;
    const items = this.#text.slice(head.length, end);
    const goesPastItems = /^(?!- )[^\s#]/m.test(items);
    const hasAnchor = /[:,[-] +&[\w-]+\s/.test(items);
    if (items === "" || goesPastItems || hasAnchor) return;
    const [list, another] = this.#parse(head + items).filter((document) => document != null);
    if (another || !isObject(list) || !Array.isArray(list.items)) return;
    for (const item of list.items) this.#finder.addItem(item, list);
    this.#linesDone += countLines(items);
    this.#text = head + this.#text.slice(end);
  }

  #parse(text: string): unknown[] {
    // The core schema leaves timestamps as the text that Kubernetes expects. Manifests may use merge keys.
    const { merge } = (yaml as unknown as { types: { merge: yaml.Type } }).types;
    const options = {
      schema: yaml.CORE_SCHEMA.extend({ implicit: [merge] }),
      maxDepth: MAX_DEPTH,
      json: !hasJoinedDocuments(text),
    };
    try {
      const documents = yaml.loadAll(text, null, options);
      if (text.includes("*")) checkAliases(documents, text.length);
      return documents;
    } catch (error) {
      if (!(error instanceof yaml.YAMLException)) throw error;
      if (error.reason.includes("maxDepth")) throw tooDeep();
      const line = this.#linesDone + (error.mark?.line ?? 0) + 1;
      throw new SyntaxError(`it is not YAML or JSON: ${error.reason} at line ${line}${adviceFor(error, text)}`);
    }
  }
}

/** kubectl takes the last of two equal keys. Between whole objects that would lose one, for want of a line of ---. */
function hasJoinedDocuments(text: string): boolean {
  const repeats = (document: string): boolean => {
    const keys = document.match(/^(?:apiVersion|kind|metadata|items):/gm) ?? [];
    return new Set(keys).size < keys.length;
  };
  return text.split(/^---/m).some(repeats);
}

function adviceFor(error: yaml.YAMLException, text: string): string {
  if (error.reason.includes("duplicated")) return "; put a line of --- between documents";
  if (/^```/m.test(text)) return "; remove the lines of ``` around it";
  if (/^\s*\/\//.test(text)) return "; remove the // comments";
  if (text.includes(":\u00a0")) return "; replace its no-break spaces with plain ones";
  if (/^(Name: {2,}|\S*[$%] kubectl )/m.test(text)) return "; save only what `kubectl get -o json` prints";
  return "";
}
