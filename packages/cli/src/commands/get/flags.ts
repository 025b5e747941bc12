import {
  EVENT_TYPES,
  labelKeyError,
  oneOf,
  parseDay,
  parseDuration,
  parseMinor,
  parseSelector,
  versionNumbers,
  WORKLOAD_NOUNS,
} from "@fleetstat/core/model";
import type { Command } from "commander";
import type { HubFlags } from "../../connection/connect.ts";
import { examples } from "../../flags/examples.ts";
import { withHubFlags } from "../../flags/hub.ts";
import { targetArgument } from "../../flags/nouns.ts";
import { withListOutputFlags } from "../../flags/output.ts";
import { checked, parseList, parseName, parsePercent, parser } from "../../flags/parsers.ts";
import type { ListOutputFlags } from "../../output/formats.ts";
import type { LabelFlags } from "../../views/labels.ts";

/** Each thing that `get` lists, with its other names. */
const LISTS = {
  fleet: ["fleets"],
  clusters: ["cluster", "fc"],
  problems: ["problem"],
  pools: ["pool", "nodepool", "nodepools"],
  nodes: ["node", "no"],
  namespaces: ["namespace", "ns"],
  workloads: ["workload"],
  deployments: ["deployment", ...WORKLOAD_NOUNS.deployment],
  statefulsets: ["statefulset", ...WORKLOAD_NOUNS.statefulset],
  daemonsets: ["daemonset", ...WORKLOAD_NOUNS.daemonset],
  quotas: ["quota", "resourcequota", "resourcequotas"],
  volumes: ["volume", "pvc", "persistentvolumeclaim", "persistentvolumeclaims"],
  gpus: ["gpu"],
  resilience: [],
  events: ["event", "ev"],
  history: [],
  usage: [],
  upgrades: ["upgrade"],
  tokens: ["token"],
};

export type ListName = keyof typeof LISTS;

export interface GetFlags extends HubFlags, ListOutputFlags, LabelFlags {
  selector?: string;
  cluster?: string;
  namespace?: string;
  allNamespaces?: boolean;
  namespaceSelector?: string;
  pool?: string;
  zone?: string;
  sortBy?: string;
  by?: string;
  watch?: boolean;
  refresh?: boolean;
  notReady?: boolean;
  problems?: boolean;
  severity?: string;
  type?: string;
  kubeletOlderThan?: string;
  over?: number;
  ephemeral?: boolean;
  since?: string;
  until?: string;
  to?: string;
  volume?: string;
  kind?: string;
  image?: string;
  changedSince?: string;
}

const parseLabelKeys = parser<string[] | undefined>((text, previous) => {
  const keys = parseList(text, previous);
  const error = keys.map(labelKeyError).find(Boolean);
  if (error) throw new Error(error);
  return [...new Set(keys)];
});

export function defineGet(program: Command): Command {
  return withHubFlags(withListOutputFlags(program.command("get")))
    .description("list the fleet, or its problems, clusters, workloads, nodes, volumes and more")
    .addArgument(targetArgument(LISTS))
    .argument("[names...]", "only those of these names; cluster/NAME and what -o name prints work too")
    .option("-l, --selector <selector>", "only clusters whose labels match, as in kubectl", checked(parseSelector))
    .option("--cluster <name>", "only this cluster", parseName)
    .option("-n, --namespace <namespace>", "only what is in this namespace", parseName)
    .option("--namespace-selector <selector>", "only what is in namespaces whose labels match", checked(parseSelector))
    .option("-A, --all-namespaces", "what is in any namespace, which is the default")
    .option(
      "-L, --label-columns <labels>",
      "a column for each of these labels of the cluster, a node or a namespace; repeatable",
      parseLabelKeys,
    )
    .option("--show-labels", "a last column with all the labels of the cluster, a node or a namespace")
    .option(
      "--sort-by <column>",
      "a column's name, figures largest first; or a field such as .requested.cpu, smallest first",
    )
    .option(
      "--by <label>",
      "total the fleet by a cluster label or version; or namespaces or usage by their own label; or nodes by pool, zone, instance-type, version, runtime, kernel, os-image or architecture; or give GPUs or history by cluster",
    )
    .option("-w, --watch", "keep printing what changes")
    .option("--refresh", "have the agents check in first")
    .option(
      "--problems",
      "only clusters that are not Healthy or have a warning; nodes that are unwell; workloads that have a problem; or resilience that is in doubt",
    )
    .option(
      "--severity <severity>",
      "only problems at least this bad: critical, warning or notice; for events also normal",
    )
    .option(
      "--type <type>",
      "only events of these types, such as HealthChanged,ProblemOpened",
      checked((text) => text.split(",").map((type) => oneOf(EVENT_TYPES, type))),
    )
    .option("--over <percent>", "only quotas or volumes that are at least this full", parsePercent)
    .option("--ephemeral", "list ephemeral volumes instead of claims")
    .option(
      "--since <duration>",
      "how far back events, history or usage go; for usage also its first day (default: all events, 24h of history, 30d of usage)",
    )
    .option("--until <date>", "the last day of usage, such as 2030-03-31 (default: today)", checked(parseDay))
    .option(
      "--to <version>",
      "the minor version to upgrade to (default: each cluster's next)",
      checked((text) => void parseMinor(text)),
    )
    .option("--volume <namespace/claim>", "the history of this volume")
    .option("--kind <kind>", "only workloads of this kind, such as deployment or rollout")
    .option(
      "--image <text>",
      "only workloads with an image whose name has this text",
      checked((text) => text !== "" || "Give a part of an image's name"),
    )
    .option("--changed-since <duration>", "only workloads that have changed within this time", checked(parseDuration))
    .option("--pool <pool>", "only nodes of this pool")
    .option("--zone <zone>", "only nodes in this zone")
    .option("--not-ready", "only nodes that are not ready")
    .option(
      "--kubelet-older-than <version>",
      "only nodes whose kubelet is older, such as 1.33",
      checked((text) => versionNumbers(text) ?? "Give a version such as 1.33 or v1.33.4"),
    )
    .addHelpText(
      "after",
      examples(
        "fleetstat get problems --severity warning -w",
        "fleetstat get fleet --by region",
        "fleetstat get clusters -l 'env in (prod,staging)' --sort-by cpu",
        "fleetstat get clusters -L env,region",
        "fleetstat get clusters -o custom-columns=NAME:.metadata.name,HEALTH:.health",
        "fleetstat get clusters -o jsonpath='{.items[*].metadata.name}'",
        "fleetstat get workloads web",
        "fleetstat get workloads --changed-since 72h",
        "fleetstat get deployments --image nginx:1.25",
        "fleetstat get workloads -n shop --sort-by cpu-unused",
        "fleetstat get pools --sort-by cpu",
        "fleetstat get nodes --not-ready",
        "fleetstat get nodes --by kernel",
        "fleetstat get namespaces --by team --sort-by cpu-unused",
        "fleetstat get usage --by team --since 90d -o csv",
        "fleetstat get volumes -n shop --over 80",
        "fleetstat get events --since 2h -w",
        "fleetstat get history edge-1 --since 14d",
        "fleetstat get upgrades --to 1.35",
        "fleetstat get nodes --kubelet-older-than 1.33 -o csv",
      ),
    );
}
