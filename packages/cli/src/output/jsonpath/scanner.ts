/** Reads a text from left to right. */
export class Scanner {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text;
  }

  get done(): boolean {
    return this.#at === this.#text.length;
  }

  /** Moves past what comes next, if it matches. The pattern starts with `^`. */
  take(pattern: RegExp): RegExpExecArray | undefined {
    const match = pattern.exec(this.#text.slice(this.#at)) ?? undefined;
    this.#at += match?.[0].length ?? 0;
    return match;
  }

  expect(pattern: RegExp, wanted: string): RegExpExecArray {
    return this.take(pattern) ?? this.fail(wanted);
  }

  fail(wanted: string): never {
    const place = this.done ? "the end" : JSON.stringify(this.#text.slice(this.#at));
    throw new Error(`expected ${wanted} at ${place}`);
  }
}
