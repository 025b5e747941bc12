/**
 * The pods that hold room on nodes. A question looks at few of them, so each is only a number until it is asked for:
 * an object for each of 150,000 took more memory, and more time to collect, than all the rest of a plan.
 */

import { eachInSteps, type Selector, type Work } from "@fleetstat/core/model";
import type { PodFacts } from "../objects/records.ts";
import { LabelIndex, type Labelled } from "./label-index.ts";

const NONE = -1;

export interface KeyedPod {
  /** `namespace/name` */
  key: string;
  pod: PodFacts;
}

/** The same pod is always the same object. */
export interface Resident extends KeyedPod, Labelled {
  node: number;
}

/** Every pod of a cluster. A pod is known by its place in both lists. */
export interface PodList {
  keys: readonly string[];
  pods: readonly PodFacts[];
}

export class Residents {
  readonly #list: PodList;
  readonly #nodeOf: Int32Array;
  /** The last pod that was added to each node, and for each pod the one before it on its node. */
  readonly #lastOn: Int32Array;
  readonly #previous: Int32Array;
  /** Replicas come one after another. The index has the first of each such run, and this leads from each to the next. */
  readonly #nextAlike: Int32Array;
  #lastAdded = NONE;
  readonly #byLabel = new LabelIndex<number>((place) => this.#podAt(place).labels);
  readonly #made: (Resident | undefined)[];

  constructor(list: PodList, nodes: number) {
    this.#list = list;
    this.#nodeOf = new Int32Array(list.pods.length).fill(NONE);
    this.#lastOn = new Int32Array(nodes).fill(NONE);
    this.#previous = new Int32Array(list.pods.length);
    this.#nextAlike = new Int32Array(list.pods.length).fill(NONE);
    this.#made = new Array(list.pods.length);
  }

  add(place: number, node: number): void {
    this.#nodeOf[place] = node;
    this.#previous[place] = this.#lastOn[node] ?? NONE;
    this.#lastOn[node] = place;
    const { labels, shape } = this.#podAt(place);
    const last = this.#lastAdded === NONE ? undefined : this.#podAt(this.#lastAdded);
    if (last?.labels === labels && last.shape.namespace === shape.namespace) this.#nextAlike[this.#lastAdded] = place;
    else this.#byLabel.add(place, shape.namespace);
    this.#lastAdded = place;
  }

  at(place: number): Resident {
    const pod = this.#podAt(place);
    this.#made[place] ??= {
      key: this.#list.keys[place] ?? "",
      pod,
      node: this.#nodeOf[place] ?? NONE,
      namespace: pod.shape.namespace,
      labels: pod.labels,
    };
    return this.#made[place];
  }

  /** `isWanted` spares the others an object. */
  on(node: number, isWanted: (pod: PodFacts) => boolean = () => true): Resident[] {
    return this.#placesOn(node)
      .filter((place) => isWanted(this.#podAt(place)))
      .map((place) => this.at(place));
  }

  podsOn(node: number): PodFacts[] {
    return this.#placesOn(node).map((place) => this.#podAt(place));
  }

  select(selector: Selector, namespace?: string): Resident[] {
    const found: Resident[] = [];
    for (const first of this.#byLabel.select(selector, namespace))
      for (let place = first; place !== NONE; place = this.#nextAlike[place] ?? NONE) found.push(this.at(place));
    return found;
  }

  /** It makes no object for a pod. */
  *eachIn(namespace: string, visit: (labels: string, node: number) => void): Work {
    yield* eachInSteps(this.#byLabel.select([], namespace), (first) => {
      const { labels } = this.#podAt(first);
      for (let place = first; place !== NONE; place = this.#nextAlike[place] ?? NONE)
        visit(labels, this.#nodeOf[place] ?? NONE);
    });
  }

  *below(priority: number): Work<Resident[]> {
    const found: Resident[] = [];
    yield* eachInSteps(this.#nodeOf.keys(), (place) => {
      const isResident = this.#nodeOf[place] !== NONE;
      if (isResident && this.#podAt(place).shape.placement.priority < priority) found.push(this.at(place));
    });
    return found;
  }

  #placesOn(node: number): number[] {
    const places: number[] = [];
    for (let place = this.#lastOn[node] ?? NONE; place !== NONE; place = this.#previous[place] ?? NONE)
      places.push(place);
    return places.reverse();
  }

  #podAt(place: number): PodFacts {
    return this.#list.pods[place] as PodFacts;
  }
}
