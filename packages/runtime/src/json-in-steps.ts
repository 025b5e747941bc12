import { isObject, type Work } from "@fleetstat/core/model";

const BYTES_PER_STEP = 64 * 1024;

/** What `JSON.stringify` gives, for plain data of many megabytes. What lies at `depth` is small, and is written at once. */
export function* jsonInSteps(value: unknown, depth: number): Work<Buffer> {
  const chunks: Buffer[] = [];
  let text = "";
  for (const piece of piecesOf(value, depth)) {
    text += piece;
    if (text.length < BYTES_PER_STEP) continue;
    chunks.push(Buffer.from(text));
    text = "";
    yield;
  }
  return Buffer.concat([...chunks, Buffer.from(text)]);
}

function* piecesOf(value: unknown, depth: number): Generator<string> {
  let separator = "";
  if (depth > 0 && Array.isArray(value)) {
    yield "[";
    for (const item of value) {
      yield separator;
      yield* piecesOf(item ?? null, depth - 1);
      separator = ",";
    }
    yield "]";
  } else if (depth > 0 && isObject(value)) {
    yield "{";
    for (const key of Object.keys(value)) {
      if (value[key] === undefined) continue;
      yield `${separator}${JSON.stringify(key)}:`;
      yield* piecesOf(value[key], depth - 1);
      separator = ",";
    }
    yield "}";
  } else {
    yield JSON.stringify(value);
  }
}
