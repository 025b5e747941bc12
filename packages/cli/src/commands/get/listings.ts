/** Which listing each noun of `fleetstat get` is, and which flags it takes. */

import { POOLS, QUOTAS } from "@fleetstat/core/lists";
import { looksLikeDate, messageOf, parseDuration, parseRangeStart } from "@fleetstat/core/model";
import { UsageError } from "../../host/usage.ts";
import { notice } from "../../output/print.ts";
import type { GetFlags, ListName } from "./flags.ts";
import type { Listing, ListRequest } from "./listing.ts";
import { clusters } from "./lists/clusters.ts";
import { entries, volumes } from "./lists/entries.ts";
import { events } from "./lists/events.ts";
import { fleet } from "./lists/fleet.ts";
import { gpus } from "./lists/gpus.ts";
import { history } from "./lists/history.ts";
import { namespaces } from "./lists/namespaces.ts";
import { nodes } from "./lists/nodes.ts";
import { problems } from "./lists/problems.ts";
import { resilience } from "./lists/resilience.ts";
import { tokens } from "./lists/tokens.ts";
import { upgrades } from "./lists/upgrades.ts";
import { usage } from "./lists/usage.ts";
import { workloads } from "./lists/workloads.ts";

const LISTINGS: Record<ListName, (request: ListRequest) => Listing<object>> = {
  fleet,
  problems,
  clusters,
  pools: (request) => entries(POOLS, request),
  nodes,
  namespaces,
  workloads,
  deployments: (request) => workloads(request, "deployment"),
  statefulsets: (request) => workloads(request, "statefulset"),
  daemonsets: (request) => workloads(request, "daemonset"),
  quotas: (request) => entries(QUOTAS, request),
  volumes,
  gpus,
  resilience,
  events,
  history,
  usage,
  upgrades,
  tokens,
};

const WORKLOAD_LISTS: ListName[] = ["workloads", "deployments", "statefulsets", "daemonsets"];

const NAMESPACED: ListName[] = ["problems", "namespaces", ...WORKLOAD_LISTS, "quotas", "volumes", "events", "usage"];

export const isNamespaced = (what: ListName): boolean => NAMESPACED.includes(what);

/** The flags that only some nouns take. */
const TAKEN_BY: Partial<Record<keyof GetFlags, ListName[]>> = {
  by: ["fleet", "nodes", "namespaces", "gpus", "history", "usage"],
  namespaceSelector: NAMESPACED,
  problems: ["clusters", "nodes", ...WORKLOAD_LISTS, "resilience"],
  severity: ["problems", "clusters", "events"],
  type: ["events"],
  notReady: ["nodes"],
  pool: ["nodes"],
  zone: ["nodes"],
  over: ["quotas", "volumes"],
  ephemeral: ["volumes"],
  since: ["events", "history", "usage"],
  until: ["usage"],
  to: ["upgrades"],
  volume: ["history"],
  kubeletOlderThan: ["nodes"],
  kind: ["workloads"],
  image: WORKLOAD_LISTS,
  changedSince: WORKLOAD_LISTS,
};

const showNouns = (nouns: readonly ListName[]): string => nouns.join(", ").replace(/, (\w+)$/, " and $1");

function checkSince(what: ListName, since: string): void {
  if (what !== "usage" && looksLikeDate(since))
    throw new UsageError(`--since takes a date only for usage; for ${what}, give a duration such as 72h`);
  try {
    (what === "usage" ? parseRangeStart : parseDuration)(since);
  } catch (error) {
    throw new UsageError(`--since: ${messageOf(error)}`);
  }
}

export function listingOf(what: ListName, names: string[], flags: GetFlags): Listing<object> {
  for (const [flag, nouns] of Object.entries(TAKEN_BY)) {
    if (flags[flag as keyof GetFlags] === undefined || nouns.includes(what)) continue;
    const typed = flag.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw new UsageError(`--${typed} is only for ${showNouns(nouns)}`);
  }
  if (flags.since !== undefined) checkSince(what, flags.since);
  const namespace = flags.allNamespaces ? undefined : flags.namespace;
  // kubectl lets -n pass on what has no namespace.
  if (namespace && !isNamespaced(what)) notice(`Ignoring -n, which is only for ${showNouns(NAMESPACED)}.`);
  const selection = { labelSelector: flags.selector, cluster: flags.cluster };
  return LISTINGS[what]({ names, flags, selection, namespace });
}
