/** Required pod affinity. A pod counts only if it matches every term, and terminating ones do. */

import type { Work } from "@fleetstat/core/model";
import type { Kin } from "../model/arrival.ts";
import type { Labelled } from "../model/label-index.ts";
import { NO_DOMAIN } from "../model/nodes.ts";
import { Tally } from "../model/tally.ts";
import { type Neighbours, queryOf } from "./neighbours.ts";

export const KEPT_TOGETHER = "limited by pod affinity";

export function addAffinity(kin: Kin, neighbours: Neighbours): void {
  const { layout } = neighbours;
  const terms = kin.placement.affinity.filter((term) => neighbours.canFollow(term, "affinity.podAffinity"));
  for (const term of terms) {
    const named = neighbours.kins(queryOf(term, kin.namespace, kin.labels));
    if (named.length > 0)
      follow(named, neighbours.count(new Tally(layout.nodes.topology(term.topologyKey)), [], [kin]));
  }
  const [first, ...others] = terms.map((term) => queryOf(term, kin.namespace, kin.labels));
  if (!first) return;
  const matchesOthers = (pod: Labelled): boolean => others.every((query) => neighbours.includes(query, pod));
  const matching = neighbours.residents(first).filter(matchesOthers);
  const present = matching.filter((resident) => layout.has(resident));
  const kins = neighbours.kins(first).filter(matchesOthers);
  // With none of its kind anywhere, a pod that matches its own terms may be the first.
  const mayBeFirst = kins.includes(kin);
  const isUnsure = layout.isHopeful && present.length < matching.length;
  if (isUnsure && mayBeFirst) return;

  const topologies = terms.map(({ topologyKey }) => layout.nodes.topology(topologyKey));
  const tallies = topologies.map((topology) =>
    neighbours.count(new Tally(topology), isUnsure ? matching : present, kins),
  );
  kin.helpers.push(...tallies);
  const isFirst = (): boolean => mayBeFirst && tallies.every((tally) => tally.isEmpty);
  if (isFirst()) kin.together.push(...topologies);
  kin.filters.push({
    objection: (node) => {
      const lacking = topologies.find(({ domainOf }) => domainOf[node] === NO_DOMAIN);
      if (lacking) return `without the label ${lacking.key} of its pod affinity`;
      return tallies.every((tally) => tally.around(node) > 0) || isFirst() ? undefined : KEPT_TOGETHER;
    },
  });
}

export const addResidentsAffinity = (neighbours: Neighbours): Work =>
  neighbours.eachTermOfResidents("affinity", follow);

function follow(kins: readonly Kin[], followers: Tally): void {
  for (const kin of kins) kin.followers.push(followers);
}
