/** Where a claim that has no volume yet can get one: from its class's provisioner, or among the volumes on offer. */

import { getOrCreate, matches } from "@fleetstat/core/model";
import { type StorageClass, toSelector } from "@fleetstat/core/protocol";
import type { ClaimUse, Filter } from "../model/arrival.ts";
import type { Layout } from "../model/layout.ts";
import type { ClaimRecord } from "../objects/claim.ts";
import type { Reach, VolumeRecord } from "../objects/storage.ts";
import type { Reaches } from "./volume-reach.ts";

export interface Supply {
  use: ClaimUse;
  /** The nodes for which a volume can be made. */
  provisioned: ReadonlySet<number>;
  /** Those that suit the claim, smallest first. */
  offers: VolumeRecord[];
}

export const waitsForPod = (storageClass: StorageClass | undefined): boolean =>
  storageClass?.volumeBindingMode === "WaitForFirstConsumer";

export const canProvision = (storageClass: StorageClass | undefined): storageClass is StorageClass =>
  Boolean(storageClass?.provisioner) && storageClass?.provisioner !== "kubernetes.io/no-provisioner";

function suits({ offer }: VolumeRecord, claim: ClaimRecord): boolean {
  return (
    offer !== undefined &&
    offer.storageClass === claim.storageClass &&
    offer.attributesClass === claim.attributesClasses[0] &&
    offer.nanos >= claim.requestedNanos &&
    offer.block === claim.block &&
    claim.accessModes.every((mode) => offer.accessModes.includes(mode)) &&
    matches(claim.selector ?? [], offer.labels)
  );
}

const sizeOf = ({ offer }: VolumeRecord): bigint => offer?.nanos ?? 0n;
const bySize = (a: VolumeRecord, b: VolumeRecord): number => Number(sizeOf(a) - sizeOf(b));

export class VolumeSupply {
  readonly #layout: Layout;
  readonly #reaches: Reaches;
  readonly #taken = new Set<VolumeRecord>();
  /** The volume that each shared claim has taken. */
  readonly #bound = new Map<string, VolumeRecord>();
  #offered?: VolumeRecord[];

  constructor(layout: Layout, reaches: Reaches) {
    this.#layout = layout;
    this.#reaches = reaches;
  }

  /** A volume that is reserved for a claim is its only choice. */
  reservedFor(key: string): VolumeRecord | undefined {
    return this.#onOffer().find(({ offer }) => offer?.reservedFor === key);
  }

  supplyFor(use: ClaimUse, storageClass: StorageClass | undefined): Supply {
    const { claim } = use;
    const offers = claim.selectedNode
      ? []
      : this.#onOffer().filter((volume) => !volume.offer?.reservedFor && suits(volume, claim));
    const provisioned = canProvision(storageClass) ? this.#provisionedFor(claim, storageClass) : [];
    return { use, offers, provisioned: new Set(provisioned) };
  }

  /** For all the unbound claims of one pod, since they cannot take the same volume. */
  filterFor(supplies: readonly Supply[]): Filter {
    const needs = supplies
      .toSorted((a, b) => Number(a.use.claim.requestedNanos - b.use.claim.requestedNanos))
      .map((supply) => ({ ...supply, offersOn: this.#byNode(supply.offers) }));
    const classes = [...new Set(supplies.map(({ use }) => use.claim.storageClass ?? "none"))].join(" or ");
    const reason = `with no volume to be had of class ${classes}`;
    if (supplies.every(({ offers }) => offers.length === 0))
      return { objection: (node) => (supplies.every(({ provisioned }) => provisioned.has(node)) ? undefined : reason) };
    const history: Map<ClaimUse, VolumeRecord>[] = [];

    /** The volumes that one more pod on this node would take. Absent when one of its claims would get none. */
    const pick = (node: number): Map<ClaimUse, VolumeRecord> | undefined => {
      const picked = new Map<ClaimUse, VolumeRecord>();
      const isFree = (volume: VolumeRecord): boolean =>
        !this.#taken.has(volume) && ![...picked.values()].includes(volume);
      for (const { use, provisioned, offersOn } of needs) {
        const bound = use.sharing === "own" ? undefined : this.#bound.get(use.key);
        if (bound ? this.#reaches.nodesOf(bound.reach).has(node) : provisioned.has(node)) continue;
        const groups = bound ? [] : (offersOn.get(node) ?? []);
        const [smallest] = groups.flatMap((group) => group.find(isFree) ?? []).sort(bySize);
        if (!smallest) return undefined;
        picked.set(use, smallest);
      }
      return picked;
    };
    const place = (node: number, change: number): void => {
      if (change > 0) history.push(pick(node) ?? new Map());
      for (const [use, volume] of (change > 0 ? history.at(-1) : history.pop()) ?? [])
        this.#bind(use, volume, change > 0);
    };
    const roomOn = (node: number): number => {
      const picked = pick(node);
      if (!picked) return 0;
      if (![...picked.keys()].some(({ sharing }) => sharing === "own")) return Number.POSITIVE_INFINITY;
      let placed = 0;
      for (; pick(node); placed++) place(node, 1);
      for (let undone = 0; undone < placed; undone++) place(node, -1);
      return placed;
    };
    return {
      objection: (node) => (pick(node) ? undefined : reason),
      room: (node) => ({ replicas: roomOn(node), reason }),
      place,
    };
  }

  #bind({ key, sharing }: ClaimUse, volume: VolumeRecord, isBound: boolean): void {
    if (isBound) this.#taken.add(volume);
    else this.#taken.delete(volume);
    if (sharing === "own") return;
    if (isBound) this.#bound.set(key, volume);
    else this.#bound.delete(key);
  }

  /** For each node, the volumes that it reaches, in groups of the same reach. */
  #byNode(volumes: readonly VolumeRecord[]): Map<number, VolumeRecord[][]> {
    const groups = new Map<Reach, VolumeRecord[]>();
    for (const volume of volumes) getOrCreate(groups, volume.reach, () => []).push(volume);
    const byNode = new Map<number, VolumeRecord[][]>();
    for (const [reach, group] of groups)
      for (const node of this.#reaches.nodesOf(reach)) getOrCreate(byNode, node, () => []).push(group);
    return byNode;
  }

  #onOffer(): VolumeRecord[] {
    this.#offered ??= [...(this.#layout.cluster.records.persistentvolumes?.values() ?? [])]
      .filter(({ offer }) => offer)
      .sort(bySize);
    return this.#offered;
  }

  #provisionedFor(claim: ClaimRecord, storageClass: StorageClass): readonly number[] {
    const { nodes } = this.#layout;
    const { allowedTopologies = [] } = storageClass;
    const allowed = allowedTopologies.flatMap(({ matchLabelExpressions = [] }) => {
      const matchExpressions = matchLabelExpressions.map((each) => ({ ...each, operator: "In" as const }));
      return matchExpressions.length > 0 ? nodes.matching(toSelector({ matchExpressions })) : [];
    });
    const withCapacity = this.#nodesWithCapacity(claim, storageClass);
    return (allowedTopologies.length > 0 ? allowed : nodes.all).filter(
      (node) =>
        (withCapacity?.has(node) ?? true) && (!claim.selectedNode || claim.selectedNode === nodes.at(node).name),
    );
  }

  /** Absent where the driver does not say. */
  #nodesWithCapacity({ requestedNanos }: ClaimRecord, storageClass: StorageClass): Set<number> | undefined {
    const { nodes, cluster } = this.#layout;
    const { csidrivers, csistoragecapacities } = cluster.records;
    if (
      !csistoragecapacities ||
      !waitsForPod(storageClass) ||
      !csidrivers?.get(storageClass.provisioner ?? "")?.publishesCapacity
    )
      return undefined;
    const large = [...csistoragecapacities.values()].filter(
      (capacity) => capacity.storageClass === storageClass.metadata.name && capacity.largestNanos >= requestedNanos,
    );
    return new Set(large.flatMap((capacity) => (capacity.nodes ? nodes.matching(capacity.nodes) : [])));
  }
}
