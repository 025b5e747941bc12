import { collect, collectAll, type HubClient, type Params } from "@fleetstat/client";
import { CLUSTERS, NAMESPACES } from "@fleetstat/core/lists";
import type { Cluster, Scope } from "@fleetstat/core/protocol";
import { notice, reportFailure } from "../output/print.ts";

/** Which clusters a command is about: those that meet all of these. */
export interface Selection {
  labelSelector?: string;
  /** The hub refuses this one if it does not exist. */
  cluster?: string;
  /** It leaves out those of these that do not. */
  clusters?: readonly string[];
}

/** nginx takes a request line of 8 KiB, and Node.js 16 KiB with the headers. */
const NAMES_BYTES = 4000;
const COMMA_BYTES = "%2C".length;

/** The selection as queries, each short enough for a URL. An empty list of clusters needs none. */
export function scopesOf({ clusters, ...scope }: Selection): Params<Scope>[] {
  if (!clusters) return [scope];
  const batches: string[][] = [];
  let room = 0;
  for (const name of clusters.toSorted()) {
    if (name.length > room) {
      batches.push([]);
      room = NAMES_BYTES;
    }
    batches.at(-1)?.push(name);
    room -= name.length + COMMA_BYTES;
  }
  return batches.map((batch) => ({ ...scope, clusters: batch.join(",") }));
}

/** The part of a selection that is among some clusters. Absent when there is none. */
export function narrowedTo(selection: Selection, names: readonly string[]): Selection | undefined {
  const { cluster, clusters } = selection;
  if (cluster) return names.includes(cluster) ? selection : undefined;
  const kept = clusters ? names.filter((name) => clusters.includes(name)) : names;
  return kept.length > 0 ? { ...selection, clusters: kept } : undefined;
}

/** Asks for one part of the selection after another. */
export async function fetchIn<Row>(
  selection: Selection,
  fetch: (scope: Params<Scope>) => Promise<Row[]>,
): Promise<Row[]> {
  const parts: Row[][] = [];
  for (const scope of scopesOf(selection)) parts.push(await fetch(scope));
  return parts.flat();
}

export function clustersIn(client: HubClient, selection: Selection): Promise<Cluster[]> {
  return fetchIn(selection, (scope) => collectAll(client.list(CLUSTERS, scope)));
}

export async function reportUnknownClusters(client: HubClient, names: readonly string[]): Promise<void> {
  const known = new Set((await clustersIn(client, { clusters: names })).map(({ name }) => name));
  for (const name of names)
    if (!known.has(name))
      reportFailure(`there is no cluster named ${JSON.stringify(name)}; see \`fleetstat get clusters\``);
}

/** In kubectl `get nodes -l` goes by the nodes' own labels, so an empty answer needs its reason. */
export async function explainEmptySelector(
  client: HubClient,
  labelSelector: string,
  isNamespaced = false,
): Promise<void> {
  const { items } = await collect(client.list(CLUSTERS, { labelSelector, limit: 1 }), 0);
  if (items.length === 0)
    notice(
      `No cluster matches ${labelSelector}. -l selects clusters by their labels, which \`fleetstat get clusters --show-labels\` shows.${isNamespaced ? ` For the labels of namespaces, use --namespace-selector ${labelSelector}.` : ""}`,
    );
}

/** So that a mistyped name, or somebody else's, does not read as all clear. */
export async function explainEmptyNamespaces(
  client: HubClient,
  { namespace, namespaceSelector }: { namespace?: string; namespaceSelector?: string },
): Promise<void> {
  const { items } = await collect(client.list(NAMESPACES, { name: namespace, namespaceSelector, limit: 1 }), 1);
  if (items.length > 0) return;
  const asked = [namespace && `is named ${namespace}`, namespaceSelector && `matches ${namespaceSelector}`].filter(
    Boolean,
  );
  const own = (await client.hub()).token.namespaceSelector;
  if (asked.length > 0)
    notice(`No namespace that you see ${asked.join(" and ")}; see \`fleetstat get namespaces --show-labels\`.`);
  else if (own) notice(`No namespace has the labels of your access, ${own}.`);
}
