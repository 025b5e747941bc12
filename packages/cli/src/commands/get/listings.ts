/** What each noun of `fleetstat get` asks the hub, and how the answer is shown. */

import type { HubClient } from "@fleetstat/client";
import { collectAll } from "@fleetstat/client";
import { hasProblems, nameProblem, own, SEVERITIES } from "@fleetstat/core/model";
import {
  type Cluster,
  type Fleet,
  type FleetGroup,
  type History,
  NODE_GROUPINGS,
  type NodeGroup,
  type NodeGrouping,
  type Page,
  type Placed,
  type PlacedVolume,
  type Token,
} from "@fleetstat/core/protocol";
import { UsageError } from "../../host/usage.ts";
import type { Column } from "../../output/column.ts";
import type { OutputFlags } from "../../output/formats.ts";
import { notice } from "../../output/print.ts";
import { asOfColumn, clusterColumn } from "../../views/cells.ts";
import { clusterColumns } from "../../views/clusters.ts";
import { fleetGroupColumns, nodeGroupColumns, renderFleet } from "../../views/fleet.ts";
import { renderHistory } from "../../views/history.ts";
import { namespaceColumns } from "../../views/namespaces.ts";
import { nodeColumns } from "../../views/nodes.ts";
import { quotaColumns } from "../../views/quotas.ts";
import { tokenColumns } from "../../views/tokens.ts";
import { ephemeralVolumeColumns, volumeColumns } from "../../views/volumes.ts";
import { events } from "./events.ts";
import type { GetFlags, ListName } from "./flags.ts";
import { type Listing, type ListRequest, PAGE_SIZE, severityOf } from "./listing.ts";
import { problems } from "./problems.ts";

/** The flags that only some nouns take. */
const TAKEN_BY: Partial<Record<keyof GetFlags, ListName[]>> = {
  by: ["fleet", "nodes"],
  problems: ["clusters", "nodes"],
  severity: ["problems", "clusters", "events"],
  type: ["events"],
  notReady: ["nodes"],
  over: ["quotas", "volumes"],
  ephemeral: ["volumes"],
  since: ["events", "history"],
  volume: ["history"],
  kubeletOlderThan: ["nodes"],
};

function fleet({ name = "all", flags: { by }, scope }: ListRequest): Listing<Fleet> | Listing<FleetGroup> {
  if (name !== "all") throw new UsageError("the fleet has no name; narrow it with -l or --cluster");
  if (by) {
    const fetch = (client: HubClient): Promise<FleetGroup[]> => collectAll(client.fleetGroups({ ...scope, by }));
    return { fetch, key: ({ group = "" }: FleetGroup) => group, columns: fleetGroupColumns(by) };
  }
  return {
    fetch: async (client) => [await client.fleet(scope)],
    key: () => "fleet",
    columns: [],
    render: (rows: Fleet[], flags: OutputFlags) => rows.flatMap((row) => renderFleet(row, flags)),
    single: true,
  };
}

function clusters({ name, flags, scope }: ListRequest): Listing<Cluster> {
  const problem = name === undefined ? undefined : nameProblem(name);
  if (problem) throw new UsageError(problem);
  if (name && flags.selector) throw new UsageError("give a name or -l, not both");
  const least = severityOf(SEVERITIES, flags);
  return {
    fetch: async (client) => {
      if (name) return [await client.cluster(name)];
      return (await collectAll(client.clusters(scope))).filter(
        (cluster) => !(flags.problems || least) || hasProblems(cluster, least),
      );
    },
    key: (cluster) => cluster.name,
    columns: clusterColumns,
    single: name !== undefined,
  };
}

function entries<Row extends { cluster: string; name: string; stale: boolean; lastConfirmed?: string }>(
  pages: (client: HubClient) => AsyncIterable<Page<Row>>,
  columns: Column<Row>[],
): Listing<Row> {
  return {
    fetch: (client) => collectAll(pages(client)),
    key: ({ cluster, name }) => `${cluster}/${name}`,
    columns: [clusterColumn(), ...columns, asOfColumn()],
  };
}

const GROUPING_ALIASES: Record<string, NodeGrouping> = {
  version: "kubeletVersion",
  kubelet: "kubeletVersion",
  containerruntime: "runtime",
  kernelversion: "kernel",
  os: "osImage",
  arch: "architecture",
};

function nodes({ name, flags, scope }: ListRequest): Listing<Placed<"nodes">> | Listing<NodeGroup> {
  const { notReady, problems, kubeletOlderThan, by } = flags;
  const query = { ...scope, notReady, problems, kubeletOlderThan };
  if (!by) return entries<Placed<"nodes">>((client) => client.nodes({ ...query, name, limit: PAGE_SIZE }), nodeColumns);
  const word = by.toLowerCase().replace(/^.*\/|[-_ ]/g, "");
  const grouping = own(GROUPING_ALIASES, word) ?? NODE_GROUPINGS.find((each) => each.toLowerCase() === word);
  if (!grouping || name)
    throw new UsageError(
      "nodes are totalled --by pool, zone or instance-type, or by version, runtime, kernel, os-image or architecture, and with no name",
    );
  const fetch = (client: HubClient): Promise<NodeGroup[]> => collectAll(client.nodeGroups({ ...query, by: grouping }));
  return { fetch, key: ({ group = "" }: NodeGroup) => group, columns: nodeGroupColumns(by) };
}

function history({ name, flags: { cluster, since, volume }, scope }: ListRequest): Listing<History> {
  return {
    fetch: async (client) => [await client.history({ ...scope, cluster: name ?? cluster, since, volume })],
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

function tokens({ name, flags }: ListRequest): Listing<Token> {
  if (flags.selector || flags.cluster || flags.watch) throw new UsageError("tokens take no -l, --cluster or --watch");
  return {
    fetch: async (client) => (await collectAll(client.tokens())).filter(({ id }) => id === (name ?? id)),
    key: ({ id }) => id,
    columns: tokenColumns,
  };
}

const LISTINGS: Record<ListName, (request: ListRequest) => Listing<unknown>> = {
  fleet,
  problems,
  clusters,
  nodes,
  namespaces: ({ name, scope }) =>
    entries<Placed<"namespaces">>(
      (client) => client.namespaces({ ...scope, name, limit: PAGE_SIZE }),
      namespaceColumns,
    ),
  quotas: ({ name, flags: { over }, scope }) =>
    entries<Placed<"quotas">>((client) => client.quotas({ ...scope, name, over, limit: PAGE_SIZE }), quotaColumns),
  volumes: ({ name, flags: { over, ephemeral }, scope }) => {
    const query = { ...scope, name, over, limit: PAGE_SIZE };
    return ephemeral
      ? entries<Placed<"ephemeralVolumes">>((client) => client.ephemeralVolumes(query), ephemeralVolumeColumns)
      : entries<PlacedVolume>((client) => client.volumes(query), volumeColumns);
  },
  events,
  history,
  tokens,
};

export function listingOf(what: ListName, request: ListRequest): Listing<unknown> {
  for (const [flag, nouns] of Object.entries(TAKEN_BY)) {
    if (request.flags[flag as keyof GetFlags] === undefined || nouns.includes(what)) continue;
    throw new UsageError(
      `--${flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} is only for ${nouns.join(", ").replace(/, (\w+)$/, " and $1")}`,
    );
  }
  return LISTINGS[what](request);
}
