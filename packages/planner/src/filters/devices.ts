/** DRA devices: for a pod's resource claims, and for extended resources on nodes that have no device plugin for them. */

import { compareText, getOrCreate } from "@fleetstat/core/model";
import type { DeviceClass, ExactDeviceRequest } from "@fleetstat/core/protocol";
import { type Arrival, type Cap, type DeviceUse, type Filter, limitedTo, tightest } from "../model/arrival.ts";
import { demandsOf } from "../model/demands.ts";
import { inventoryOf } from "../model/devices.ts";
import type { Findings } from "../model/findings.ts";
import type { Layout } from "../model/layout.ts";
import { isExtendedResource } from "../objects/quota-charges.ts";
import { DeviceStocks, type Stock } from "./device-stock.ts";

const CLASS_PREFIX = "deviceclass.resource.kubernetes.io/";
const NO_STOCK: Stock = { left: 0 };

interface Need {
  count: number;
  reason: string;
  /** Absent on a node where a device plugin meets the need. */
  stockOn(node: number): Stock | undefined;
}

export class Devices {
  readonly #layout: Layout;
  readonly #findings: Findings;
  /** Where each shared claim has been allocated, and how many pods use it. */
  readonly #shared = new Map<string, { node: number; users: number }>();
  #stocks?: DeviceStocks;

  constructor(layout: Layout, findings: Findings) {
    this.#layout = layout;
    this.#findings = findings;
  }

  /** Returns the extended resources that it has taken over, on the nodes that list none. */
  constrain(arrival: Arrival): string[] {
    const own: Need[] = [];
    const served: string[] = [];
    for (const { resource, amount } of demandsOf(arrival.pods.shape)) {
      const need = this.#extendedNeed(resource, amount);
      if (!need) continue;
      own.push(need);
      served.push(resource);
    }
    const shared: Need[] = [];
    for (const use of arrival.pods.devices ?? []) {
      if (use.kind === "allocated") {
        const nodes = new Set(this.#stocked().nodesOf(use.reach));
        const reason = `cut off from the devices of its claim ${use.key}`;
        arrival.filters.push({ objection: (node) => (nodes.has(node) ? undefined : reason) });
        continue;
      }
      const needs = use.requests.flatMap((request) => this.#claimedNeed(request, arrival) ?? []);
      (use.kind === "own" ? own : shared).push(...needs);
      if (use.kind === "shared" && needs.length > 0) this.#share(arrival, use, needs);
    }
    if (own.length > 0) arrival.filters.push(filterOf(own));
    if (shared.length > 0 && [...own, ...shared].length > 1)
      this.#findings.doubt("fewer", "a shared resource claim beside other requests for devices");
    arrival.needsDra = own.length + shared.length > 0;
    if (arrival.needsDra) this.#doubtWaiting(arrival);
    return served;
  }

  #stocked(): DeviceStocks {
    const { resourceslices, resourceclaims } = this.#layout.cluster.records;
    this.#stocks ??= new DeviceStocks(
      inventoryOf(resourceslices?.values() ?? [], resourceclaims?.values() ?? []).devices,
      this.#layout.nodes,
      this.#findings,
    );
    return this.#stocks;
  }

  #claimedNeed(request: ExactDeviceRequest, arrival: Arrival): Need | undefined {
    const { deviceClassName: name, count } = request;
    const deviceClass = this.#layout.cluster.records.deviceclasses?.get(name);
    if (!deviceClass) {
      arrival.refuse(`the device class ${name} does not exist`);
      return undefined;
    }
    const stocks = this.#stocked().of(request, deviceClass);
    return {
      count: count || 1,
      reason: `short of devices of class ${name}`,
      stockOn: (node) => stocks.get(node) ?? NO_STOCK,
    };
  }

  #extendedNeed(resource: string, count: number): Need | undefined {
    if (!resource.startsWith(CLASS_PREFIX) && !isExtendedResource(resource)) return undefined;
    const { nodes, cluster } = this.#layout;
    const { deviceclasses, resourceslices, resourceclaims } = cluster.records;
    if (!deviceclasses && !nodes.resources.has(resource)) this.#findings.doubtUnread("more", "DeviceClasses");
    const deviceClass = classServing(resource, [...(deviceclasses?.values() ?? [])]);
    if (!deviceClass) return undefined;
    if (!resourceslices?.size || !resourceclaims) {
      this.#findings.doubt("more", `${resource} that DRA serves`);
      return undefined;
    }
    // An API server keeps `extendedResourceName` only while the feature is on. Nothing tells that of the implicit name.
    if (resource.startsWith(CLASS_PREFIX)) this.#findings.doubt("fewer", `whether the scheduler serves ${resource}`);
    const stocks = this.#stocked().of({ deviceClassName: deviceClass.metadata.name }, deviceClass);
    const fromPlugin = nodes.allocatable(resource);
    return {
      count,
      reason: `short of ${resource}`,
      stockOn: (node) => (fromPlugin[node] ? undefined : (stocks.get(node) ?? NO_STOCK)),
    };
  }

  /** Its first pod takes the devices, and the others must join it. */
  #share(arrival: Arrival, { key }: Extract<DeviceUse, { kind: "shared" }>, needs: readonly Need[]): void {
    const first = filterOf(needs);
    const claim = getOrCreate(this.#shared, key, () => ({ node: 0, users: 0 }));
    arrival.couplings.push(`the node on which its claim ${key} is allocated`);
    arrival.filters.push({
      objection: (node) => {
        if (claim.users === 0) return first.objection(node);
        return node === claim.node ? undefined : `cut off from the devices of its claim ${key}`;
      },
      place: (node, change) => {
        if (claim.users === 0 || claim.users + change === 0) first.place(node, change);
        claim.node = node;
        claim.users += change;
      },
    });
  }

  #doubtWaiting(arrival: Arrival): void {
    const isWaiting = this.#layout.cluster.pending.some(({ pod }) =>
      pod.shape.placement.notModelled.includes("resourceClaims"),
    );
    if (isWaiting && arrival.nodes.open.some((node) => !arrival.objection(node)))
      this.#findings.doubt("fewer", "pending pods with resource claims, which may take the devices first");
  }
}

/** Of two classes that serve one name the newer wins, and then the first by name. */
function classServing(resource: string, classes: readonly DeviceClass[]): DeviceClass | undefined {
  return classes
    .filter(({ metadata, spec }) => [spec?.extendedResourceName, CLASS_PREFIX + metadata.name].includes(resource))
    .sort(
      ({ metadata: a }, { metadata: b }) =>
        compareText(b.creationTimestamp ?? "", a.creationTimestamp ?? "") || compareText(a.name, b.name),
    )[0];
}

function filterOf(needs: readonly Need[]): Required<Filter> {
  const room = (node: number): Cap =>
    tightest(
      needs.flatMap(({ stockOn, reason }) => {
        const stock = stockOn(node);
        const wanted = needs.reduce((sum, need) => sum + (need.stockOn(node) === stock ? need.count : 0), 0);
        return stock ? { replicas: Math.floor(stock.left / wanted), reason } : [];
      }),
    );
  return {
    ...limitedTo(room),
    place: (node, change) => {
      for (const { stockOn, count } of needs) {
        const stock = stockOn(node);
        if (stock && stock !== NO_STOCK) stock.left -= change * count;
      }
    },
  };
}
