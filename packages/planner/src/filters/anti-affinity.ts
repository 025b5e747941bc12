/** Required anti-affinity: a new pod's to the others, and theirs to it. Terminating pods count. */

import type { Work } from "@fleetstat/core/model";
import type { Filter, Kin } from "../model/arrival.ts";
import { Tally } from "../model/tally.ts";
import { type Neighbours, queryOf } from "./neighbours.ts";

export const KEPT_APART = "limited by anti-affinity";

const avoiding = (tally: Tally): Filter => ({ objection: (node) => (tally.around(node) > 0 ? KEPT_APART : undefined) });

export function* addAntiAffinity(kin: Kin, neighbours: Neighbours): Work {
  const { layout } = neighbours;
  for (const term of kin.placement.antiAffinity) {
    if (!neighbours.canFollow(term, "affinity.podAntiAffinity")) continue;
    const topology = layout.nodes.topology(term.topologyKey);
    const query = queryOf(term, kin.namespace, kin.labels);
    const named = neighbours.kins(query);
    const present = neighbours.residents(query).filter((resident) => layout.has(resident));
    kin.filters.push(avoiding(neighbours.count(new Tally(topology), present, named)));
    if (named.includes(kin)) kin.apart.push(topology);

    const others = named.filter((other) => other !== kin);
    if (others.length > 0) keepOut(others, neighbours.count(new Tally(topology), [], [kin]));
    yield;
  }
}

export const addResidentsAntiAffinity = (neighbours: Neighbours): Work =>
  neighbours.eachTermOfResidents("antiAffinity", keepOut);

function keepOut(kins: readonly Kin[], tally: Tally): void {
  for (const kin of kins) kin.filters.push(avoiding(tally));
}
