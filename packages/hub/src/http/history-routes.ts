import {
  EventsQuerySchema,
  FleetEventSchema,
  HistoryQuerySchema,
  HistorySchema,
  HistorySeriesQuerySchema,
  HistorySeriesSchema,
  listOf,
} from "@fleetstat/core/protocol";
import { type Server, untilClosed } from "./server.ts";

export function historyRoutes(api: Server): void {
  api.get(
    "/events",
    {
      schema: {
        summary: "What has changed, newest first",
        querystring: EventsQuerySchema,
        response: { 200: listOf(FleetEventSchema) },
      },
    },
    ({ fleet, query }, reply) => fleet.events(query, untilClosed(reply)),
  );

  api.get(
    "/history",
    {
      schema: {
        summary: "Capacity, requests and use over time, summed over the clusters",
        querystring: HistoryQuerySchema,
        response: { 200: HistorySchema },
      },
    },
    ({ fleet, query }) => fleet.history(query),
  );

  api.get(
    "/history/series",
    {
      schema: {
        summary: "The same, with one series for each cluster",
        querystring: HistorySeriesQuerySchema,
        response: { 200: listOf(HistorySeriesSchema) },
      },
    },
    ({ fleet, query }) => fleet.historySeries(query),
  );
}
