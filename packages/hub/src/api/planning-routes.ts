import {
  ClusterFitSchema,
  compareText,
  DAY,
  type Fit,
  FitSchema,
  FleetEventSchema,
  HistorySchema,
  listOf,
  parseDuration,
  SECOND,
  WorkloadSchema,
} from "@fleetstat/core";
import * as z from "zod";
import { readHistory } from "../history/reading.ts";
import { listEvents } from "../store/events.ts";
import type { ApiContext } from "./context.ts";
import { LimitSchema, membersIn, parsedWith, ScopeSchema } from "./queries.ts";
import type { Server } from "./server.ts";

const FIT_WITHIN_MS = 5 * SECOND;
const MAX_WORKLOAD_BYTES = 128 * 1024;

const SinceSchema = parsedWith((text) => Math.min(parseDuration(text), 3650 * DAY)).optional();

export function planningRoutes(api: Server, { store, roster, ask }: ApiContext): void {
  const { db } = store.engine;

  api.post(
    "/fit",
    {
      bodyLimit: MAX_WORKLOAD_BYTES,
      schema: {
        summary: "Ask each cluster how many more of a pod it takes",
        querystring: ScopeSchema,
        body: WorkloadSchema,
        response: { 200: FitSchema },
      },
    },
    async ({ query, body }): Promise<Fit> => {
      const clusters: Fit["clusters"] = [];
      const why = new Map<string, string>();
      const askOne = async ({ name }: { name: string }): Promise<void> => {
        const answer = await ask(name, { question: "fit", details: body }, FIT_WITHIN_MS);
        const fit = answer.kind === "answered" ? ClusterFitSchema.safeParse(answer.result).data : undefined;
        if (fit) clusters.push({ name, ...fit });
        else why.set(name, answer.kind === "unanswered" ? answer.why : "its agent's answer cannot be read");
      };
      await Promise.all(membersIn(roster, query).map(askOne));
      clusters.sort((a, b) => b.replicas - a.replicas || compareText(a.name, b.name));
      return { clusters, unanswered: [...why.keys()].sort(), whyUnanswered: Object.fromEntries(why) };
    },
  );

  api.get(
    "/events",
    {
      schema: {
        summary: "What has changed, newest first",
        querystring: ScopeSchema.extend({
          since: SinceSchema.describe("How far back, such as 2h."),
          limit: LimitSchema,
          continue: z.string().regex(/^\w*$/).optional(),
        }),
        response: { 200: listOf(FleetEventSchema) },
      },
    },
    ({ query }) => {
      const clusters = membersIn(roster, query).map(({ name }) => name);
      return listEvents(db, {
        clusters,
        since: query.since === undefined ? 0 : Date.now() - query.since,
        limit: query.limit,
        before: query.continue,
      });
    },
  );

  api.get(
    "/history",
    {
      schema: {
        summary: "Capacity, requests and use over time, summed over the clusters",
        querystring: ScopeSchema.extend({
          since: SinceSchema.describe("How far back. 24h by default."),
          volume: z
            .string()
            .regex(/^[!-~]+$/)
            .optional()
            .describe("NAMESPACE/CLAIM: that volume's use instead."),
        }),
        response: { 200: HistorySchema },
      },
    },
    ({ query }) =>
      readHistory(
        db,
        membersIn(roster, query).map(({ name }) => name),
        query.volume,
        query.since ?? DAY,
        Date.now(),
      ),
  );
}
