import { toUnits } from "@fleetstat/core/model";
import type { PoolStatus } from "@fleetstat/core/protocol";
import type { Member } from "../fleet/member.ts";
import type { Family, Series } from "./family.ts";

function resource(name: string, what: string, key: string): Family<PoolStatus> {
  return {
    name,
    help: `${what} of each pool, by figure: allocatable, requested, available, and the headroom that an autoscaler may add, where that has a known limit.`,
    read: ({ allocatable, requested, available, scaling }) =>
      Object.entries({ allocatable, requested, available, headroom: scaling?.headroom }).map(([figure, list]) => [
        { figure },
        toUnits(list?.[key]),
      ]),
  };
}

const OF_A_POOL: Family<PoolStatus>[] = [
  {
    name: "nodes",
    help: "Nodes of each pool, by figure: total, spot, and the headroom that an autoscaler may add, where that has a known limit.",
    read: ({ nodes, spotNodes = 0, scaling }) => [
      [{ figure: "total" }, nodes],
      [{ figure: "spot" }, spotNodes],
      [{ figure: "headroom" }, toUnits(scaling?.headroom.nodes)],
    ],
  },
  resource("cpu_cores", "CPU", "cpu"),
  resource("memory_bytes", "Memory", "memory"),
  {
    name: "blocked",
    help: "1 while an autoscaler cannot grow the pool, or a part of it, whatever its headroom.",
    read: ({ scaling }) => [[{}, scaling && Number(scaling.blocked !== undefined)]],
  },
];

export const POOL_FAMILIES: Family<Member>[] = OF_A_POOL.map(({ name, help, read }) => ({
  name: `pool_${name}`,
  help,
  read: ({ summary }) =>
    Object.entries(summary?.pools ?? {}).flatMap(([pool, status]) =>
      read(status).map(([labels, value]): Series => [{ pool, ...labels }, value]),
    ),
}));
