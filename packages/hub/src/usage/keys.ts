/** The machines and namespaces that one cluster had in one month. Its days name them by their places here. Pure. */

import { canonicalJson, type NamespaceLabels } from "@fleetstat/core/model";
import type { Machine } from "@fleetstat/core/protocol";

/** Past this a namespace is counted without its name, so that labels which never stop changing cannot fill the disk. */
const MAX_BYTES = 8 * 1024 * 1024;

/** A namespace with the labels that it had, so one that is relabelled has a new key. With no name: those not known. */
export interface NamespaceKey extends NamespaceLabels {
  name?: string;
}

/** Text says what the cluster paid for, where its report listed no machine. */
export type MachineKey = Machine | string;

export interface Keys {
  machines: MachineKey[];
  namespaces: NamespaceKey[];
}

export const parseKeys = (json: string | undefined): Keys => JSON.parse(json ?? '{"machines":[],"namespaces":[]}');

/** Gives each key its place, and only ever adds at the end. */
export class KeyBook {
  isChanged = false;
  readonly #keys: Keys;
  readonly #places = new Map<string, number>();
  #bytes: number;

  constructor(json: string | undefined) {
    this.#keys = parseKeys(json);
    this.#bytes = json?.length ?? 0;
    for (const list of Object.values<unknown[]>({ ...this.#keys }))
      for (const [place, key] of list.entries()) this.#places.set(canonicalJson(key), place);
  }

  ofMachine(key: MachineKey): number {
    return this.#placeIn(this.#keys.machines, key, "machines of too many kinds");
  }

  ofNamespace(key: NamespaceKey): number {
    return this.#placeIn(this.#keys.namespaces, key, {});
  }

  toString(): string {
    return JSON.stringify(this.#keys);
  }

  #placeIn<Key>(list: Key[], key: Key, whenFull?: Key): number {
    const text = canonicalJson(key);
    const known = this.#places.get(text);
    if (known !== undefined) return known;
    if (whenFull && this.#bytes > MAX_BYTES) return this.#placeIn(list, whenFull);
    this.#bytes += text.length;
    this.isChanged = true;
    this.#places.set(text, list.length);
    return list.push(key) - 1;
  }
}
