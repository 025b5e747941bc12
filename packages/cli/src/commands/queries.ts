/** The commands that read. */

import { parseDuration, parseSelector, versionNumbers } from "@fleetstat/core";
import type { KubeconfigSource } from "@fleetstat/kube";
import { Argument, type Command } from "commander";
import {
  checked,
  examples,
  type HubFlags,
  type MeasuringFlags,
  type OutputFlags,
  parseName,
  parsePercent,
  parser,
  withHubFlags,
  withMeasuringFlags,
  withOutputFlags,
} from "./flags.ts";

/** Each thing that `get` lists, with its other names. */
const LISTS = {
  fleet: ["fleets"],
  clusters: ["cluster", "fc"],
  nodes: ["node", "no"],
  namespaces: ["namespace", "ns"],
  quotas: ["quota", "resourcequota", "resourcequotas"],
  volumes: ["volume", "pvc"],
  events: ["event", "ev"],
  history: [],
  tokens: ["token"],
};

export type ListName = keyof typeof LISTS;

export interface GetFlags extends HubFlags, OutputFlags {
  selector?: string;
  cluster?: string;
  sortBy?: string;
  by?: string;
  watch?: boolean;
  refresh?: boolean;
  notReady?: boolean;
  problems?: boolean;
  kubeletOlderThan?: string;
  over?: number;
  ephemeral?: boolean;
  since?: string;
  volume?: string;
}

export interface InspectFlags extends MeasuringFlags, OutputFlags, KubeconfigSource {
  filename?: string[];
}

const operator = () => import("../run/operator.ts");

/** An argument that is one of some nouns, under any of its names. */
export function nounArgument(nouns: Record<string, string[]>): Argument {
  const names = Object.keys(nouns);
  return new Argument("<what>").choices(names).argParser(
    parser<string>((text) => {
      const noun = names.find((name) => [name, ...(nouns[name] ?? [])].includes(text.toLowerCase()));
      if (!noun) throw new Error(`Choose from ${names.join(", ")}`);
      return noun;
    }),
  );
}

export const CLUSTER_NOUN = { cluster: ["clusters", "fc"] };

export function addQueryCommands(program: Command): void {
  withHubFlags(withOutputFlags(program.command("get")))
    .description("list the fleet, or its clusters, nodes, volumes and more")
    .addArgument(nounArgument(LISTS))
    .argument("[name]", "only the one of this name")
    .option("-l, --selector <selector>", "only clusters whose labels match, as in kubectl", checked(parseSelector))
    .option("--cluster <name>", "only this cluster", parseName)
    .option(
      "--sort-by <column>",
      "a column's name, figures largest first; or a field such as .requested.cpu, smallest first",
    )
    .option("--by <label>", "total the fleet by a cluster label, or nodes by pool, zone or instance-type")
    .option("-w, --watch", "keep printing what changes")
    .option("--refresh", "have the agents check in first")
    .option("--problems", "only clusters or nodes that are unwell")
    .option("--over <percent>", "only quotas or volumes that are at least this full", parsePercent)
    .option("--ephemeral", "list ephemeral volumes instead of claims")
    .option(
      "--since <duration>",
      "how far back events or history go (default: all events, 24h of history)",
      checked(parseDuration),
    )
    .option("--volume <namespace/claim>", "the history of this volume")
    .option("--not-ready", "only nodes that are not ready")
    .option(
      "--kubelet-older-than <version>",
      "only nodes whose kubelet is older, such as 1.33",
      checked((text) => versionNumbers(text) ?? "Give a version such as 1.33 or v1.33.4"),
    )
    .addHelpText(
      "after",
      examples(
        "fleetstat get fleet --by region",
        "fleetstat get clusters -l 'env in (prod,staging)' --sort-by cpu",
        "fleetstat get nodes --not-ready",
        "fleetstat get volumes --over 80",
        "fleetstat get events --since 2h -w",
        "fleetstat get history edge-1 --since 14d",
        "fleetstat get nodes --kubelet-older-than 1.33 -o csv",
      ),
    )
    .action(async (what: ListName, name: string | undefined, flags: GetFlags) =>
      (await operator()).get(what, name, flags),
    );

  withHubFlags(withOutputFlags(program.command("describe")))
    .description("show what is wrong with a cluster, worst first, then its figures")
    .addArgument(nounArgument(CLUSTER_NOUN))
    .argument("<name>", "the cluster", parseName)
    .option("--refresh", "have the agent check in first")
    .addHelpText("after", examples("fleetstat describe cluster edge-1"))
    .action(async (_what: string, name: string, flags: GetFlags) => (await operator()).describe(name, flags));

  withMeasuringFlags(withOutputFlags(program.command("inspect")))
    .description("show one cluster's status, live or from a dump, with no hub")
    .option("--kubeconfig <file>", "(default: as kubectl)")
    .option("--context <name>", "(default: the current one)")
    .option(
      "-f, --filename <file...>",
      "what `kubectl get -o json` or `-o yaml` wrote; - is standard input",
      (file: string, files: string[] = []) => [...files, file],
    )
    .addHelpText(
      "after",
      examples(
        "fleetstat inspect --context prod-eu",
        "kubectl get nodes,pods -A -o json | fleetstat inspect -f - -o json",
      ),
    )
    .action(async (flags: InspectFlags) => (await import("../run/inspect.ts")).inspect(flags));
}
