/** Given the nodes that a cluster lacks, finds those that it can then do without. */

import { plural } from "@fleetstat/core/format";
import type { ClusterSize, Prices } from "@fleetstat/core/protocol";
import { type Choice, Choices, keyOf } from "../../remedy/choices.ts";
import { addNodesOf } from "../../remedy/search.ts";
import type { Pause } from "../../scheduler/scheduler.ts";
import { nodesByPool, type Premise } from "../../simulate/premise.ts";
import type { NodeInfo } from "../../snapshot/nodes.ts";
import { boundOf } from "./bound.ts";
import { type Candidate, isWorthMore, toCandidates, whyKept } from "./candidates.ts";
import type { Ordeals } from "./ordeals.ts";
import { Removal } from "./removal.ts";

interface SearchOptions {
  premise: Premise;
  survive: ClusterSize["survive"];
  ordeals: Ordeals;
  prices?: Prices;
  pause: Pause;
  onProgress(text: string): void;
}

interface Attempt {
  picks: readonly Choice[];
  removal: Removal;
  /** Why each node that is no candidate stays. */
  kept: Map<NodeInfo, string>;
}

const distinct = (picks: readonly Choice[]): Choice[] => [
  ...new Map(picks.map((pick) => [keyOf(pick.like), pick])).values(),
];

export class Search {
  /** What has been played out so far, which stands if the time runs out. */
  best: Attempt;
  readonly #options: SearchOptions;

  constructor(options: SearchOptions, picks: readonly Choice[]) {
    this.#options = options;
    this.best = this.#prepare(picks);
  }

  async run(): Promise<void> {
    const { picks, removal } = this.best;
    await removal.run();
    if (this.#options.survive !== "zone" || !removal.hasFewCandidates) return;
    for (const others of this.#variantsOf(picks)) {
      const attempt = this.#prepare(others);
      await attempt.removal.run();
      if (this.#isBetter(attempt)) this.best = attempt;
    }
  }

  /** The fewest nodes that are enough need not let the most go. So one is moved to another zone, or else one more is added. */
  #variantsOf(picks: readonly Choice[]): Choice[][] {
    const choices = new Choices(this.#options.premise.snapshot);
    const pairs = distinct(picks).flatMap((pick) => choices.inEachZone(pick).map((twin) => ({ pick, twin })));
    const moves = pairs.filter(({ pick, twin }) => twin.like.zone !== pick.like.zone);
    return [
      ...moves.map(({ pick, twin }) => picks.with(picks.lastIndexOf(pick), twin)),
      ...distinct(pairs.map(({ twin }) => twin)).map((twin) => [...picks, twin]),
    ];
  }

  /** No variant adds less, so a better one removes something, and has therefore been played out. */
  #isBetter(attempt: Attempt): boolean {
    const saved = ({ removal }: Attempt, { picks }: Attempt): Pick<Candidate, "node" | "pool">[] => [
      ...removal.chosen,
      ...picks.map(({ pool, like }) => ({ pool, node: like })),
    ];
    const [gains, losses] = [saved(attempt, this.best), saved(this.best, attempt)];
    const valued = toCandidates([...gains, ...losses], this.#options.premise.snapshot, this.#options.prices);
    return isWorthMore(valued.slice(0, gains.length), valued.slice(gains.length));
  }

  #prepare(picks: readonly Choice[]): Attempt {
    const { premise, survive, ordeals, prices, pause, onProgress } = this.#options;
    const { snapshot, targets } = premise;
    const without = new Set(premise.without);
    const today = [...nodesByPool(snapshot)].flatMap(([pool, nodes]) =>
      nodes.flatMap((node) => (without.has(node) ? [] : { pool, node })),
    );
    const added = [...picks, ...picksOf(premise)];
    // Only today's nodes can be lost in a trial, so each new one needs its like to stand for it.
    const models = new Set(survive === "node" ? added.map(({ like }) => like.index) : []);
    const kept = new Map(
      today.flatMap(({ node }): [NodeInfo, string][] => {
        const reason = whyKept(node, snapshot) ?? (models.has(node.index) && "nodes like it are to be added");
        return reason ? [[node, reason]] : [];
      }),
    );
    // A new node is a copy, so that it stays when the one that it is like goes.
    const all = [...today, ...added.map(({ pool, like }) => ({ pool, node: { ...like } }))];
    const isUncounted = (workload: string): boolean =>
      ordeals.unsavable.has(workload) ||
      (targets.get(workload) ?? Number.POSITIVE_INFINITY) < snapshot.pods.ofWorkload(workload).length;
    const free = today.filter(({ node }) => !kept.has(node));
    const add = addNodesOf(picks);
    const removal = new Removal(toCandidates(free, snapshot, prices), {
      findObstacle: (remove) => {
        onProgress(`${plural(this.best.removal.chosen.length, "node")} can go so far; trying ${remove.length}`);
        return ordeals.findObstacle({ add, remove }, pause);
      },
      mayGo: boundOf(
        snapshot,
        all.map(({ node }) => node),
        survive,
        isUncounted,
      ),
      nodesOf: (pool) => all.flatMap((each) => (each.pool === pool ? each.node : [])),
    });
    return { picks, removal, kept };
  }
}

/** The nodes that the question itself adds. */
export function picksOf({ snapshot, added }: Premise): Pick<Choice, "pool" | "like">[] {
  const pools = [...nodesByPool(snapshot)];
  const poolOf = (like: NodeInfo): string =>
    pools.find(([, nodes]) => nodes.some(({ index }) => index === like.index))?.[0] ?? "";
  return added.map((like) => ({ pool: poolOf(like), like }));
}
