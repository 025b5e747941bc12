/** The commands that keep running. */

import type { Transport } from "@fleetstat/agent";
import { DAY, type Labels, type ListenAddress, parseDuration } from "@fleetstat/core";

import type { KubeconfigSource } from "@fleetstat/kube";
import { type Command, Option } from "commander";
import { keepHeapSmall } from "../service/heap.ts";
import {
  examples,
  type MeasuringFlags,
  parseLabelFlag,
  parseList,
  parseName,
  parser,
  timerFlag,
  withMeasuringFlags,
  withTransportFlags,
} from "./flags.ts";

const DEFAULT_ROTATION_MS = 30 * DAY;
const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export interface LogFlags {
  logLevel: (typeof LOG_LEVELS)[number];
}

interface ServingFlags extends LogFlags {
  listen: ListenAddress;
  dataDir?: string;
  offlineAfter: number;
  rotateAfter: number;
  plainHttp?: boolean;
}

export interface ReportingFlags extends MeasuringFlags {
  statsInterval: number;
  initialDelay: number;
  checkinInterval: number;
}

export interface MigrateFlags {
  dataDir?: string;
  databaseUrl?: string;
}

export interface HubServiceFlags extends ServingFlags, MigrateFlags {
  publicUrl?: string;
  tls?: "auto";
  tlsCert?: string;
  tlsKey?: string;

  adminToken?: string;
  joinToken?: string;
  viewerToken?: string;
  publish?: boolean;
  kubeconfig?: string;
  profileNamespace?: string;
}

export interface AgentFlags extends Transport, LogFlags, ReportingFlags, KubeconfigSource {
  hub?: string;
  token?: string;
  name?: string;
  label?: Labels;
  stateDir?: string;
  credentialSecret?: string;
  probeListen?: ListenAddress;
}

export interface UpFlags extends ServingFlags, ReportingFlags {
  kubeconfig?: string;
  context?: string[];
  allContexts?: boolean;
}

const parseAddress = parser<ListenAddress>((text) => {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i.exec(text) ?? [];
  if (port === undefined || Number(port) > 65535)
    throw new Error("Write HOST:PORT, such as 127.0.0.1:7800 or [::1]:7800");
  return { host: bracketed ?? (plain || "0.0.0.0"), port: Number(port) };
});

function withServingFlags(command: Command, dataDirDefault: string): Command {
  return command
    .addOption(
      new Option("--listen <host:port>", "where to serve")
        .default({ host: "127.0.0.1", port: 7800 }, "127.0.0.1:7800")
        .argParser(parseAddress),
    )
    .option("--data-dir <dir>", `holds the database and admin-token (default: ${dataDirDefault})`)
    .addOption(timerFlag("--offline-after", "silence after which a cluster is Offline", "30s", "500ms"))
    .addOption(
      new Option("--rotate-after <duration>", "how old an agent's credential may get")
        .default(DEFAULT_ROTATION_MS, "30d")
        .argParser(parser((text) => parseDuration(text) || DEFAULT_ROTATION_MS)),
    )
    .option("--plain-http", "serve without TLS beyond loopback, behind an ingress that adds it");
}

function withReportingFlags(command: Command, initialDelay: string): Command {
  return withMeasuringFlags(command)
    .addOption(timerFlag("--stats-interval", "the kubelets are polled every 1 to 2 times this", "5m", "1ms"))
    .addOption(timerFlag("--initial-delay", "wait before the first report", initialDelay, "0"))
    .addOption(
      timerFlag("--checkin-interval", "how often to look for changes; health does not wait for it", "15m", "1ms"),
    );
}

function logLevelFlag(fallback: LogFlags["logLevel"]): Option {
  return new Option("--log-level <level>", "the least that is logged").choices(LOG_LEVELS).default(fallback);
}

export function addServiceCommands(program: Command): void {
  withServingFlags(program.command("hub"), "~/.local/state/fleetstat/hub")
    .description("store the agents' reports and answer operators")
    .option("--database-url <url>", "store in PostgreSQL, which several replicas can share")
    .addOption(
      new Option("--tls <mode>", "serve TLS from a CA of the hub's own")
        .choices(["auto"])
        .conflicts(["tlsCert", "tlsKey"]),
    )
    .option("--tls-cert <file>", "serve TLS with this PEM chain, reloaded when it changes")
    .option("--tls-key <file>", "its key")

    .option("--public-url <url>", "the address that agents dial, for the join command")
    .option("--admin-token <token>", "an admin token of your own making, valid while it is given")
    .option("--join-token <token>", "the same for a join token, with no limit of time or uses")
    .option("--viewer-token <token>", "the same for a viewer token, such as Prometheus's")
    .option("--publish", "keep FleetCluster, Fleet and ClusterProfile objects in a cluster")
    .option("--kubeconfig <file>", "the cluster to publish to (default: as kubectl, else the pod's own)")
    .option("--profile-namespace <namespace>", "for ClusterProfiles (default: the hub's own, else default)", parseName)
    .addOption(logLevelFlag("info"))
    .addHelpText("after", examples("fleetstat hub --data-dir /var/lib/fleetstat --listen 0.0.0.0:7800 --tls auto"))
    .action(async (flags: HubServiceFlags) => (await import("../run/hub.ts")).hub(flags));

  program
    .command("migrate")
    .description("copy a stopped hub's SQLite database into an empty PostgreSQL one")
    .option("--data-dir <dir>", "the hub's (default: ~/.local/state/fleetstat/hub)")
    .option("--database-url <url>", "where to copy it")
    .addHelpText(
      "after",
      examples("FLEETSTAT_DATABASE_URL=postgres://... fleetstat migrate --data-dir /var/lib/fleetstat"),
    )
    .action(async (flags: MigrateFlags) => (await import("../run/hub.ts")).migrate(flags));

  const agent = program
    .command("agent")
    .description("report one cluster to a hub")
    .option("--hub <url>", "the hub's address")
    .option("--token <join-token>", "needed only until the agent has enrolled")
    .option("--name <name>", "the cluster's name in the fleet (default: made from the context's)", parseName)
    .option("--label <key=value>", "a label for the cluster; repeatable", parseLabelFlag)
    .option("--kubeconfig <file>", "(default: as kubectl, else the pod's service account)")
    .option("--context <name>", "(default: the current one)")
    .option("--state-dir <dir>", "holds the credential (default: ~/.local/state/fleetstat/agents/NAME)")
    .addOption(
      new Option(
        "--credential-secret <name>",
        "holds the credential instead (default in a pod: fleetstat-agent-credential)",
      )
        .argParser(parseName)
        .conflicts("stateDir"),
    )
    .option(
      "--probe-listen <host:port>",
      "where to serve /healthz, /readyz and /metrics (default: nowhere)",
      parseAddress,
    );
  withReportingFlags(withTransportFlags(agent), "15s")
    .addOption(logLevelFlag("info"))
    .addHelpText(
      "after",
      examples('fleetstat agent --hub http://127.0.0.1:7800 --token "$JOIN_TOKEN" --name edge-1 --label env=prod'),
    )
    .action(async (flags: AgentFlags) => {
      // Before the bundle loads, which is itself enough to make the heap grow.
      keepHeapSmall();
      await (await import("../run/agent.ts")).agent(flags);
    });

  const up = program
    .command("up")
    .description("run a hub, and an agent for each of your kubeconfig's contexts, on this machine")
    .option("--context <name>", "a context to report; repeatable (default: the current one)", parseList)
    .addOption(new Option("--all-contexts", "report every context").conflicts("context"))
    .option("--kubeconfig <file>", "(default: as kubectl)");
  withReportingFlags(withServingFlags(up, "a temporary folder"), "0")
    .addOption(logLevelFlag("warn"))
    .addHelpText("after", examples("fleetstat up --all-contexts", "fleetstat up --context prod-eu --context prod-us"))
    .action(async (flags: UpFlags) => (await import("../run/up.ts")).up(flags));
}
