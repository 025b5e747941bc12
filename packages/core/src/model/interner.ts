/** Hands out one shared value for each key, so that a thousand replicas of a pod cost little more than one. */
export class Interner<Value, Key = string> {
  readonly #values = new Map<Key, Value>();
  readonly #maxValues: number;

  constructor(maxValues = 5000) {
    this.#maxValues = maxValues;
  }

  get(key: Key, make: (key: Key) => Value): Value {
    let value = this.#values.get(key);
    if (value === undefined) {
      // Forgetting costs only some sharing, and keeps the values of pods long gone from piling up.
      if (this.#values.size >= this.#maxValues) this.#values.clear();
      value = make(key);
      this.#values.set(key, value);
    }
    return value;
  }
}
