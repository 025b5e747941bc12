/** Lists and totals that reach into every cluster's entries. */

import {
  type Collection,
  compareText,
  type Entry,
  type FleetGroup,
  mapValues,
  type NodeGroup,
  type NodeGrouping,
  type NodeStatus,
  own,
  type Page,
  type Placed,
} from "@fleetstat/core";
import { splitEntryId } from "../store/entries.ts";
import { rankFor } from "../store/rank.ts";
import { type Position, scanEntries } from "../store/scan.ts";
import type { Database } from "../store/tables.ts";
import type { Member } from "./roster.ts";
import { FleetTally, type Summable, Tally } from "./tally.ts";

/** A page ends after this many rows were looked at, however few of them matched. */
const MAX_ROWS_PER_PAGE = 20_000;

export interface EntryQuery<Kind extends Collection> {
  kind: Kind;
  members: readonly Member[];
  /** Only entries that give at least this much concern. */
  minConcern?: number;
  keep?(entry: Placed<Kind>): boolean;
  after?: Position;
}

/** Each row that is looked at, with its entry when the query keeps it. */
async function* walk<Kind extends Collection>(
  db: Database,
  { kind, members, minConcern, keep, after }: EntryQuery<Kind>,
): AsyncGenerator<Iterable<[Position, Placed<Kind> | undefined]>> {
  const byName = new Map(members.map((member) => [member.name, member]));
  const maxRank = minConcern === undefined ? undefined : rankFor(minConcern);
  for await (const rows of scanEntries(db, { kind, clusters: [...byName.keys()], after, maxRank })) {
    yield rows.map((row) => {
      const { cluster, name } = splitEntryId(row.id);
      const member = byName.get(cluster);
      if (!member) return [row, undefined];
      // The place comes first for readers, and again last so that no field from an agent can stand in for it.
      const place = { cluster, name, stale: member.stale };
      const entry: Placed<Kind> = Object.assign({ cluster, name }, JSON.parse(row.body) as Entry<Kind>, place);
      return [row, keep?.(entry) === false ? undefined : entry];
    });
  }
}

export async function pageOfEntries<Kind extends Collection>(
  db: Database,
  query: EntryQuery<Kind>,
  limit: number,
): Promise<Page<Placed<Kind>>> {
  const items: Placed<Kind>[] = [];
  let seen = 0;
  for await (const slice of walk(db, query)) {
    for (const [position, entry] of slice) {
      if (entry) items.push(entry);
      if (items.length < limit && ++seen < MAX_ROWS_PER_PAGE) continue;
      return { items, continue: Buffer.from(JSON.stringify([position.rank, position.id])).toString("base64url") };
    }
  }
  return { items };
}

export async function groupNodes(db: Database, query: EntryQuery<"nodes">, by: NodeGrouping): Promise<NodeGroup[]> {
  const groups = new Map<string | undefined, { live: Tally; stale: Tally }>();
  for await (const slice of walk(db, query)) {
    for (const [, node] of slice) {
      if (!node) continue;
      const tallies = groups.get(node[by]) ?? { live: new Tally(), stale: new Tally() };
      groups.set(node[by], tallies);
      tallies[node.stale ? "stale" : "live"].add(summableOf(node));
    }
  }
  return inOrder(groups).map(([group, { live, stale }]) => ({ group, ...live.read(), stale: stale.read() }));
}

function summableOf(node: NodeStatus): Summable {
  const {
    ready,
    problems = {},
    cordoned = false,
    virtual = false,
    capacity,
    allocatable,
    requested,
    limits,
    available,
    used,
  } = node;
  return {
    nodeSummary: {
      total: 1,
      ready: Number(ready),
      notReady: Number(!ready),
      failed: Number(Object.keys(problems).some((type) => type !== "Ready")),
      cordoned: Number(cordoned),
      virtual: Number(virtual),
    },
    resources: virtual
      ? {}
      : {
          capacity,
          allocatable,
          requested,
          limits,
          available,
          used,
          measured: used && mapValues(used, (_, name) => own(allocatable, name) ?? "0"),
        },
  };
}

export function groupClusters(members: readonly Member[], label: string): FleetGroup[] {
  const groups = new Map<string | undefined, FleetTally>();
  for (const member of members) {
    const group = own(member.labels, label);
    const tally = groups.get(group) ?? new FleetTally();
    groups.set(group, tally);
    tally.add(member);
  }
  return inOrder(groups).map(([group, tally]) => ({ group, ...tally.read() }));
}

/** By value, and those without one last. */
function inOrder<Sum>(groups: Map<string | undefined, Sum>): [string | undefined, Sum][] {
  return [...groups].sort(([a], [b]) => (a === undefined ? 1 : b === undefined ? -1 : compareText(a, b)));
}
