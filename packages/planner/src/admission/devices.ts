/** What is uncertain about a pod that asks for GPUs or other extended resources. */

import type { SchedulingSpec, Toleration } from "@fleetstat/core/protocol";
import { tolerates } from "../filters/node-rules.ts";
import type { Cluster } from "../model/cluster.ts";
import type { Findings } from "../model/findings.ts";
import { isExtendedResource } from "../objects/quota-charges.ts";

function resourcesOf({ containers, initContainers = [] }: SchedulingSpec): string[] {
  const names = [...containers, ...initContainers].flatMap(({ resources }) =>
    Object.keys({ ...resources?.requests, ...resources?.limits }),
  );
  return [...new Set(names)];
}

/** The admission plugin ExtendedResourceToleration is on in GKE, EKS and AKS, and nothing in a cluster says whether it is. */
export function withDeviceTolerations(spec: SchedulingSpec, { nodes }: Cluster, findings: Findings): SchedulingSpec {
  const given = spec.tolerations ?? [];
  const needed = resourcesOf(spec)
    .filter(isExtendedResource)
    .filter((key) =>
      nodes.list.some(({ taints }) =>
        taints.some((taint) => taint.key === key && taint.effect === "NoSchedule" && !tolerates(given, taint)),
      ),
    );
  for (const key of needed)
    findings.doubt(
      "fewer",
      `a toleration of ${key} was assumed, as GKE, EKS and AKS add it; put it in the manifest for an exact count`,
    );
  const added = needed.map((key): Toleration => ({ key, operator: "Exists", effect: "NoSchedule" }));
  return { ...spec, tolerations: [...given, ...added] };
}
