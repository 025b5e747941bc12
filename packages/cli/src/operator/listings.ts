/** What each noun of `fleetstat get` asks the hub, and how the answer is shown. */

import {
  type Cluster,
  type Collection,
  type Fleet,
  type FleetEvent,
  type FleetGroup,
  type History,
  MINUTE,
  NODE_GROUPINGS,
  type NodeGroup,
  nameProblem,
  type Placed,
  parseDuration,
  type Token,
} from "@fleetstat/core";
import type { OutputFlags } from "../commands/flags.ts";
import type { GetFlags, ListName } from "../commands/queries.ts";
import { notice } from "../output/print.ts";
import type { Column } from "../output/table.ts";
import { UsageError } from "../usage.ts";
import { clusterColumn } from "../views/cells.ts";
import { clusterColumns } from "../views/clusters.ts";
import { eventColumns } from "../views/events.ts";
import { fleetGroupColumns, nodeGroupColumns, renderFleet } from "../views/fleet.ts";
import { renderHistory } from "../views/history.ts";
import { namespaceColumns } from "../views/namespaces.ts";
import { nodeColumns } from "../views/nodes.ts";
import { quotaColumns } from "../views/quotas.ts";
import { tokenColumns } from "../views/tokens.ts";
import { ephemeralVolumeColumns, volumeColumns } from "../views/volumes.ts";
import type { HubClient, Query } from "./client.ts";

export interface Listing<Row> {
  fetch(client: HubClient): Promise<Row[]>;
  /** Tells a row from the others, when watching. */
  key(row: Row): string;
  columns: Column<Row>[];
  /** For what is not a table. */
  render?(rows: Row[], flags: OutputFlags): string[];
  /** JSON and YAML then show the one row itself, rather than `{ items }`. */
  single?: boolean;
  /** Rows only ever come, so a watch need not fetch the old ones again, nor say that they have gone. */
  fetchRecent?(client: HubClient): Promise<Row[]>;
}

interface Request {
  name?: string;
  flags: GetFlags;
  scope: Query;
}

/** The flags that only some nouns take. */
const TAKEN_BY: Partial<Record<keyof GetFlags, ListName[]>> = {
  by: ["fleet", "nodes"],
  problems: ["clusters", "nodes"],
  notReady: ["nodes"],
  over: ["quotas", "volumes"],
  ephemeral: ["volumes"],
  since: ["events", "history"],
  volume: ["history"],
  kubeletOlderThan: ["nodes"],
};

function fleet({ name = "all", flags: { by }, scope }: Request): Listing<Fleet> | Listing<FleetGroup> {
  if (name !== "all") throw new UsageError("the fleet has no name; narrow it with -l or --cluster");
  if (by) {
    const fetch = (client: HubClient): Promise<FleetGroup[]> => client.list("fleet/groups", { ...scope, by });
    return { fetch, key: ({ group = "" }: FleetGroup) => group, columns: fleetGroupColumns(by) };
  }
  return {
    fetch: async (client) => [await client.get<Fleet>("fleet", scope)],
    key: () => "fleet",
    columns: [],
    render: (rows: Fleet[], flags: OutputFlags) => rows.flatMap((row) => renderFleet(row, flags)),
    single: true,
  };
}

function clusters({ name, flags, scope }: Request): Listing<Cluster> {
  const problem = name === undefined ? undefined : nameProblem(name);
  if (problem) throw new UsageError(problem);
  if (name && flags.selector) throw new UsageError("give a name or -l, not both");
  return {
    fetch: async (client) => {
      if (name) return [await client.get<Cluster>(`clusters/${name}`)];
      return (await client.list<Cluster>("clusters", scope)).filter(
        ({ health, conflict }) => !flags.problems || health !== "Healthy" || conflict,
      );
    },
    key: (cluster) => cluster.name,
    columns: clusterColumns,
    single: name !== undefined,
  };
}

function entries<Kind extends Collection>(
  kind: Kind,
  columns: Column<Placed<Kind>>[],
  query: Query,
): Listing<Placed<Kind>> {
  return {
    fetch: (client) =>
      client.list(kind === "ephemeralVolumes" ? "ephemeral-volumes" : kind, { ...query, limit: "2000" }),
    key: ({ cluster, name }) => `${cluster}/${name}`,
    columns: [clusterColumn(), ...columns],
  };
}

function nodes({ name, flags, scope }: Request): Listing<Placed<"nodes">> | Listing<NodeGroup> {
  const { notReady, problems, kubeletOlderThan, by } = flags;
  const query = { ...scope, notReady: notReady?.toString(), problems: problems?.toString(), kubeletOlderThan };
  if (!by) return entries("nodes", nodeColumns, { ...query, name });
  const grouping = NODE_GROUPINGS.find((each) => each.toLowerCase() === by.toLowerCase().replace(/^.*\/|[-_ ]/g, ""));
  if (!grouping || name) throw new UsageError("nodes are totalled --by pool, zone or instance-type, and with no name");
  const fetch = (client: HubClient): Promise<NodeGroup[]> => client.list("nodes/groups", { ...query, by: grouping });
  return { fetch, key: ({ group = "" }: NodeGroup) => group, columns: nodeGroupColumns(by) };
}

function events({ name, flags, scope }: Request): Listing<FleetEvent> {
  const since = (duration: string | undefined) => async (client: HubClient) =>
    (await client.list<FleetEvent>("events", { ...scope, cluster: name ?? flags.cluster, since: duration })).reverse();
  let fetchedAt = Date.now();
  const oldest = flags.since ? fetchedAt - parseDuration(flags.since) : 0;
  return {
    fetch: since(flags.since),
    key: ({ id }) => id,
    columns: eventColumns,
    fetchRecent: async (client) => {
      // An event about nodes can still grow for a minute.
      const started = Date.now();
      const recent = await since(`${Math.min(started - fetchedAt + MINUTE, started - oldest)}ms`)(client);
      fetchedAt = started;
      return recent;
    },
  };
}

function history({ name, flags: { cluster, since, volume }, scope }: Request): Listing<History> {
  return {
    fetch: async (client) => [
      await client.get<History>("history", { ...scope, cluster: name ?? cluster, since, volume }),
    ],
    key: () => "history",
    columns: [],
    render: (rows, flags) =>
      rows.flatMap((row) => {
        if (row.items.length > 0) return renderHistory(row, flags);
        notice(volume ? `No samples of a volume named ${volume}; give it as NAMESPACE/CLAIM.` : "No samples yet.");
        return [];
      }),
    single: true,
  };
}

function tokens({ name, flags }: Request): Listing<Token> {
  if (flags.selector || flags.cluster || flags.watch) throw new UsageError("tokens take no -l, --cluster or --watch");
  return {
    fetch: async (client) => (await client.list<Token>("tokens")).filter(({ id }) => id === (name ?? id)),
    key: ({ id }) => id,
    columns: tokenColumns,
  };
}

const LISTINGS: Record<ListName, (request: Request) => Listing<unknown>> = {
  fleet,
  clusters,
  nodes,
  namespaces: ({ name, scope }) => entries("namespaces", namespaceColumns, { ...scope, name }),
  quotas: ({ name, flags, scope }) => entries("quotas", quotaColumns, { ...scope, name, over: flags.over?.toString() }),
  volumes: ({ name, flags, scope }) => {
    const query = { ...scope, name, over: flags.over?.toString() };
    return flags.ephemeral
      ? entries("ephemeralVolumes", ephemeralVolumeColumns, query)
      : entries("volumes", volumeColumns, query);
  },
  events,
  history,
  tokens,
};

export function listingOf(what: ListName, request: Request): Listing<unknown> {
  for (const [flag, nouns] of Object.entries(TAKEN_BY)) {
    if (request.flags[flag as keyof GetFlags] === undefined || nouns.includes(what)) continue;
    throw new UsageError(
      `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} is only for ${nouns.join(" and ")}`,
    );
  }
  return LISTINGS[what](request);
}
