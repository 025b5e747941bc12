import { keyOf } from "@fleetstat/kube";
import type { Filesystem, KubeletSummary, KubeletUsage } from "./kubelet-summary.ts";
import type { Records } from "./resources.ts";

/** A figure that this many polls in a row did not bring is dropped. */
export const POLLS_KEPT = 3;
/** Enough to find the largest ephemeral volumes among, without a record for every pod. */
const EPHEMERAL_KEPT = 300;

export interface Usage {
  nanoCores?: number;
  memoryBytes?: number;
}

interface Dated {
  poll: number;
}

export interface NodeReading extends Usage, Dated {
  namespaces: Map<string, Usage & { ephemeralBytes?: number }>;
  diskBytes?: number;
}

export interface ClaimReading extends Dated {
  uid?: string;
  filesystem: Filesystem;
  /** Whether the figures are those of the node's own disk. */
  onNodeDisk: boolean;
}

export interface EphemeralReading extends Dated {
  pod: string;
  usedBytes: number;
  limitBytes?: number;
  diskBytes: number;
}

export interface KubeletFailure {
  reason: string;
  /** What happened and what mends it. The same fault always gives the same text. */
  advice: string;
}

/** The latest that the kubelets said, boiled down. */
export class Measurements {
  readonly intervalMs: number;
  /** How many polls have ended. */
  polls = 0;
  readonly nodes = new Map<string, NodeReading>();
  /** Once for each claim, however many pods mount it. */
  readonly claims = new Map<string, ClaimReading>();
  readonly ephemeral = new Map<string, EphemeralReading>();
  /** Nodes whose last poll failed. */
  readonly failures = new Map<string, KubeletFailure>();

  constructor(intervalMs: number) {
    this.intervalMs = intervalMs;
  }

  add(node: string, summary: KubeletSummary, records: Records): void {
    const poll = this.polls;
    const disk = summary.node.fs;
    const reading: NodeReading = { poll, namespaces: new Map(), diskBytes: disk?.capacityBytes ?? undefined };
    addUsage(reading, summary.node);
    for (const pod of summary.pods ?? []) {
      const podKey = keyOf(pod.podRef);
      const shape = records.pods.get(podKey)?.shape;
      const namespace = reading.namespaces.get(pod.podRef.namespace) ?? {};
      reading.namespaces.set(shape?.namespace ?? pod.podRef.namespace, namespace);
      addUsage(namespace, pod);
      for (const { name, pvcRef, ...filesystem } of pod.volume ?? []) {
        const claim = pvcRef && records.persistentvolumeclaims?.get(keyOf(pvcRef));
        const spec = shape?.ephemeralVolumes?.find((volume) => volume.name === name);
        if (pvcRef && claim) {
          const onNodeDisk =
            Boolean(disk?.inodes) &&
            filesystem.capacityBytes === disk?.capacityBytes &&
            filesystem.inodesFree === disk?.inodesFree;
          this.claims.set(keyOf(pvcRef), { poll, uid: claim.uid, filesystem, onNodeDisk });
        } else if (spec && typeof filesystem.usedBytes === "number") {
          const { usedBytes, capacityBytes } = filesystem;
          namespace.ephemeralBytes = (namespace.ephemeralBytes ?? 0) + usedBytes;
          this.ephemeral.set(`${podKey}/${name}`, {
            poll,
            pod: podKey,
            usedBytes,
            limitBytes: spec.limitBytes,
            diskBytes: capacityBytes ?? 0,
          });
        }
      }
    }
    this.nodes.set(node, reading);
    this.failures.delete(node);
    if (this.ephemeral.size > 4 * EPHEMERAL_KEPT) this.#dropSmallVolumes();
  }

  endPoll(records: Records): void {
    for (const readings of [this.nodes, this.claims, this.ephemeral]) {
      for (const [key, { poll }] of readings) if (this.polls - poll >= POLLS_KEPT) readings.delete(key);
    }
    for (const node of this.failures.keys()) if (!records.nodes.has(node)) this.failures.delete(node);
    this.polls++;
  }

  #dropSmallVolumes(): void {
    const nearLimit = ({ usedBytes, limitBytes }: EphemeralReading): number =>
      Number(limitBytes !== undefined && usedBytes * 2 > limitBytes);
    const ranked = [...this.ephemeral].sort(([, a], [, b]) => nearLimit(b) - nearLimit(a) || b.usedBytes - a.usedBytes);
    for (const [key] of ranked.slice(EPHEMERAL_KEPT)) this.ephemeral.delete(key);
  }
}

function addUsage(total: Usage, { cpu, memory }: KubeletUsage): void {
  if (typeof cpu?.usageNanoCores === "number") total.nanoCores = (total.nanoCores ?? 0) + cpu.usageNanoCores;
  if (typeof memory?.workingSetBytes === "number")
    total.memoryBytes = (total.memoryBytes ?? 0) + memory.workingSetBytes;
}
