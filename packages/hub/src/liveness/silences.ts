/** The silences of a cluster, and of its namespaces. Pure. */

import { namespaceOf, own, type Problem } from "@fleetstat/core/model";
import type { FleetProblem, Silence } from "@fleetstat/core/protocol";
import type { StoredCluster } from "../db/tables.ts";

/** Those that last. */
export interface Silences {
  silence?: Silence;
  namespaceSilences?: Record<string, Silence>;
}

export function silencesAt({ silence, namespaceSilences }: StoredCluster, now: number): Silences {
  const lasts = ({ until }: Silence): boolean => Date.parse(until) > now;
  const lasting = Object.entries(namespaceSilences ?? {}).filter(([, each]) => lasts(each));
  return {
    silence: silence && lasts(silence) ? silence : undefined,
    namespaceSilences: lasting.length > 0 ? Object.fromEntries(lasting) : undefined,
  };
}

export function everySilence({ silence, namespaceSilences }: Silences | StoredCluster): Silence[] {
  return [...(silence ? [silence] : []), ...Object.values(namespaceSilences ?? {})];
}

/** Of its cluster's and its namespace's, the one that ends later. */
export function silenceOver(problem: Problem, { silence, namespaceSilences }: Silences): FleetProblem["silence"] {
  const namespace = namespaceOf(problem);
  const ofNamespace = own(namespaceSilences, namespace ?? "");
  return ofNamespace && ofNamespace.until > (silence?.until ?? "") ? { ...ofNamespace, namespace } : silence;
}
