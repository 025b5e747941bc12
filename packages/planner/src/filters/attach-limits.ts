/** How many volumes of each CSI driver a node can have attached. */

import { getOrCreate } from "@fleetstat/core/model";
import { type Cap, type Filter, limitedTo, tightest } from "../model/arrival.ts";
import { claimKeysOf } from "../model/cluster.ts";
import type { Layout } from "../model/layout.ts";
import type { ClaimRecord } from "../objects/claim.ts";
import type { ClusterRecords } from "../objects/records.ts";
import { driverOf } from "../objects/storage.ts";

export interface Attached {
  driver: string;
  /** Absent for one that each replica has of its own. */
  volume?: string;
}

/** The volumes of one driver on one node. */
interface Slots {
  /** How many pods use each. */
  users: Map<string, number>;
  /** Those that no other pod could share. */
  others: number;
}

/** An unbound claim is one volume of its class's provisioner. Absent for a volume that is not a CSI driver's. */
export function attachedFor(
  key: string,
  claim: ClaimRecord | undefined,
  records: ClusterRecords,
): Required<Attached> | undefined {
  const volume = claim?.volume ? records.persistentvolumes?.get(claim.volume) : undefined;
  if (volume) return volume.driver ? { driver: volume.driver, volume: volume.name } : undefined;
  const provisioner = records.storageclasses?.get(claim?.storageClass ?? "")?.provisioner;
  return provisioner ? { driver: driverOf(provisioner), volume: key } : undefined;
}

export class AttachLimits {
  readonly #layout: Layout;
  readonly #slots = new Map<number, Map<string, Slots>>();
  #attachments?: Map<string, Attached[]>;

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  filterFor(wanted: readonly Attached[]): Filter {
    const drivers = [...new Set(wanted.map(({ driver }) => driver))];
    const room = (node: number): Cap => tightest(drivers.map((driver) => this.#roomOn(node, driver, wanted)));
    return {
      ...limitedTo(room),
      place: (node, change) => {
        for (const attached of wanted) use(this.#slotsOn(node), attached, change);
      },
    };
  }

  #roomOn(node: number, driver: string, wanted: readonly Attached[]): Cap {
    const { cluster, nodes } = this.#layout;
    const reason = `at the attach limit of ${driver}`;
    const limit = cluster.records.csinodes?.get(nodes.at(node).copyOf ?? nodes.at(node).name)?.get(driver);
    if (limit === undefined) return { replicas: Number.POSITIVE_INFINITY, reason };
    const { users, others } = slotsOf(this.#slotsOn(node), driver);
    const volumes = wanted.filter((each) => each.driver === driver).map(({ volume }) => volume);
    const perReplica = volumes.filter((volume) => volume === undefined).length;
    const shared = volumes.filter((volume) => volume !== undefined && !users.has(volume)).length;
    const left = limit - users.size - others - shared;
    if (perReplica > 0) return { replicas: Math.max(0, Math.floor(left / perReplica)), reason };
    return { replicas: shared > 0 && left < 0 ? 0 : Number.POSITIVE_INFINITY, reason };
  }

  #slotsOn(node: number): Map<string, Slots> {
    return getOrCreate(this.#slots, node, () => {
      const { cluster, nodes } = this.#layout;
      const slots = new Map<string, Slots>();
      const seen = new Set<string | undefined>();
      for (const resident of cluster.residents.on(node, ({ claims }) => claims !== undefined)) {
        for (const key of claimKeysOf(resident.pod)) {
          const attached = attachedFor(key, cluster.records.persistentvolumeclaims?.get(key), cluster.records);
          if (attached && this.#layout.has(resident)) use(slots, attached, 1);
          seen.add(attached?.volume);
        }
      }
      // A volume that is still attached, though no pod uses it.
      for (const { driver, volume } of this.#attachmentsOf(nodes.at(node).name))
        if (volume && !seen.has(volume)) use(slots, { driver }, 1);
      return slots;
    });
  }

  #attachmentsOf(name: string): Attached[] {
    if (!this.#attachments) {
      this.#attachments = new Map();
      for (const attachment of this.#layout.cluster.records.volumeattachments?.values() ?? [])
        getOrCreate(this.#attachments, attachment.node, () => []).push(attachment);
    }
    return this.#attachments.get(name) ?? [];
  }
}

const slotsOf = (slots: Map<string, Slots>, driver: string): Slots =>
  getOrCreate(slots, driver, () => ({ users: new Map(), others: 0 }));

function use(onNode: Map<string, Slots>, { driver, volume }: Attached, change: number): void {
  const slots = slotsOf(onNode, driver);
  if (volume === undefined) {
    slots.others += change;
    return;
  }
  const users = (slots.users.get(volume) ?? 0) + change;
  if (users > 0) slots.users.set(volume, users);
  else slots.users.delete(volume);
}
