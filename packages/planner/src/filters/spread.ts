/** Topology spread with `DoNotSchedule`. It counts the pods of its own namespace that are not terminating. */

import { getOrCreate, type Work } from "@fleetstat/core/model";
import type { SpreadConstraint } from "@fleetstat/core/protocol";
import type { Kin } from "../model/arrival.ts";
import { NO_DOMAIN } from "../model/nodes.ts";
import { Tally } from "../model/tally.ts";
import type { NodeRules, Placement } from "../objects/pod-placement.ts";
import { type Neighbours, queryOf } from "./neighbours.ts";
import { isSelected, untoleratedTaint } from "./node-rules.ts";

/** The nodes whose pods a constraint counts, whether or not they have room, and their domains. */
interface Eligible {
  nodes: Uint8Array;
  domains: number[];
}

export class Spreading {
  readonly #neighbours: Neighbours;
  readonly #eligible = new Map<NodeRules, Map<string, Eligible>>();

  constructor(neighbours: Neighbours) {
    this.#neighbours = neighbours;
  }

  *constrain(kin: Kin): Work {
    for (const constraint of kin.placement.spread) {
      const { key, domainOf } = this.#neighbours.layout.nodes.topology(constraint.topologyKey);
      const reason = `without the label ${key} that it spreads over`;
      kin.filters.push({ objection: (node) => (domainOf[node] === NO_DOMAIN ? reason : undefined) });
      yield;
    }
    for (const constraint of kin.placement.spread) {
      if (this.#neighbours.canFollow(constraint, "topologySpreadConstraints")) this.#limitSkew(kin, constraint);
      yield;
    }
  }

  #limitSkew(kin: Kin, constraint: SpreadConstraint): void {
    const neighbours = this.#neighbours;
    const { layout } = neighbours;
    const { topologyKey, maxSkew = 1, minDomains = 1 } = constraint;
    const query = queryOf(constraint, kin.namespace, kin.labels);
    // The empty selector counts no pod, so no skew can come about.
    if (query.selector.length === 0) return;
    const matching = neighbours.residents(query).filter((resident) => !layout.isTerminating(resident));
    const present = matching.filter((resident) => layout.has(resident));
    if (layout.isHopeful && present.length < matching.length) return;

    const { nodes, domains } = this.#eligibleFor(kin.placement, constraint);
    const kins = neighbours.kins(query);
    const tally = neighbours.count(new Tally(layout.nodes.topology(topologyKey), nodes), present, kins);
    kin.helpers.push(tally);
    const self = Number(kins.includes(kin));
    const hasTooFewDomains = domains.length < minDomains;
    const reason = `limited by its spread over ${topologyKey}`;
    const objection = (node: number): string | undefined => {
      const least = hasTooFewDomains ? 0 : tally.least(domains.length);
      return tally.around(node) + self - least > maxSkew ? reason : undefined;
    };
    if (self) kin.ownSpreads.push({ objection, tally, maxSkew, domains, hasTooFewDomains, reason });
    else kin.filters.push({ objection });
  }

  #eligibleFor({ nodeRules, spread }: Placement, constraint: SpreadConstraint): Eligible {
    const { topologyKey, nodeAffinityPolicy = "Honor", nodeTaintsPolicy = "Ignore" } = constraint;
    const { nodes } = this.#neighbours.layout;
    const keys = spread.map((each) => each.topologyKey);
    const known = getOrCreate(this.#eligible, nodeRules, () => new Map<string, Eligible>());
    return getOrCreate(known, [topologyKey, nodeAffinityPolicy, nodeTaintsPolicy, ...keys].join(" "), () => {
      const isEligible = nodes.list.map(
        (node) =>
          keys.every((key) => Object.hasOwn(node.labels, key)) &&
          (nodeAffinityPolicy === "Ignore" || isSelected(nodeRules, node)) &&
          (nodeTaintsPolicy === "Ignore" || !untoleratedTaint(nodeRules, node)),
      );
      const domains = nodes.topology(topologyKey).domainOf.filter((_, node) => isEligible[node]);
      return { nodes: Uint8Array.from(isEligible, Number), domains: [...new Set(domains)] };
    });
  }
}
