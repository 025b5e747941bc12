/** Which nodes can mount a volume. */

import { getOrCreate, type Labels, own } from "@fleetstat/core/model";
import type { Filter } from "../model/arrival.ts";
import type { Nodes } from "../model/nodes.ts";
import { type Reach, ZONE_LABELS } from "../objects/storage.ts";

export const isEverywhere = ({ terms, zones }: Reach): boolean => !terms && zones.length === 0;

/** The nodes or the zones that it names. */
export function placesOf({ terms = [], zones }: Reach): { nodes: string[]; zones: string[] } {
  const expressions = terms.flatMap(({ matchExpressions = [] }) => matchExpressions);
  const named = [...expressions.filter(({ operator }) => operator === "In"), ...zones];
  const valuesOf = (suffix: RegExp): string[] => [
    ...new Set(named.flatMap(({ key, values = [] }) => (suffix.test(key) ? values : []))),
  ];
  return { nodes: valuesOf(/(hostname|node|nodename)$/), zones: valuesOf(/zone$/) };
}

/** `in zone a`, `on node n1` */
export function showReach(reach: Reach): string {
  const { nodes, zones } = placesOf(reach);
  if (nodes.length > 0) return `on node ${nodes.join(" or ")}`;
  return zones.length > 0 ? `in zone ${zones.join(" or ")}` : "on other nodes";
}

function isInZones({ zones }: Reach, labels: Labels): boolean {
  if (!Object.keys(ZONE_LABELS).some((key) => Object.hasOwn(labels, key))) return true;
  return zones.every(({ key, values }) =>
    values.includes(own(labels, key) ?? own(labels, ZONE_LABELS[key] ?? key) ?? ""),
  );
}

export class Reaches {
  readonly #nodes: Nodes;
  readonly #known = new Map<Reach, Set<number>>();

  constructor(nodes: Nodes) {
    this.#nodes = nodes;
  }

  /** Only a node's labels count here, and not its name. */
  nodesOf(reach: Reach): ReadonlySet<number> {
    const nodes = this.#nodes;
    return getOrCreate(this.#known, reach, () => {
      const matching = reach.terms?.flatMap(({ matchExpressions = [], matchFields = [] }) =>
        matchExpressions.length + matchFields.length > 0 ? nodes.matching(matchExpressions) : [],
      );
      return new Set((matching ?? nodes.all).filter((node) => isInZones(reach, nodes.at(node).labels)));
    });
  }

  filterFor(reach: Reach): Filter {
    const nodes = this.nodesOf(reach);
    const reason = `cut off from its volume ${showReach(reach)}`;
    return { objection: (node) => (nodes.has(node) ? undefined : reason) };
  }
}
