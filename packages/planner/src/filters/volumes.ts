/** Decides which rules each claim of a pod falls under. */

import type { StorageClass } from "@fleetstat/core/protocol";
import type { Arrival, ClaimUse, Filter } from "../model/arrival.ts";
import type { Findings } from "../model/findings.ts";
import type { Layout } from "../model/layout.ts";
import { type Attached, AttachLimits, attachedFor } from "./attach-limits.ts";
import { isEverywhere, Reaches } from "./volume-reach.ts";
import { canProvision, type Supply, VolumeSupply, waitsForPod } from "./volume-supply.ts";

const isForManyNodes = ({ claim }: ClaimUse): boolean => claim.accessModes.some((mode) => mode.endsWith("Many"));

export class Volumes {
  readonly #layout: Layout;
  readonly #findings: Findings;
  readonly #reaches: Reaches;
  readonly #supply: VolumeSupply;
  readonly #attachLimits: AttachLimits;
  /** The ReadWriteOncePod claims that a placed pod has. */
  readonly #held = new Set<string>();

  constructor(layout: Layout, findings: Findings) {
    this.#layout = layout;
    this.#findings = findings;
    this.#reaches = new Reaches(layout.nodes);
    this.#supply = new VolumeSupply(layout, this.#reaches);
    this.#attachLimits = new AttachLimits(layout);
  }

  constrain(arrival: Arrival): void {
    const { records } = this.#layout.cluster;
    const supplies: Supply[] = [];
    const attached: Attached[] = [];
    for (const use of arrival.pods.claims) {
      const { key, claim, sharing } = use;
      if (claim.deleting || claim.phase === "Lost") {
        arrival.refuse(`its claim ${key} is ${claim.deleting ? "being deleted" : "Lost"}`);
        continue;
      }
      if (sharing !== "own" && claim.accessModes.includes("ReadWriteOncePod")) this.#keepToOnePod(arrival, key);
      const volume = claim.bound || use.isNew ? claim.volume : undefined;
      const reserved = volume || claim.bound ? undefined : this.#supply.reservedFor(key)?.name;
      if (volume ?? reserved) this.#keepToVolume(arrival, use, volume ?? reserved ?? "");
      else if (!claim.bound) supplies.push(...this.#findSupply(arrival, use));
      const disk = attachedFor(key, claim, records);
      if (disk) attached.push(sharing === "own" ? { driver: disk.driver } : disk);
    }
    if (supplies.length > 0) arrival.filters.push(this.#supply.filterFor(supplies));
    if (attached.length === 0) return;
    if (!records.csinodes || !records.volumeattachments) this.#findings.doubtUnread("fewer", "attach limits");
    if (records.csinodes?.size) arrival.filters.push(this.#attachLimits.filterFor(attached));
  }

  #keepToOnePod(arrival: Arrival, key: string): void {
    const isUsed = this.#layout.cluster.usersOfClaim.get(key)?.some((user) => this.#layout.has(user));
    const reason = `its claim ${key} is ReadWriteOncePod${isUsed ? ", and in use" : ""}`;
    arrival.caps.push({ replicas: isUsed ? 0 : 1, reason });
    const filter: Filter = {
      objection: () => (this.#held.has(key) ? `closed, since ${reason}` : undefined),
      place: (_node, change) => void (change > 0 ? this.#held.add(key) : this.#held.delete(key)),
    };
    arrival.filters.push(filter);
  }

  #keepToVolume(arrival: Arrival, { key, isNew, sharing }: ClaimUse, name: string): void {
    const volumes = this.#layout.cluster.records.persistentvolumes;
    const volume = volumes?.get(name);
    if (!volumes) this.#findings.doubtUnread("fewer", "persistent volumes");
    else if (!volume) arrival.refuse(`the volume ${name} of its claim ${key} does not exist`);
    else if (isNew && (!volume.offer || (volume.offer.reservedFor ?? key) !== key))
      arrival.refuse(`the volume ${name} that its claim ${key} names is taken`);
    else if (!isEverywhere(volume.reach)) arrival.filters.push(this.#reaches.filterFor(volume.reach));
    if (sharing === "own") arrival.caps.push({ replicas: 1, reason: `each of its claims names the volume ${name}` });
  }

  #findSupply(arrival: Arrival, use: ClaimUse): Supply[] {
    const { storageclasses, persistentvolumes } = this.#layout.cluster.records;
    const { key, claim, isNew } = use;
    const storageClass = storageclasses?.get(claim.storageClass ?? "");
    if (!storageclasses || (!persistentvolumes && !canProvision(storageClass))) {
      this.#findings.doubtUnread("fewer", storageclasses ? "persistent volumes" : "storage classes");
      return [];
    }
    if (!isNew && (claim.volume || !waitsForPod(storageClass))) {
      arrival.refuse(`its claim ${key} is not bound`);
      return [];
    }
    const supply = this.#supply.supplyFor(use, storageClass);
    if (!canProvision(storageClass) && supply.offers.length === 0) {
      arrival.refuse(whyNoVolume(use, storageClass));
      return [];
    }
    this.#noteDoubts(arrival, supply, storageClass);
    return [supply];
  }

  #noteDoubts(arrival: Arrival, { use, offers }: Supply, storageClass: StorageClass | undefined): void {
    const { nodes, cluster } = this.#layout;
    const { csidrivers, csistoragecapacities } = cluster.records;
    const { key, sharing } = use;
    const isMade = canProvision(storageClass);
    const isPlaced = isMade ? !isForManyNodes(use) : !offers.every(({ reach }) => isEverywhere(reach));
    const publishesCapacity = isMade && csidrivers?.get(storageClass.provisioner ?? "")?.publishesCapacity;

    if (isPlaced && !waitsForPod(storageClass)) {
      const what = `where the volume of ${key} will be, since it is bound before its pod is placed`;
      if (!isMade || new Set(nodes.list.map(({ zone }) => zone)).size > 1) this.#findings.doubt("fewer", what);
      else this.#findings.doubtCount("fewer", what);
    } else if (isPlaced && sharing !== "own") {
      const what = `where the volume of ${key} will be, which its first pod decides for any other`;
      if (isMade && sharing === "shared") this.#findings.doubt("fewer", what);
      else arrival.couplings.push(what);
    }
    if (isMade && (!csidrivers || (publishesCapacity && !csistoragecapacities)))
      this.#findings.doubtUnread("fewer", "storage capacities");
    // The scheduler subtracts nothing for the volumes that it has just asked for.
    else if (publishesCapacity && sharing === "own")
      this.#findings.doubtCount("fewer", `the capacity of class ${use.claim.storageClass} that its own volumes use up`);
    if (sharing === "own" && offers.some(({ reach }) => this.#reaches.nodesOf(reach).size > 1)) {
      if (!isMade)
        arrival.caps.push({ replicas: offers.length, reason: `${offers.length} free volumes suit its claim ${key}` });
      if (!isMade || storageClass.allowedTopologies?.length || publishesCapacity)
        arrival.couplings.push("which pod takes which free volume");
    }
  }
}

function whyNoVolume({ key, claim }: ClaimUse, storageClass: StorageClass | undefined): string {
  if (!claim.storageClass) return `its claim ${key} has no storage class, and there is no default class or free volume`;
  if (!storageClass) return `the storage class ${claim.storageClass} of its claim ${key} does not exist`;
  return `no free volume of class ${claim.storageClass} suits its claim ${key}`;
}
