import { DAY, isBytes, mapValues, type ResourceList, toUnits, writeBytes } from "@fleetstat/core/model";
import type { ClusterStatus } from "@fleetstat/core/protocol";
import { statusOf } from "../local/status.ts";
import type { SampleCluster } from "./fleet.ts";

const scaled = (list: ResourceList, factor: number): ResourceList =>
  mapValues(list, (quantity, name) => (toUnits(quantity) * factor).toFixed(isBytes(name) ? 0 : 3));

/** The same for namespaces. Each grows at a rate of its own, and asks for less at weekends. */
export function sampleUsage(
  fleet: SampleCluster[],
  ids: Record<string, string>,
): (daysAgo: number) => Record<string, ClusterStatus> {
  const present = Object.fromEntries(fleet.map(({ name, objects }) => [name, statusOf(objects, ids[name])]));
  return (daysAgo) => {
    const isWeekend = new Date(Date.now() - daysAgo * DAY).getUTCDay() % 6 === 0;
    return mapValues(present, (status) => ({
      ...status,
      namespaces: mapValues(status.namespaces, (namespace, name) => {
        const requested = scaled(namespace.requested, (1 - 0.0005 * name.length) ** daysAgo * (isWeekend ? 0.9 : 1));
        return { ...namespace, requested, used: scaled(requested, isWeekend ? 0.5 : 0.7) };
      }),
    }));
  };
}

/** A made-up past for the sample fleet, so that charts and forecasts have something to show. Requests grow, and use follows the day. */
export function samplePast(fleet: SampleCluster[]): (daysAgo: number) => Record<string, ClusterStatus> {
  const present = fleet.map((cluster) => ({ cluster, status: statusOf(cluster.objects) }));
  return (daysAgo) => {
    const rhythm = 0.08 * Math.sin(daysAgo * 2 * Math.PI) + 0.015 * Math.sin(daysAgo * 41);
    const statuses = present.map(({ cluster, status }) => {
      const requested = {
        ...scaled(status.resources.requested, 1 - 0.012 * daysAgo + rhythm / 5),
        pods: status.resources.requested.pods ?? "0",
      };
      const used = {
        cpu: scaled(requested, 0.72 + rhythm).cpu ?? "0",
        memory: scaled(requested, 0.85 + rhythm / 3).memory ?? "0",
      };
      const volumes = mapValues(status.volumes, (volume, name) => {
        const now = cluster.volumeFullness(name.replace(/.*\//, ""));
        const fullness = now - (now > 0.8 ? 0.025 : 0.005) * daysAgo;
        const size = toUnits(volume.requested);
        return volume.phase === "Bound"
          ? { ...volume, used: writeBytes(size * fullness), available: writeBytes(size * (1 - fullness)) }
          : volume;
      });
      return [cluster.name, { ...status, resources: { ...status.resources, requested, used }, volumes }];
    });
    return Object.fromEntries(statuses);
  };
}
