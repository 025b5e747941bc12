/** A message as it is sent: JSON, and compressed where that pays. */

import { promisify } from "node:util";
import { deflateRaw, deflateRawSync } from "node:zlib";
import type { Report } from "@fleetstat/core/protocol";
import { jsonInSteps, paced } from "@fleetstat/runtime";

/** Below this, compression saves less than it costs the hub. */
const DEFLATE_FROM_BYTES = 900;
/** From this size it takes long enough to be done on another thread. */
const DEFLATE_ASIDE_FROM_BYTES = 256 * 1024;
/** A report has a document, which has maps, whose entries are small. */
const DEPTH_OF_ENTRIES = 3;

export function frameOf(json: string | Buffer): string | Buffer {
  return json.length < DEFLATE_FROM_BYTES ? json.toString() : deflateRawSync(json);
}

export async function largeFrameOf(json: Buffer): Promise<string | Buffer> {
  return json.length < DEFLATE_ASIDE_FROM_BYTES ? frameOf(json) : promisify(deflateRaw)(json);
}

export const jsonOf = (report: Report): Promise<Buffer> => paced(jsonInSteps(report, DEPTH_OF_ENTRIES));
