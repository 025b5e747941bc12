/** The one table of the kinds that an agent reads. Its watches, the reading of dumps and the chart's rights follow from it. */

import {
  DeviceClassSchema,
  DeviceTaintRuleSchema,
  LimitRangeSchema,
  NamespacedField,
  NamespaceSchema,
  PersistentVolumeSchema,
  PriorityClassSchema,
  ResourceClaimTemplateSchema,
  RuntimeClassSchema,
  StorageClassSchema,
  validate,
} from "@fleetstat/core/protocol";
import {
  AttachmentSchema,
  BudgetSchema,
  CapacitySchema,
  ClaimSchema,
  CsiNodeSchema,
  DeviceClaimSchema,
  DriverSchema,
  NodePoolSchema,
  QuotaSchema,
  ServiceSchema,
  SliceSchema,
  toAttachLimits,
  toAttachment,
  toBudgetRecord,
  toCapacityRecord,
  toClaimRecord,
  toDeviceClaimRecord,
  toDriverRecord,
  toNodePoolRecord,
  toQuotaRecord,
  toServiceRecord,
  toSliceRecord,
  toVolumeRecord,
} from "@fleetstat/planner";
import { hasStatus } from "@fleetstat/runtime";
import * as z from "zod";
import { HpaSchema, toHpaRecord } from "./hpa.ts";
import { NodeSchema, toNodeRecord } from "./node.ts";
import { PodSchema, toPodRecord } from "./pod.ts";
import { SavedWorkloadSchema, toWorkloadRecord, type WorkloadKind } from "./workload.ts";

/**
 * What a kind is read for, the most pressing first:
 * - `essential`: without it there is no status. Any other that cannot be read costs only its own figures.
 * - `health`: conditions are judged by it.
 * - `quotas`: the same, and it is watched only while a quota counts it.
 * - `status`: other figures of the status, and plans.
 * - `plans`: plans alone.
 */
const NEEDS = ["essential", "health", "quotas", "status", "plans"] as const;
type Need = (typeof NEEDS)[number];

interface Kind<ToRecord> {
  kind: string;
  apiVersion: string;
  scope: "Cluster" | "Namespaced";
  need: Need;
  /** Names every field that `toRecord` reads. A dump has those, and no others. */
  schema: z.ZodType;
  toRecord: ToRecord;
}

function kind<ToRecord>(
  name: string,
  apiVersion: string,
  scope: Kind<ToRecord>["scope"],
  need: Need,
  schema: z.ZodType,
  toRecord: ToRecord,
): Kind<ToRecord> {
  return { kind: name, apiVersion, scope, need, schema, toRecord };
}

/** A kind of which all that its schema has is kept. */
function whole<Schema extends z.ZodType>(
  name: string,
  apiVersion: string,
  scope: Kind<unknown>["scope"],
  need: Need,
  schema: Schema,
): Kind<(object: unknown) => z.output<Schema>> {
  return kind(name, apiVersion, scope, need, schema, (object: unknown) => validate(schema, object, name));
}

function workloads(name: string, apiVersion: string): Kind<ReturnType<typeof toWorkloadRecord>> {
  const toRecord = toWorkloadRecord(name.toLowerCase() as WorkloadKind);
  return kind(name, apiVersion, "Namespaced", "status", SavedWorkloadSchema, toRecord);
}

const NamespacedSchema = z.object({ metadata: NamespacedField });

/** It matters only because a quota counts it. */
function toControllerRecord(object: unknown): { namespace: string } {
  return { namespace: validate(NamespacedSchema, object, "replication controller").metadata.namespace };
}

const APPS = "apps/v1";
const STORAGE = "storage.k8s.io/v1";
const DRA = "resource.k8s.io/v1";

/** By their name in the API. */
export const RESOURCES = {
  nodes: kind("Node", "v1", "Cluster", "essential", NodeSchema, toNodeRecord),
  pods: kind("Pod", "v1", "Namespaced", "essential", PodSchema, toPodRecord),
  resourcequotas: kind("ResourceQuota", "v1", "Namespaced", "health", QuotaSchema, toQuotaRecord),
  persistentvolumeclaims: kind("PersistentVolumeClaim", "v1", "Namespaced", "health", ClaimSchema, toClaimRecord),
  services: kind("Service", "v1", "Namespaced", "quotas", ServiceSchema, toServiceRecord),
  replicationcontrollers: kind(
    "ReplicationController",
    "v1",
    "Namespaced",
    "quotas",
    NamespacedSchema,
    toControllerRecord,
  ),
  namespaces: whole("Namespace", "v1", "Cluster", "status", NamespaceSchema),
  deployments: workloads("Deployment", APPS),
  statefulsets: workloads("StatefulSet", APPS),
  daemonsets: workloads("DaemonSet", APPS),
  jobs: workloads("Job", "batch/v1"),
  horizontalpodautoscalers: kind(
    "HorizontalPodAutoscaler",
    "autoscaling/v2",
    "Namespaced",
    "status",
    HpaSchema,
    toHpaRecord,
  ),
  limitranges: whole("LimitRange", "v1", "Namespaced", "plans", LimitRangeSchema),
  priorityclasses: whole("PriorityClass", "scheduling.k8s.io/v1", "Cluster", "plans", PriorityClassSchema),
  runtimeclasses: whole("RuntimeClass", "node.k8s.io/v1", "Cluster", "plans", RuntimeClassSchema),
  storageclasses: whole("StorageClass", STORAGE, "Cluster", "status", StorageClassSchema),
  persistentvolumes: kind("PersistentVolume", "v1", "Cluster", "plans", PersistentVolumeSchema, toVolumeRecord),
  csinodes: kind("CSINode", STORAGE, "Cluster", "plans", CsiNodeSchema, toAttachLimits),
  volumeattachments: kind("VolumeAttachment", STORAGE, "Cluster", "plans", AttachmentSchema, toAttachment),
  csidrivers: kind("CSIDriver", STORAGE, "Cluster", "plans", DriverSchema, toDriverRecord),
  csistoragecapacities: kind("CSIStorageCapacity", STORAGE, "Namespaced", "plans", CapacitySchema, toCapacityRecord),
  poddisruptionbudgets: kind("PodDisruptionBudget", "policy/v1", "Namespaced", "plans", BudgetSchema, toBudgetRecord),
  nodepools: kind("NodePool", "karpenter.sh/v1", "Cluster", "status", NodePoolSchema, toNodePoolRecord),
  deviceclasses: whole("DeviceClass", DRA, "Cluster", "status", DeviceClassSchema),
  resourceslices: kind("ResourceSlice", DRA, "Cluster", "status", SliceSchema, toSliceRecord),
  resourceclaims: kind("ResourceClaim", DRA, "Namespaced", "status", DeviceClaimSchema, toDeviceClaimRecord),
  resourceclaimtemplates: whole("ResourceClaimTemplate", DRA, "Namespaced", "plans", ResourceClaimTemplateSchema),
  devicetaintrules: whole("DeviceTaintRule", DRA, "Cluster", "status", DeviceTaintRuleSchema),
};

export type Resource = keyof typeof RESOURCES;
export type RecordOf<Name extends Resource> = ReturnType<(typeof RESOURCES)[Name]["toRecord"]>;

export const RESOURCE_NAMES = Object.keys(RESOURCES) as Resource[];

function neededUpTo(least: Need): Resource[] {
  return RESOURCE_NAMES.filter((name) => NEEDS.indexOf(RESOURCES[name].need) <= NEEDS.indexOf(least));
}

export const ESSENTIAL = neededUpTo("essential");
/** Those that health and quotas are judged by. Their watches are short, so that a dead one is soon noticed. */
export const MAIN_RESOURCE_NAMES = neededUpTo("quotas");
/** Those that a status is computed from. */
export const STATUS_RESOURCE_NAMES = neededUpTo("status");

/** Those whose objects are workloads. */
export const CONTROLLERS = ["deployments", "statefulsets", "daemonsets", "jobs"] as const;
export const WORKLOAD_RESOURCES: readonly Resource[] = [...CONTROLLERS, "horizontalpodautoscalers"];

/** The newest first. Before Kubernetes 1.37, DeviceTaintRules are served only in earlier versions. */
export function apiVersionsOf(resource: Resource): string[] {
  const earlier = resource === "devicetaintrules" ? ["resource.k8s.io/v1beta2", "resource.k8s.io/v1alpha3"] : [];
  return [RESOURCES[resource].apiVersion, ...earlier];
}

export function pathsOf(resource: Resource): string[] {
  return apiVersionsOf(resource).map((version) => `/${version === "v1" ? "api" : "apis"}/${version}/${resource}`);
}

/** A cluster that lacks an API has no objects of it. */
export function isNotServed(resource: Resource, error: unknown): boolean {
  return RESOURCES[resource].apiVersion !== "v1" && hasStatus(error, 404);
}

type AllRecords = { [Name in Resource]: ReadonlyMap<string, RecordOf<Name>> };

/** Records by `namespace/name`. A collection is absent when it is not known, which is not the same as empty. */
export type Records = Partial<AllRecords> & Pick<AllRecords, "nodes" | "pods">;
