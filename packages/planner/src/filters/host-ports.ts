import { getOrCreate } from "@fleetstat/core/model";
import type { Filter } from "../model/arrival.ts";
import type { Layout } from "../model/layout.ts";
import type { HostPort } from "../objects/pod-placement.ts";

const REASON = "limited by a host port";

function clash(a: HostPort, b: HostPort): boolean {
  return a.port === b.port && a.protocol === b.protocol && (a.ip === undefined || b.ip === undefined || a.ip === b.ip);
}

export class HostPorts {
  readonly #layout: Layout;
  readonly #used = new Map<number, HostPort[]>();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  filterFor(wanted: readonly HostPort[]): Filter {
    const isTaken = (node: number): boolean =>
      this.#usedOn(node).some((used) => wanted.some((port) => clash(used, port)));
    return {
      objection: (node) => (isTaken(node) ? REASON : undefined),
      room: (node) => ({ replicas: isTaken(node) ? 0 : 1, reason: REASON }),
      place: (node, change) => {
        const used = this.#usedOn(node);
        if (change > 0) used.push(...wanted);
        else used.splice(used.lastIndexOf(wanted[0] as HostPort), wanted.length);
      },
    };
  }

  #usedOn(node: number): HostPort[] {
    const layout = this.#layout;
    return getOrCreate(this.#used, node, () =>
      layout.cluster.residents
        .on(node, ({ shape }) => shape.placement.hostPorts.length > 0)
        .flatMap((resident) => (layout.has(resident) ? resident.pod.shape.placement.hostPorts : [])),
    );
  }
}
