/** Counts a cluster's GPUs by model and mode, from device plugins and from DRA, and each of them once. */

import { clipped, plural, showSome } from "@fleetstat/core/format";
import { compareText, getOrCreate, NANO } from "@fleetstat/core/model";
import {
  addGpus,
  type ClusterStatus,
  type GpuStatus,
  gpuKey,
  MAX_GPU_MODEL_LENGTH,
  MAX_GPU_MODELS,
  noGpus,
} from "@fleetstat/core/protocol";
import { type Device, inventoryOf, reaches } from "@fleetstat/planner";
import type { NodeRecord } from "../observe/node.ts";
import type { Observation } from "../observe/observation.ts";
import type { Records } from "../observe/resources.ts";
import { attributeOf, isGpuDriver, kindOfDevice, kindOfResource, vendorOf } from "./gpu-kinds.ts";
import type { NodeSums } from "./pools.ts";

/** A node that has less than this left cannot feed a GPU. */
const LEAST_TO_USE_GPU = Object.entries({ cpu: NANO / 2n, memory: 2n ** 30n * NANO });
const MAX_NOTE_LENGTH = 400;
const MOST_NOTES = 8;

type Sums = ReadonlyMap<string, NodeSums>;

interface PluginGpus {
  node: NodeRecord;
  resource: string;
  status: GpuStatus;
}

export function describeGpus(observation: Observation, sums: Sums): Pick<ClusterStatus, "gpus" | "gpuNotes"> {
  const { nodes } = observation.records;
  const notes: string[] = [];
  const plugins = new Map<string, PluginGpus[]>();
  for (const node of nodes.values())
    for (const gpus of node.virtual ? [] : pluginGpusOn(node, sums))
      getOrCreate(plugins, `${node.name} ${vendorOf(gpus.resource)}`, () => []).push(gpus);

  const fromDra: GpuStatus[] = [];
  const listedTwice = new Set<string>();
  for (const unit of physicalUnits(readDevices(observation, notes))) {
    const [{ driver, reach }] = unit;
    const status = describeUnit(unit, nodes, sums);
    const key = `${reach?.node} ${vendorOf(driver)}`;
    const working = plugins.get(key)?.filter(({ node, resource }) => node.allocatable.get(resource)) ?? [];
    // A plugin that was removed leaves its capacity on the node, with nothing allocatable.
    if (working.length === 0) {
      plugins.delete(key);
      fromDra.push(status);
      continue;
    }
    listedTwice.add(reach?.node ?? "");
    const sameMode = working.filter((each) => each.status.mode === status.mode);
    const twin = sameMode.find((each) => gpuKey(each.status) === gpuKey(status)) ?? sameMode[0];
    if (twin && status.allocated) allocateOne(twin.status);
  }
  if (listedTwice.size > 0)
    notes.push(
      `a device plugin and DRA both list the GPUs of ${showSome([...listedTwice].sort())}; they are counted once, as the plugin lists them`,
    );

  const all = totalsOf([...[...plugins.values()].flat().map(({ status }) => status), ...fromDra]);
  if (all.length > MAX_GPU_MODELS)
    notes.push(`${plural(all.length - MAX_GPU_MODELS, "model")} left out, to keep the report small`);
  return {
    gpus: Object.fromEntries(all.slice(0, MAX_GPU_MODELS).map((status) => [gpuKey(status), status])),
    gpuNotes: notes.length > 0 ? notes.slice(0, MOST_NOTES).map((note) => clipped(note, MAX_NOTE_LENGTH)) : undefined,
  };
}

/** Placeholders give way, so what they hold is room. */
function isStarved({ room, placeholders }: NodeSums): boolean {
  return LEAST_TO_USE_GPU.some(([name, least]) => (room?.get(name) ?? 0n) + (placeholders.get(name) ?? 0n) < least);
}

function pluginGpusOn(node: NodeRecord, sums: Sums): PluginGpus[] {
  const load = sums.get(node.name);
  const units = (nanos = 0n): number => Number(nanos / NANO);
  return [...node.allocatable].flatMap(([resource, nanos]) => {
    const healthy = units(nanos);
    const total = Math.max(healthy, units(node.capacity.get(resource)));
    const kind = total > 0 && resource.includes("/") && kindOfResource(resource, node);
    if (!kind || !load) return [];
    const allocated = Math.min(total, units(load.requested.get(resource)));
    const available = load.room ? Math.max(0, healthy - allocated) : 0;
    const stranded = isStarved(load) ? available : 0;
    const status = { ...kind, total, allocated, available, unhealthy: total - healthy, stranded, partlyUsed: 0 };
    return { node, resource, status };
  });
}

function allocateOne(status: GpuStatus): void {
  status.allocated = Math.min(status.total, status.allocated + 1);
  status.available = Math.max(0, status.available - 1);
  status.stranded = Math.min(status.stranded, status.available);
}

/** The GPUs that DRA drivers publish. Adds to `notes` what is not known of them. */
function readDevices({ records, unavailable, notSaved }: Observation, notes: string[]): Device[] {
  const { resourceslices, resourceclaims, deviceclasses } = records;
  const { devices, vanishedIds } = inventoryOf(resourceslices?.values() ?? [], resourceclaims?.values() ?? []);
  const gpus = devices.filter(({ driver }) => isGpuDriver(driver));
  // With no class, nothing can be claimed.
  const mayHaveSome = resourceslices ? gpus.length > 0 : deviceclasses?.size !== 0;
  const unread = (["resourceslices", "resourceclaims"] as const).filter((name) => unavailable[name]);
  if (unread.length > 0) {
    if (mayHaveSome) notes.push(`GPUs that DRA serves are not counted: the agent cannot read ${unread.join(" or ")}`);
    return [];
  }
  if (notSaved && gpus.length > 0 && !resourceclaims)
    notes.push("the dump has no resourceclaims, so no GPU that DRA serves counts as allocated");
  for (const flaw of ["incomplete", "invalid"]) {
    const pools = [...new Set(gpus.filter((device) => device.flaw === flaw).map(({ pool }) => pool))].sort();
    if (pools.length > 0) notes.push(`nothing counts as available in a DRA pool that is ${flaw}: ${showSome(pools)}`);
  }
  const vanished = vanishedIds.filter(isGpuDriver).sort();
  if (vanished.length > 0) notes.push(`claims hold GPUs that no ResourceSlice lists: ${showSome(vanished)}`);
  return withRules(gpus, records.devicetaintrules, notes);
}

/** A rule's taint is not written into the slices of the devices that it closes. */
function withRules(gpus: Device[], rules: Records["devicetaintrules"], notes: string[]): Device[] {
  let tainted = gpus;
  for (const [name, { spec }] of rules ?? []) {
    const { deviceSelector, taint } = spec;
    if (!deviceSelector || !["NoSchedule", "NoExecute"].includes(taint.effect)) continue;
    const { driver, pool, device, deviceClassName, selectors } = deviceSelector;
    const selects = (gpu: Device): boolean =>
      (driver ?? gpu.driver) === gpu.driver &&
      (!pool || gpu.pool === `${gpu.driver}/${pool}`) &&
      (!device || gpu.id === `${gpu.pool}/${device}`);
    if (!gpus.some(selects)) continue;
    if (deviceClassName || selectors?.length)
      notes.push(`the DeviceTaintRule ${name} selects by class or expression, so fewer GPUs may be available`);
    else tainted = tainted.map((gpu) => (selects(gpu) ? { ...gpu, taints: [...gpu.taints, taint] } : gpu));
  }
  return tainted;
}

type Unit = [Device, ...Device[]];

/** One GPU is listed several times for the partitions that could be cut from it, or for passthrough. */
function physicalUnits(devices: readonly Device[]): Unit[] {
  const units = new Map<string, Unit>();
  for (const device of devices.toSorted((a, b) => compareText(a.id, b.id))) {
    const uuid = kindOfDevice(device).mode === "whole" ? attributeOf(device, "uuid") : undefined;
    const key = `${device.pool} ${device.consumes[0]?.counterSet ?? uuid ?? device.id}`;
    const unit = units.get(key);
    if (unit) unit.push(device);
    else units.set(key, [device]);
  }
  return [...units.values()];
}

function describeUnit(unit: Unit, nodes: ReadonlyMap<string, NodeRecord>, sums: Sums): GpuStatus {
  const [first] = unit;
  const { reach = {}, flaw } = first;
  const names = reach.node
    ? [reach.node]
    : [...nodes.values()].flatMap((node) => (reaches(reach, node) ? node.name : []));
  const open = names.flatMap((name) => sums.get(name) ?? []).filter(({ room }) => room);
  const isAllocated = unit.some((device) => device.isAllocated);
  const isTainted = unit.some(({ taints }) => taints.length > 0);
  const isUsable = !flaw && !isTainted && open.length > 0;
  const isAvailable = isUsable && !isAllocated && unit.some(({ hasRoom }) => hasRoom);
  const hasPartLeft = unit.some(({ hasRoom, shareable, consumes }) => hasRoom && (shareable || consumes.length > 0));
  return {
    ...kindOfDevice(first),
    total: 1,
    allocated: Number(isAllocated),
    available: Number(isAvailable),
    unhealthy: Number(isTainted),
    stranded: Number(isAvailable && open.every(isStarved)),
    partlyUsed: Number(isUsable && isAllocated && hasPartLeft),
  };
}

/** The most units first. */
function totalsOf(statuses: GpuStatus[]): GpuStatus[] {
  const totals = new Map<string, GpuStatus>();
  for (const status of statuses.sort((a, b) => compareText(a.model, b.model))) {
    const kind = { model: status.model.slice(0, MAX_GPU_MODEL_LENGTH), mode: status.mode };
    addGpus(
      getOrCreate(totals, gpuKey(kind), () => ({ ...kind, ...noGpus() })),
      status,
    );
  }
  return [...totals.values()].sort((a, b) => b.total - a.total || compareText(gpuKey(a), gpuKey(b)));
}
