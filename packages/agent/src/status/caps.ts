/** Bounds what tenants can make grow, so that none of them can get a report refused. */

import type { Amounts } from "@fleetstat/core/model";
import type { Load } from "./load.ts";

const MIB = 1024 * 1024;
/** Together, and with 5,000 nodes and the labels of those and of namespaces, they stay under the hub's limit of 32 MiB. */
const MAX_MAP_BYTES = { namespaces: 5 * MIB, quotas: 5 * MIB, volumes: 8 * MIB, workloads: 5 * MIB };
const MAX_UNOFFERED_NAMES = 8;
/** No node is ever left out, and a DaemonSet repeats its names on each of them. */
const MAX_UNOFFERED_LENGTH_ON_NODE = 63;

/** Resources that pods ask for and no node offers: the first few by name are written, and the rest are counted. */
export function omittedResourceNames(offered: Iterable<string>, loads: Iterable<Load>): Set<string> {
  const asked = new Set<string>();
  for (const { requests, limits } of loads) {
    for (const name of requests.keys()) asked.add(name);
    for (const name of limits.keys()) asked.add(name);
  }
  for (const name of offered) asked.delete(name);
  return new Set([...asked].sort().slice(MAX_UNOFFERED_NAMES));
}

export function without(omitted: ReadonlySet<string>, amounts: Amounts): Amounts {
  return keeping(amounts, (name) => !omitted.has(name));
}

export function withoutLongUnoffered(offered: Amounts, amounts: Amounts): Amounts {
  return keeping(amounts, (name) => name.length <= MAX_UNOFFERED_LENGTH_ON_NODE || offered.has(name));
}

/** Nearly always all are kept, and then it is the same object. */
function keeping(amounts: Amounts, isKept: (name: string) => boolean): Amounts {
  return [...amounts.keys()].every(isKept) ? amounts : new Map([...amounts].filter(([name]) => isKept(name)));
}

/** Keeps as many entries as there is room for, in the order that `rank` gives. */
export function capMap<Entry>(
  kind: keyof typeof MAX_MAP_BYTES,
  entries: Record<string, Entry>,
  rank: (entries: Record<string, Entry>) => { name: string }[],
): { kept: Record<string, Entry>; omitted?: number } {
  const sizeOf = (name: string): number => name.length + Buffer.byteLength(JSON.stringify(entries[name]));
  let bytes = Object.keys(entries).reduce((sum, name) => sum + sizeOf(name), 0);
  if (bytes <= MAX_MAP_BYTES[kind]) return { kept: entries };
  const kept = { ...entries };
  let omitted = 0;
  for (const { name } of rank(entries).reverse()) {
    if (bytes <= MAX_MAP_BYTES[kind]) break;
    bytes -= sizeOf(name);
    delete kept[name];
    omitted++;
  }
  return { kept, omitted };
}
