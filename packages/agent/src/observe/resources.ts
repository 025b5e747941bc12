/** The collections that an agent reads, by their name in the API. */

import { toClaimRecord } from "./claim.ts";
import { toControllerRecord, toServiceRecord } from "./counted.ts";
import { toNodeRecord } from "./node.ts";
import { toPodRecord } from "./pod.ts";
import { toQuotaRecord } from "./quota.ts";

export const RESOURCES = {
  nodes: { kind: "Node", toRecord: toNodeRecord },
  pods: { kind: "Pod", toRecord: toPodRecord },
  resourcequotas: { kind: "ResourceQuota", toRecord: toQuotaRecord },
  persistentvolumeclaims: { kind: "PersistentVolumeClaim", toRecord: toClaimRecord },
  services: { kind: "Service", toRecord: toServiceRecord },
  replicationcontrollers: { kind: "ReplicationController", toRecord: toControllerRecord },
};

export type Resource = keyof typeof RESOURCES;
export type RecordOf<Name extends Resource> = ReturnType<(typeof RESOURCES)[Name]["toRecord"]>;

export const RESOURCE_NAMES = Object.keys(RESOURCES) as Resource[];

/** Without these there is no status. Any other that cannot be read costs only its own figures. */
export const ESSENTIAL = ["nodes", "pods"] as const;

type AllRecords = { [Name in Resource]: ReadonlyMap<string, RecordOf<Name>> };

/** Records by `namespace/name`. A collection is absent when it is not known, which is not the same as empty. */
export type Records = Partial<AllRecords> & Pick<AllRecords, (typeof ESSENTIAL)[number]>;
