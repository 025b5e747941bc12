import { ClusterGpusSchema, GpuTotalsSchema, ScopeSchema } from "@fleetstat/core/protocol";
import { gpusByCluster, totalGpus } from "../fleet/gpus.ts";
import type { Server } from "./server.ts";

export function gpuRoutes(api: Server): void {
  api.get(
    "/fleet/gpus",
    {
      schema: {
        summary: "GPUs by model and mode, totalled over the fleet",
        querystring: ScopeSchema,
        response: { 200: GpuTotalsSchema },
      },
    },
    ({ fleet, query }) => totalGpus(fleet.members(query)),
  );

  api.get(
    "/gpus",
    {
      schema: {
        summary: "Each cluster's GPUs, by model and mode",
        querystring: ScopeSchema,
        response: { 200: ClusterGpusSchema },
      },
    },
    ({ fleet, query }) => gpusByCluster(fleet.members(query)),
  );
}
