/** Finds the most valuable set of nodes that can go together. Whatever it holds at any moment has been played out. */

import { groupedBy, sumOf } from "@fleetstat/core/model";
import type { NodeInfo } from "../../snapshot/nodes.ts";
import {
  type Candidate,
  dearestFirst,
  dearestForItsCoresFirst,
  evenlyOverZones,
  isWorthMore,
  worthOf,
} from "./candidates.ts";

/** With more candidates, one that cannot go stands for those like it. */
const MOST_TRIED_SINGLY = 40;
/** With no more than these, every other set that is worth more is tried too, up to so many. */
const MOST_COMBINED = 14;
const MOST_SETS = 600;

export interface RemovalOptions {
  /** Absent if the nodes can go. */
  findObstacle(nodes: readonly NodeInfo[]): Promise<string | undefined>;
  /** False if arithmetic alone shows that they cannot. */
  mayGo(nodes: ReadonlySet<NodeInfo>): boolean;
  /** All the nodes of a pool, with those that are to be added. */
  nodesOf(pool: string): readonly NodeInfo[];
}

const nodesOf = (candidates: readonly Candidate[]): NodeInfo[] => candidates.map(({ node }) => node);

export class Removal {
  chosen: Candidate[] = [];
  /** Why each of the others cannot go as well, in the order in which they were tried. */
  obstacles = new Map<NodeInfo, string>();
  readonly #candidates: readonly Candidate[];
  readonly #options: RemovalOptions;
  /** What stood in the way of each set that has failed. */
  readonly #failed = new Map<string, string>();

  constructor(candidates: readonly Candidate[], options: RemovalOptions, inOrder = dearestFirst) {
    this.#candidates = inOrder(candidates);
    this.#options = options;
  }

  /** Few enough for every set of them to be tried. */
  get hasFewCandidates(): boolean {
    return this.#candidates.length <= MOST_COMBINED;
  }

  async run(): Promise<void> {
    await this.#takeGreedily();
    if (!this.hasFewCandidates) await this.#tryOtherOrder();
    else if (await this.#tryOtherSets()) await this.#takeGreedily();
  }

  async #takeGreedily(): Promise<void> {
    const chosen = new Set(this.chosen);
    this.obstacles.clear();
    const left = this.#candidates.filter((each) => !chosen.has(each));
    for (const [pool, candidates] of groupedBy(left, (each) => each.pool)) {
      let queue = evenlyOverZones(candidates, this.#options.nodesOf(pool));
      for (let [next] = queue; next; [next] = queue) {
        const obstacle = await this.#adopt([...this.chosen, next]);
        queue = obstacle ? this.#passOver(queue, obstacle) : await this.#takeMostOf(queue.slice(1));
      }
    }
  }

  /** Notes why the first of a queue stays, and returns the rest. */
  #passOver(queue: readonly Candidate[], obstacle: string): Candidate[] {
    const [{ node: first }, ...rest] = queue as [Candidate, ...Candidate[]];
    this.obstacles.set(first, obstacle);
    if (this.#candidates.length <= MOST_TRIED_SINGLY) return rest;
    const isAlike = ({ node }: Candidate): boolean =>
      node.zone === first.zone && node.allocatable.get("cpu") === first.allocatable.get("cpu");
    for (const { node } of rest.filter(isAlike)) this.obstacles.set(node, `as for ${first.name}: ${obstacle}`);
    return rest.filter((each) => !isAlike(each));
  }

  /**
   * Takes the longest start of a queue that can go, and returns the rest. A set that fails does so at once, and one that
   * holds takes many trials. So it steps down from the bound, in ever larger steps, before it halves.
   */
  async #takeMostOf(queue: Candidate[]): Promise<Candidate[]> {
    const before = this.chosen;
    const withFirst = (count: number): Candidate[] => [...before, ...queue.slice(0, count)];
    let [holds, fails] = [0, queue.length + 1];
    for (let possible = 0; fails - possible > 1; ) {
      const count = Math.floor((possible + fails) / 2);
      if (this.#options.mayGo(new Set(nodesOf(withFirst(count))))) possible = count;
      else fails = count;
    }
    for (let step = Math.ceil(fails / 32); fails - holds > 1; step *= 2) {
      const count = Math.max(fails - step, Math.floor((holds + fails) / 2));
      if (await this.#adopt(withFirst(count))) fails = count;
      else holds = count;
    }
    return queue.slice(holds);
  }

  async #tryOtherOrder(): Promise<void> {
    const other = new Removal(this.#candidates, this.#options, dearestForItsCoresFirst);
    if (other.#candidates.every((each, place) => each === this.#candidates[place])) return;
    await other.#takeGreedily();
    if (isWorthMore(other.chosen, this.chosen)) [this.chosen, this.obstacles] = [other.chosen, other.obstacles];
  }

  /** Two nodes that can each go may need the same room, and a third may free more. Resolves to whether it found a better set. */
  async #tryOtherSets(): Promise<boolean> {
    const before = this.chosen;
    const isBetter = (set: readonly Candidate[]): boolean => isWorthMore(set, this.chosen);
    let sets: Candidate[][] = [[]];
    // A set that the bound rules out has no larger one that it lets pass.
    for (const candidate of this.#candidates)
      sets = sets.concat(
        sets.map((set) => [...set, candidate]).filter((set) => this.#options.mayGo(new Set(nodesOf(set)))),
      );
    const podsOf = (set: readonly Candidate[]): number => sumOf(set, ({ pods }) => pods);
    let tried = 0;
    for (const set of sets.filter(isBetter).sort((a, b) => worthOf(a) - worthOf(b) || podsOf(a) - podsOf(b)))
      if (isBetter(set) && tried++ < MOST_SETS) await this.#adopt(set);
    return this.chosen !== before;
  }

  /** Resolves to the obstacle, if there is one. */
  async #adopt(set: Candidate[]): Promise<string | undefined> {
    const key = String(set.map(({ node }) => node.index).sort());
    const obstacle = this.#failed.get(key) ?? (await this.#options.findObstacle(nodesOf(set)));
    if (obstacle) this.#failed.set(key, obstacle);
    else this.chosen = set;
    return obstacle;
  }
}
