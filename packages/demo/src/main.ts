/** `npm start`: `fleetstat up` on a sample fleet, or on the user's own clusters when the arguments name any. */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { messageOf, parseLabels } from "@fleetstat/core/model";
import { FLEETSTAT } from "./local/built-command.ts";
import { recordPast, recordPastUsage } from "./local/past.ts";
import { Sandbox } from "./local/sandbox.ts";
import { startSampleClusters } from "./sample/clusters.ts";
import { startCompany } from "./sample/company.ts";
import { type SampleCluster, sampleFleet } from "./sample/fleet.ts";
import { samplePast, sampleUsage } from "./sample/past.ts";

const args = process.argv.slice(2);
const sandbox = new Sandbox();
const interrupted = Promise.race(
  ["SIGINT", "SIGTERM", "SIGHUP"].map((name) => new Promise((resolve) => process.on(name, resolve))),
);

/** Resolves to its exit status. `onTour` is called when the fleet has reported. */
async function up(upArgs: string[], onTour?: (url: string) => Promise<unknown>): Promise<number> {
  const child = spawn(process.execPath, [FLEETSTAT, "up", ...upArgs], { stdio: ["ignore", "inherit", "pipe"] });
  const closed = once(child, "close");
  sandbox.defer(() => child.kill() && closed);
  for await (const text of child.stderr.setEncoding("utf8")) {
    const url = /FLEETSTAT_HUB=(\S+)/.exec(text)?.[1];
    if (url) await onTour?.(url);
    process.stderr.write(text);
  }
  return (await closed)[0] ?? 0;
}

async function labelClusters(fleet: SampleCluster[], url: string, dataDir: string): Promise<void> {
  const env = {
    ...process.env,
    FLEETSTAT_HUB: url,
    FLEETSTAT_TOKEN: await readFile(join(dataDir, "admin-token"), "utf8"),
  };
  await Promise.all(
    fleet.map(({ name, labels }) =>
      sandbox.run(process.execPath, [FLEETSTAT, "label", "cluster", name, ...labels], { env }),
    ),
  );
}

async function run(): Promise<number> {
  if (args.some((arg) => /^(--context|--all-contexts|--kubeconfig|--help|-h)\b/.test(arg))) return up(args);
  const fleet = sampleFleet();
  const { kubeconfig, ids, kubeletRoute } = await startSampleClusters(sandbox, fleet);
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 14, samplePast(fleet));
  const labels = Object.fromEntries(fleet.map(({ name, labels }) => [name, parseLabels(labels.join())]));
  await recordPastUsage(dataDir, 190, sampleUsage(fleet, ids), labels);
  console.error(`Their kubeconfig is ${kubeconfig}`);
  console.error("Problems in production come here as chat messages after a minute; `notify test chat` sends one now.");
  const flags = [
    "--all-contexts",
    `--kubeconfig=${kubeconfig}`,
    "--checkin-interval=10s",
    "--stats-interval=5s",
    "--images",
    `--kubelet=${kubeletRoute}`,
    `--config=${await startCompany(sandbox)}`,
    ...args,
    `--data-dir=${dataDir}`,
  ];
  return up(flags, (url) => labelClusters(fleet, url, dataDir));
}

const failed = (error: unknown): number => {
  console.error(`error: ${messageOf(error)}`);
  return 1;
};
const status = await Promise.race([run().catch(failed), interrupted.then(() => 0)]);
await sandbox.close();
process.exit(status);
