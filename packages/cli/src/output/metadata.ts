import type { Labels } from "@fleetstat/core/model";

/** What a kubectl user expects every object to have. */
export interface Metadata {
  name?: string;
  namespace?: string;
  labels?: Labels;
  creationTimestamp?: string;
}

/** A copy in which a path can name `.metadata`. Wildcards and whole objects still show just what `-o json` does. */
export function withMetadata(row: object, metadata: Metadata): object {
  const known = Object.fromEntries(Object.entries(metadata).filter(([, value]) => value !== undefined));
  return Object.defineProperty({ ...row }, "metadata", { value: known, enumerable: false });
}
