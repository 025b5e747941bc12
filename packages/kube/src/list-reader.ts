const [QUOTE, BACKSLASH, OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = Buffer.from('"\\{}[]');

/**
 * Splits a Kubernetes list into its items, as its bytes arrive. A page that is parsed whole outlives several
 * collections of a small heap, and being copied by each cost more than the parsing.
 */
export class ListReader {
  /** The list around its items, and the part of an item that has come so far. */
  readonly #envelope: Buffer[] = [];
  readonly #item: Buffer[] = [];
  #depth = 0;
  #inItems = false;
  #inString = false;
  /** 1 when the last chunk ended on a backslash, whose character starts the next. */
  #skip = 0;

  /** Returns the JSON of each item that ends in this chunk. */
  write(chunk: Buffer): Buffer[] {
    const items: Buffer[] = [];
    let [from, at] = [0, this.#skip];
    for (; at < chunk.length; at++) {
      if (this.#inString) {
        while (at < chunk.length && chunk[at] !== QUOTE) at += chunk[at] === BACKSLASH ? 2 : 1;
        if (at >= chunk.length) break;
        this.#inString = false;
        continue;
      }
      const byte = chunk[at];
      if (byte === QUOTE) {
        this.#inString = true;
      } else if (byte === OPEN_BRACE || byte === OPEN_BRACKET) {
        // The items are the only array at the top of a list.
        if (++this.#depth === 2 && byte === OPEN_BRACKET) {
          this.#inItems = true;
          this.#envelope.push(chunk.subarray(from, at + 1));
        }
        if (this.#depth === 3 && this.#inItems) from = at;
      } else if ((byte === CLOSE_BRACE || byte === CLOSE_BRACKET) && --this.#depth <= 2 && this.#inItems) {
        if (this.#depth === 2) items.push(this.#endItem(chunk.subarray(from, at + 1)));
        this.#inItems = this.#depth === 2;
        from = at;
      }
    }
    this.#skip = at - chunk.length;
    if (!this.#inItems) this.#envelope.push(chunk.subarray(from));
    else if (this.#depth > 2) this.#item.push(chunk.subarray(from));
    return items;
  }

  /** The list without its items. Throws if it was cut short. */
  end(): unknown {
    return JSON.parse(Buffer.concat(this.#envelope).toString());
  }

  #endItem(last: Buffer): Buffer {
    return this.#item.length === 0 ? last : Buffer.concat([...this.#item.splice(0), last]);
  }
}
