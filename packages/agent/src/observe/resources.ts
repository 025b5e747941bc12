/** The collections that an agent reads, by their name in the API. */

import { NamespacedField, validate } from "@fleetstat/core/protocol";
import { PLANNING_RESOURCES, toClaimRecord, toQuotaRecord, toServiceRecord } from "@fleetstat/planner";
import * as z from "zod";
import { toNodeRecord } from "./node.ts";
import { toPodRecord } from "./pod.ts";

const NamespacedSchema = z.object({ metadata: NamespacedField });

/** It matters only because a quota counts it. */
function toControllerRecord(object: unknown): { namespace: string } {
  return { namespace: validate(NamespacedSchema, object, "replication controller").metadata.namespace };
}

const MAIN_RESOURCES = {
  nodes: { kind: "Node", apiVersion: "v1", toRecord: toNodeRecord },
  pods: { kind: "Pod", apiVersion: "v1", toRecord: toPodRecord },
  resourcequotas: { kind: "ResourceQuota", apiVersion: "v1", toRecord: toQuotaRecord },
  persistentvolumeclaims: { kind: "PersistentVolumeClaim", apiVersion: "v1", toRecord: toClaimRecord },
  services: { kind: "Service", apiVersion: "v1", toRecord: toServiceRecord },
  replicationcontrollers: { kind: "ReplicationController", apiVersion: "v1", toRecord: toControllerRecord },
};

export const RESOURCES = { ...MAIN_RESOURCES, ...PLANNING_RESOURCES };

export type Resource = keyof typeof RESOURCES;
export type RecordOf<Name extends Resource> = ReturnType<(typeof RESOURCES)[Name]["toRecord"]>;

export const RESOURCE_NAMES = Object.keys(RESOURCES) as Resource[];
/** Those that health and quotas are judged by. Their watches are short, so that a dead one is soon noticed. */
export const MAIN_RESOURCE_NAMES = Object.keys(MAIN_RESOURCES) as Resource[];
/** Those that a status is computed from. */
export const STATUS_RESOURCE_NAMES: Resource[] = [
  ...MAIN_RESOURCE_NAMES,
  "namespaces",
  "nodepools",
  "deviceclasses",
  "resourceslices",
  "resourceclaims",
];

export function pathOf(resource: Resource): string {
  const { apiVersion } = RESOURCES[resource];
  return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}/${resource}`;
}

/** Without these there is no status. Any other that cannot be read costs only its own figures. */
export const ESSENTIAL = ["nodes", "pods"] as const;

type AllRecords = { [Name in Resource]: ReadonlyMap<string, RecordOf<Name>> };

/** Records by `namespace/name`. A collection is absent when it is not known, which is not the same as empty. */
export type Records = Partial<AllRecords> & Pick<AllRecords, (typeof ESSENTIAL)[number]>;
