import { type Condition, type Fleet, MINUTE, plural, requirementProblem, SECOND, toSelector } from "@fleetstat/core";
import type { Roster } from "../fleet/roster.ts";
import { isBehind, MANAGED_BY, type Published, type PublishedKind, withLazyTime } from "./published.ts";
import { FleetSpecSchema, type FleetStatus, GROUP, VERSION } from "./schemas.ts";
import { boundedResources, displayOf, kubeConditions, kubeTime } from "./status-parts.ts";

const ALL = "all";

export function fleets(roster: Roster): PublishedKind {
  return {
    apiVersion: `${GROUP}/${VERSION}`,
    kind: "Fleet",
    gapMs: 2 * SECOND,
    names: () => [ALL],
    affectedBy: (_cluster, existing) => existing,
    isDue: (name, current) => name === ALL && isBehind(current.status.lastChecked, Date.now(), MINUTE),
    desired: (name) =>
      name === ALL
        ? {
            owned: { labels: MANAGED_BY, spec: { clusterSelector: {} } },
            status: (current) =>
              withLazyTime(
                { ...statusOf(roster, current), lastChecked: kubeTime(Date.now()) },
                "lastChecked",
                current,
                MINUTE,
              ),
          }
        : { status: (current) => statusOf(roster, current) },
  };
}

function statusOf(roster: Roster, current: Published): FleetStatus {
  const selector = toSelector(FleetSpecSchema.parse(current.spec).clusterSelector ?? {});
  const observedGeneration = current.generation;
  const problem = selector.map(requirementProblem).find(Boolean);
  if (problem) {
    return {
      observedGeneration,
      conditions: kubeConditions(
        [["Ready", { status: "False", reason: "InvalidSelector", message: problem }]],
        current,
      ),
    };
  }
  const fleet = roster.total(selector);
  return {
    ...fleet,
    resources: boundedResources(fleet.resources),
    stale: { ...fleet.stale, resources: boundedResources(fleet.stale.resources) },
    display: displayOf(fleet),
    observedGeneration,
    conditions: kubeConditions([["Ready", readyCondition(fleet)]], current),
  };
}

function readyCondition({ clusters: { total, healthy, degraded } }: Fleet): Condition {
  const message = `${healthy + degraded} of ${plural(total, "cluster")} Healthy or Degraded`;
  return healthy + degraded === total
    ? { status: "True", reason: "ClustersReady", message }
    : { status: "False", reason: "ClustersNotReady", message };
}
