/** Follows a pod's `resourceClaims` to the requests for devices that they stand for. */

import type { DeviceClaimSpec, ExactDeviceRequest, NamedWorkload } from "@fleetstat/core/protocol";
import type { Cap, DeviceUse } from "../model/arrival.ts";
import type { Findings } from "../model/findings.ts";
import type { ClusterRecords } from "../objects/records.ts";

const MAX_USERS_OF_CLAIM = 256;
const QUOTA_KEY = /^count\/resourceclaims\.resource\.k8s\.io$|\.deviceclass\.resource\.k8s\.io\/devices$/;

/** What is left out of the uses is named as a doubt. */
export function deviceUsesOf(
  { spec: { resourceClaims = [] }, namespace }: NamedWorkload,
  records: ClusterRecords,
  findings: Findings,
): { devices: DeviceUse[]; caps: Cap[] } {
  const devices: DeviceUse[] = [];
  const caps: Cap[] = [];
  if (resourceClaims.length === 0 || !canFollow(records, findings)) return { devices, caps };
  const find = <Item>(items: ReadonlyMap<string, Item> | undefined, kind: string, name: string): Item | undefined => {
    // What a manifest brings with no namespace is known by its name alone.
    const item = items?.get(`${namespace ?? "default"}/${name}`) ?? items?.get(name);
    if (item) return item;
    if (!items) findings.doubtUnread("fewer", `${kind}s`);
    else if (!namespace) findings.doubt("fewer", `the ${kind} ${name}, since no namespace was given`);
    else caps.push({ replicas: 0, reason: `its ${kind} ${namespace}/${name} does not exist` });
    return undefined;
  };

  for (const { resourceClaimName, resourceClaimTemplateName } of resourceClaims) {
    if (resourceClaimTemplateName) {
      const template = find(records.resourceclaimtemplates, "ResourceClaimTemplate", resourceClaimTemplateName);
      if (template) devices.push({ kind: "own", requests: requestsOf(template.spec.spec, findings) });
    } else if (resourceClaimName) {
      const claim = find(records.resourceclaims, "ResourceClaim", resourceClaimName);
      if (!claim) continue;
      const key = `${namespace ?? "default"}/${resourceClaimName}`;
      const reason = `at most ${MAX_USERS_OF_CLAIM} pods can share the claim ${key}`;
      caps.push({ replicas: Math.max(0, MAX_USERS_OF_CLAIM - claim.users), reason });
      if (claim.allocation) devices.push({ kind: "allocated", key, reach: claim.allocation.reach });
      else devices.push({ kind: "shared", key, requests: requestsOf(claim.spec, findings) });
    } else findings.doubt("fewer", "resourceClaims");
  }
  for (const quota of records.resourcequotas?.values() ?? []) {
    const keys = quota.namespace === namespace ? [...quota.hard.keys()].filter((key) => QUOTA_KEY.test(key)) : [];
    for (const key of keys) findings.doubt("fewer", `the quota on ${key}`);
  }
  return { devices, caps };
}

function canFollow({ deviceclasses, resourceslices, resourceclaims }: ClusterRecords, findings: Findings): boolean {
  if (!deviceclasses) findings.doubtUnread("fewer", "DeviceClasses");
  else if (!resourceslices) findings.doubtUnread("fewer", "ResourceSlices");
  else if (!resourceclaims) findings.doubtUnread("fewer", "ResourceClaims");
  // Before 1.34 a cluster may serve DRA in a version that is not read, and then it looks like this.
  else if (deviceclasses.size + resourceslices.size === 0) findings.doubt("fewer", "resourceClaims");
  else return true;
  return false;
}

function requestsOf(spec: DeviceClaimSpec | undefined, findings: Findings): ExactDeviceRequest[] {
  const { requests = [], constraints = [] } = spec?.devices ?? {};
  const doubts = {
    "constraints between the devices of a claim": constraints.length > 0,
    "a request for devices that is not `exactly`": requests.some(({ exactly }) => !exactly),
    "a request for all the devices of a node": requests.some(({ exactly }) => exactly?.allocationMode === "All"),
    "a request for a device's capacity": requests.some(({ exactly }) => exactly?.capacity),
    "admin access to devices": requests.some(({ exactly }) => exactly?.adminAccess),
  };
  for (const [what, applies] of Object.entries(doubts)) if (applies) findings.doubt("fewer", what);
  return requests.flatMap(({ exactly }) => (exactly && !exactly.adminAccess ? exactly : []));
}
