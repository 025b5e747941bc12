/** Required anti-affinity: a new pod's to the others, and theirs to it. Terminating pods count. */

import { addTo, type Work } from "@fleetstat/core/model";
import type { Filter, Kin } from "../model/arrival.ts";
import type { Resident } from "../model/residents.ts";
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

/** The terms of the pods that are there already. */
export function* addResidentsAntiAffinity(neighbours: Neighbours): Work {
  const { layout } = neighbours;
  for (const [{ antiAffinity }, residents] of layout.cluster.repelling) {
    const byNamespace = new Map<string, Resident[]>();
    for (const resident of residents) if (layout.has(resident)) addTo(byNamespace, resident.namespace, resident);
    for (const [namespace, owners] of byNamespace) {
      for (const term of antiAffinity) {
        const named = neighbours.kins(queryOf(term, namespace));
        if (named.length > 0)
          keepOut(named, neighbours.count(new Tally(layout.nodes.topology(term.topologyKey)), owners, []));
        yield;
      }
    }
  }
}

function keepOut(kins: readonly Kin[], tally: Tally): void {
  for (const kin of kins) kin.filters.push(avoiding(tally));
}
