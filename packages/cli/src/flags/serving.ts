/** How a hub serves, for `hub` and `up`. */

import { DAY, parseDuration } from "@fleetstat/core/model";
import { isLoopback, type ListenAddress, showAddress } from "@fleetstat/runtime";
import { type Command, Option } from "commander";
import type { LogFlags } from "../host/log.ts";
import { UsageError } from "../host/usage.ts";
import { parseAddress, parser, timerFlag } from "./parsers.ts";

const DEFAULT_ROTATION_MS = 30 * DAY;

export interface ServingFlags extends LogFlags {
  listen: ListenAddress;
  dataDir?: string;
  config?: string;
  offlineAfter: number;
  rotateAfter: number;
  plainHttp?: boolean;
}

export function withServingFlags(command: Command, dataDirDefault: string): Command {
  return command
    .addOption(
      new Option("--listen <host:port>", "where to serve; :PORT is every IPv4 and IPv6 address")
        .default({ host: "127.0.0.1", port: 7800 }, "127.0.0.1:7800")
        .argParser(parseAddress),
    )
    .option("--data-dir <dir>", `holds the database and admin-token (default: ${dataDirDefault})`)
    .option("--config <file>", "receivers, sign-in, prices and ends of support, in YAML; reloaded when it changes")
    .addOption(timerFlag("--offline-after", "silence after which a cluster is Offline", "30s", "500ms"))
    .addOption(
      new Option("--rotate-after <duration>", "how old an agent's credential may get")
        .default(DEFAULT_ROTATION_MS, "30d")
        .argParser(parser((text) => parseDuration(text) || DEFAULT_ROTATION_MS)),
    )
    .option("--plain-http", "serve without TLS beyond loopback, behind an ingress that adds it");
}

export function checkExposure({ listen, plainHttp }: ServingFlags): void {
  if (isLoopback(listen.host) || plainHttp) return;
  throw new UsageError(
    `${listen.host || showAddress(listen)} is beyond loopback, where tokens would travel unencrypted; run a hub with --tls auto or --tls-cert, or add --plain-http if an ingress in front adds TLS`,
  );
}
