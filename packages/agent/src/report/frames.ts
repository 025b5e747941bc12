/** A message as it is sent: JSON, and compressed where that pays. */

import { promisify } from "node:util";
import { deflateRaw, deflateRawSync } from "node:zlib";
import { isObject, type Work } from "@fleetstat/core/model";
import type { Report } from "@fleetstat/core/protocol";

/** Below this, compression saves less than it costs the hub. */
const DEFLATE_FROM_BYTES = 900;
/** From this size it takes long enough to be done on another thread. */
const DEFLATE_ASIDE_FROM_BYTES = 256 * 1024;
const BYTES_PER_STEP = 64 * 1024;
/** A report has a document, which has maps, whose entries are small. */
const DEPTH_OF_ENTRIES = 3;

export function frameOf(json: string | Buffer): string | Buffer {
  return json.length < DEFLATE_FROM_BYTES ? json.toString() : deflateRawSync(json);
}

export async function largeFrameOf(json: Buffer): Promise<string | Buffer> {
  return json.length < DEFLATE_ASIDE_FROM_BYTES ? frameOf(json) : promisify(deflateRaw)(json);
}

/** What `JSON.stringify` gives, in steps, since a whole document can have many megabytes. */
export function* jsonOf(report: Report): Work<Buffer> {
  const chunks: Buffer[] = [];
  let text = "";
  for (const piece of piecesOf(report, DEPTH_OF_ENTRIES)) {
    text += piece;
    if (text.length < BYTES_PER_STEP) continue;
    chunks.push(Buffer.from(text));
    text = "";
    yield;
  }
  return Buffer.concat([...chunks, Buffer.from(text)]);
}

function* piecesOf(value: unknown, depth: number): Generator<string> {
  if (depth === 0 || !isObject(value)) return yield JSON.stringify(value);
  let separator = "";
  yield "{";
  for (const key of Object.keys(value)) {
    if (value[key] === undefined) continue;
    yield `${separator}${JSON.stringify(key)}:`;
    yield* piecesOf(value[key], depth - 1);
    separator = ",";
  }
  yield "}";
}
