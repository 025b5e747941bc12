/** Why a pod is stranded, in words that say what to change. Ask while the other pods are in place. */

import { plural, showSome, showUnits } from "@fleetstat/core/format";
import { placesOf, Reaches, showReach } from "../filters/volume-reach.ts";
import { type Arrival, tightest } from "../model/arrival.ts";
import { demandsOf } from "../model/demands.ts";
import type { Layout } from "../model/layout.ts";
import type { Reach } from "../objects/storage.ts";
import { showReasons } from "../scenarios/reasons.ts";

export class Causes {
  readonly #layout: Layout;
  readonly #reaches: Reaches;

  constructor(layout: Layout) {
    this.#layout = layout;
    this.#reaches = new Reaches(layout.nodes);
  }

  /** Whether some node would take it, if that node had room. */
  lacksRoom(arrival: Arrival): boolean {
    return !refusalOf(arrival) && arrival.nodes.open.some((node) => !arrival.objectionBesidesRoom(node));
  }

  /** Whether no new node could take it either. */
  isFinal(arrival: Arrival, closedZones: readonly string[]): boolean {
    const isClosed = (reach: Reach): boolean => {
      const { nodes, zones } = placesOf(reach);
      return nodes.length > 0 || (zones.length > 0 && zones.every((zone) => closedZones.includes(zone)));
    };
    return refusalOf(arrival) !== undefined || this.#reachesOf(arrival).some(isClosed);
  }

  /** `exists` leaves out the nodes that an upgrade has removed, or not added yet. */
  describe(arrival: Arrival, pods: number, exists: (node: number) => boolean = () => true): string {
    const { nodes } = this.#layout;
    const open = arrival.nodes.open.filter(exists);
    const refusal = refusalOf(arrival);
    if (refusal) return refusal;
    const cutOff = this.#reachesOf(arrival).find((reach) => {
      const reached = this.#reaches.nodesOf(reach);
      const isLocal = placesOf(reach).nodes.length > 0;
      return open.every((node) => !reached.has(node) || (isLocal && arrival.objectionBesidesRoom(node)));
    });
    if (cutOff && open.length > 0) return `its volume is ${showReach(cutOff)}`;
    const suited = open.filter((node) => !arrival.objectionBesidesRoom(node));
    if (suited.length > 0) return this.#describeWant(arrival, pods, suited);
    const reasons = showReasons(arrival, nodes, (node) => arrival.objectionBesidesRoom(node), nodes.all.filter(exists));
    return reasons.length > 0 ? `no other node will do: ${reasons.slice(0, 3).join(", ")}` : "no node is left";
  }

  /** `needs 3 more CPUs in pool general` */
  #describeWant(arrival: Arrival, pods: number, suited: number[]): string {
    const layout = this.#layout;
    const { nodes } = layout;
    const [worst] = demandsOf(arrival.pods.shape)
      .map((demand) => ({
        ...demand,
        short: suited.filter((node) => (layout.free(demand.resource)[node] ?? 0) < demand.amount).length,
      }))
      .sort((a, b) => b.short - a.short);
    const { resource = "pods", amount = 1 } = worst ?? {};
    const namesOf = (among: readonly number[], field: "pool" | "zone"): string[] =>
      [...new Set(among.map((node) => nodes.at(node)[field]))].filter((name) => name !== undefined).sort();
    const [pools, zones] = [namesOf(suited, "pool"), namesOf(suited, "zone")];
    const where = [
      pools.length > 0 && ` in pool ${showSome(pools).replace(/, (?=[^,]*$)/, " or ")}`,
      zones.length === 1 && namesOf(arrival.nodes.open, "zone").length > 1 && ` in zone ${zones[0]}`,
    ]
      .filter(Boolean)
      .join(",");
    const fitsNone = suited.every((node) => (nodes.allocatable(resource)[node] ?? 0) < amount);
    return fitsNone
      ? `needs a node with ${showWant(resource, amount, "")}${where}`
      : `needs ${showWant(resource, amount * pods, " more")}${where}`;
  }

  #reachesOf({ pods }: Arrival): Reach[] {
    const volumes = this.#layout.cluster.records.persistentvolumes;
    return pods.claims.flatMap(({ claim }) => volumes?.get(claim.volume ?? "")?.reach ?? []);
  }
}

function refusalOf({ caps }: Arrival): string | undefined {
  const { replicas, reason } = tightest(caps);
  return replicas === 0 ? reason : undefined;
}

/** `amount` is in the scheduler's units. */
function showWant(resource: string, amount: number, more: string): string {
  if (resource === "cpu") return `${showUnits("cpu", amount / 1000)}${more} ${amount === 1000 ? "CPU" : "CPUs"}`;
  if (resource === "pods") return plural(amount, `${more} pod slot`.trim());
  return `${showUnits(resource, amount)}${more} ${resource}`;
}
