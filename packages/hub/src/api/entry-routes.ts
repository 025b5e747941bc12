import {
  type Collection,
  DaysSchema,
  ENTRY_SCHEMAS,
  isOlderVersion,
  listOf,
  NODE_GROUPINGS,
  NodeGroupSchema,
  type Page,
  type Placed,
  PlaceSchema,
  versionNumbers,
} from "@fleetstat/core";
import * as z from "zod";
import { type EntryQuery, groupNodes, pageOfEntries } from "../fleet/listing.ts";
import { withForecasts } from "../history/reading.ts";
import type { Position } from "../store/scan.ts";
import type { ApiContext } from "./context.ts";
import { LimitSchema, membersIn, parsedWith, ScopeSchema } from "./queries.ts";
import type { Server } from "./server.ts";

const PositionSchema = z.tuple([z.int32(), z.string().regex(/^[ -~]*$/)]);

function parsePosition(token: string): Position {
  try {
    const [rank, id] = PositionSchema.parse(JSON.parse(Buffer.from(token, "base64url").toString()));
    return { rank, id };
  } catch {
    throw new Error("not a token that this list gave");
  }
}

const ListSchema = ScopeSchema.extend({
  name: z.string().optional().describe("Only entries of this name."),
  limit: LimitSchema,
  continue: parsedWith(parsePosition).optional(),
});

const FullnessSchema = ListSchema.extend({
  over: z.coerce.number().min(0).optional().describe("Only those at least this full, in percent."),
});

const NodeFilterSchema = z.object({
  notReady: z.stringbool().optional().describe("Only nodes that are not ready."),
  problems: z.stringbool().optional().describe("Only nodes that are not ready or have failed."),
  kubeletOlderThan: z.string().refine(versionNumbers, "expected a version such as 1.33").optional(),
});

type Filter<Kind extends Collection> = Pick<EntryQuery<Kind>, "kind" | "minConcern" | "keep">;

function nodeFilter({ notReady, problems, kubeletOlderThan }: z.infer<typeof NodeFilterSchema>): Filter<"nodes"> {
  return {
    kind: "nodes",
    minConcern: notReady || problems ? 1 : undefined,
    keep: ({ ready, kubeletVersion = "" }) =>
      !(notReady && ready) && (!kubeletOlderThan || isOlderVersion(kubeletVersion, kubeletOlderThan)),
  };
}

/** Lists of what clusters hold, across the fleet. A page may be short, or empty, and still have a `continue`. */
export function entryRoutes(api: Server, { store, roster }: ApiContext): void {
  const { db } = store.engine;
  const page = <Kind extends Collection>(
    query: z.infer<typeof ListSchema>,
    filter: Filter<Kind>,
  ): Promise<Page<Placed<Kind>>> => {
    const keep = (entry: Placed<Kind>): boolean =>
      (query.name ?? entry.name) === entry.name && filter.keep?.(entry) !== false;
    return pageOfEntries(
      db,
      { ...filter, keep, members: membersIn(roster, query), after: query.continue },
      query.limit,
    );
  };

  api.get(
    "/nodes",
    {
      schema: {
        summary: "Nodes, the unwell ones first",
        querystring: ListSchema.extend(NodeFilterSchema.shape),
        response: { 200: listOf(PlaceSchema.extend(ENTRY_SCHEMAS.nodes.shape)) },
      },
    },
    ({ query }) => page(query, nodeFilter(query)),
  );

  api.get(
    "/nodes/groups",
    {
      schema: {
        summary: "Nodes totalled by pool, zone or instance type",
        querystring: ScopeSchema.extend({ ...NodeFilterSchema.shape, by: z.enum(NODE_GROUPINGS) }),
        response: { 200: listOf(NodeGroupSchema) },
      },
    },
    async ({ query }) => ({
      items: await groupNodes(db, { ...nodeFilter(query), members: membersIn(roster, query) }, query.by),
    }),
  );

  api.get(
    "/namespaces",
    {
      schema: {
        summary: "Namespaces that have pods or claims",
        querystring: ListSchema,
        response: { 200: listOf(PlaceSchema.extend(ENTRY_SCHEMAS.namespaces.shape)) },
      },
    },
    ({ query }) => page(query, { kind: "namespaces" }),
  );

  const fullestFirst = <Item extends z.ZodObject>(what: string, item: Item) => ({
    schema: {
      summary: `${what}, fullest first`,
      querystring: FullnessSchema,
      response: { 200: listOf(PlaceSchema.extend(item.shape)) },
    },
  });
  api.get("/quotas", fullestFirst("Resource quotas", ENTRY_SCHEMAS.quotas), ({ query }) =>
    page(query, { kind: "quotas", minConcern: query.over }),
  );
  api.get(
    "/volumes",
    fullestFirst("Persistent volume claims", ENTRY_SCHEMAS.volumes.extend({ daysUntilFull: DaysSchema })),
    async ({ query }) => {
      const volumes = await page(query, { kind: "volumes", minConcern: query.over });
      return { ...volumes, items: await withForecasts(db, volumes.items) };
    },
  );
  api.get(
    "/ephemeral-volumes",
    fullestFirst("Each cluster's largest ephemeral volumes", ENTRY_SCHEMAS.ephemeralVolumes),
    ({ query }) => page(query, { kind: "ephemeralVolumes", minConcern: query.over }),
  );
}
