import type { ClusterFacts } from "@fleetstat/core/lists";
import type { NamespaceLabels } from "@fleetstat/core/model";
import type { StoredCluster } from "../db/tables.ts";
import type { Assessment } from "../liveness/assessment.ts";

export interface KnownNamespace extends NamespaceLabels {
  /** 0 when its agent does not say. */
  createdAt: number;
}

/** By name. */
export type Namespaces = ReadonlyMap<string, KnownNamespace>;

/** A cluster as the hub judges it now. A change makes a new object. */
export interface Member extends ClusterFacts, Assessment {
  stored: StoredCluster;
  /** The only ones that a reader sees, or has asked for. Its problems and silences are then theirs. Absent for all. */
  namespaces?: Namespaces;
  /** The reader may see nothing else of it, so it has no summary. */
  isPartial?: true;
}

/** In a list that is sorted by name. A search spares each request the making of a map of the whole fleet. */
export function findByName(members: readonly Member[], name: string): Member | undefined {
  for (let [low, high] = [0, members.length]; low < high; ) {
    const middle = (low + high) >> 1;
    const member = members[middle];
    if (!member || member.name === name) return member;
    if (member.name < name) low = middle + 1;
    else high = middle;
  }
  return undefined;
}
