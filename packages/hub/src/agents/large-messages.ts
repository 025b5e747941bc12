/** A report of a large cluster takes tens of times its size on the wire, so only one at a time is unpacked and stored. */
export class LargeMessages {
  #last: Promise<unknown> = Promise.resolve();

  /** `handle` never rejects. */
  inTurn(handle: () => Promise<void>): Promise<void> {
    const result = this.#last.then(handle);
    this.#last = result;
    return result;
  }
}
