/** A hub with a few very large clusters. */

import { join } from "node:path";
import { deflateRawSync } from "node:zlib";
import { DAY, HOUR, MINUTE, SECOND } from "@fleetstat/core/model";
import type { ClusterStatus, Fleet } from "@fleetstat/core/protocol";
import { type Sandbox, until } from "@fleetstat/demo/local";
import Sqlite from "better-sqlite3";
import type { TestHub } from "../harness/fleetstat.ts";
import { allPages } from "../harness/listings.ts";
import { RawAgent } from "../harness/raw-agent.ts";
import { range } from "./clusters.ts";
import { benchStatus, startFleet, underLoad } from "./fleet.ts";
import { cpuMs, longestStallMs, peakMib, show, startWatched, startWatchedHub, timed, untilQuiet } from "./measure.ts";

/** With four measured volumes for each node. */
function largeStatus(nodes: number): ClusterStatus {
  const status = benchStatus(20);
  const [node] = Object.values(status.nodes);
  const volume = (index: number): [string, object] => {
    const used = (index * 37) % 8000;
    const figures = {
      capacity: "10Gi",
      used: `${used}Mi`,
      available: `${10_240 - used}Mi`,
      percent: Math.floor(used / 10.24) / 10,
    };
    const inodes = { inodes: "655360", inodesUsed: String(index), inodesFree: String(655_360 - index) };
    return [
      `team-${index % 500}/data-${index}`,
      { requested: "10Gi", phase: "Bound", storageClass: "gp3", ...figures, ...inodes },
    ];
  };
  return {
    ...status,
    nodes: Object.fromEntries(range(0, nodes, (index) => [`node-${index}.region-1.compute.internal`, node])),
    volumes: Object.fromEntries(range(0, nodes * 4, volume)),
  } as ClusterStatus;
}

/** Connects, and resolves to the way to send the whole document. */
async function prepare(hub: TestHub, name: string, status: ClusterStatus): Promise<() => Promise<void>> {
  const message = { type: "status", digest: "whole", status: { ...status, cluster: { ...status.cluster, id: name } } };
  const frame = deflateRawSync(JSON.stringify(message), { level: 1 });
  const { socket } = await RawAgent.connect(hub, name);
  let receipt: string | undefined;
  socket.on("message", (data) => {
    const { type, id } = JSON.parse(String(data));
    if (type === "ask") socket.send(JSON.stringify({ type: "answer", id, result: true }));
    else receipt = type;
  });
  return async () => {
    socket.send(frame);
    if ((await until(() => receipt, 10 * MINUTE)) !== "stored") throw new Error(`the hub answered ${receipt}`);
  };
}

export async function crowdOfLargeClusters(sandbox: Sandbox): Promise<void> {
  const hub = await startWatchedHub(sandbox);
  const small = await startFleet(hub, 1000);
  const status = largeStatus(5000);
  show("a document of 5,000 nodes and 20,000 volumes", JSON.stringify(status).length / 2 ** 20, "MiB");
  const sends: (() => Promise<void>)[] = [];
  while (sends.length < 32) sends.push(await prepare(hub, `large-${sends.length}`, status));
  await longestStallMs(hub.program);
  await underLoad(small, async () => {
    show(
      "32 at once, among 1,000 small: until all are stored",
      (await timed(() => Promise.all(sends.map((send) => send())))) / SECOND,
      "s",
    );
  });
  const { clusters } = await hub.api<Fleet>("fleet");
  show(
    "32 at once: agents that dropped, or are Offline",
    hub.program.stderr.split("agent disconnected").length - 1 + clusters.offline,
    "",
  );
  show("32 at once: peak RSS", peakMib(hub.program.pid), "MiB");
  show("32 at once: longest stall", await longestStallMs(hub.program), "ms");
  show(
    "32 at once: all the volumes of one, by pages of 500",
    await timed(() => allPages(hub, "volumes", { cluster: "large-7" })),
    "ms",
  );
  show("32 at once: its longest stall", await longestStallMs(hub.program), "ms");

  const larger = largeStatus(6400);
  show("a document of 6,400 nodes and 25,600 volumes", JSON.stringify(larger).length / 2 ** 20, "MiB");
  await underLoad(small, await prepare(hub, "larger", larger));
  show("one such, after the others: longest stall", await longestStallMs(hub.program), "ms");
}

/** The 14 days of samples that each volume keeps, written straight into the database of a hub that is not running. */
function addHistory(file: string): void {
  const database = new Sqlite(file);
  database.pragma("cache_size = -500000");
  database.pragma("journal_mode = OFF");
  database.exec("delete from samples");
  const times = [...range(1, 97, (step) => step * 15 * MINUTE), ...range(13, 169, (step) => step * 2 * HOUR)];
  database
    .prepare(
      `insert into samples select entries.id, @now - value, value % ${2 * HOUR} = 0, @now - value + ${14 * DAY + HOUR},
         '[' || (2000000000 - value) || ',10737418240]'
       from entries cross join json_each(@times) where kind = 'volumes' order by entries.id, value desc`,
    )
    .run({ now: Date.now() - 2 * HOUR, times: JSON.stringify(times) });
  database.close();
}

export async function oneLargeCluster(sandbox: Sandbox): Promise<void> {
  for (const nodes of [500, 5000]) {
    const hub = await startWatchedHub(sandbox);
    const size = `${nodes * 4} volumes`;
    const status = largeStatus(nodes);
    const measure = async (what: string, work: () => Promise<unknown>): Promise<void> => {
      await longestStallMs(hub.program);
      show(`${size}: ${what}`, await timed(work), "ms");
      show(`${size}:   its longest stall`, await longestStallMs(hub.program), "ms");
    };
    await measure("storing the whole document", await prepare(hub, "large", status));
    await measure("reading it", () => hub.cluster("large"));
    await measure("listing them all, by pages of 500", () => allPages(hub, "volumes"));
    await measure("sorting them by size", () => hub.api("volumes?sortBy=size&limit=50"));

    await hub.program.stop();
    const file = join(hub.dataDir, "fleetstat.db");
    addHistory(file);
    await startWatched(hub);
    const database = new Sqlite(file, { readonly: true });
    const rowsIn = (table: string): unknown => database.prepare(`select count(*) from ${table}`).pluck().get();
    const before = cpuMs(hub.program.pid);
    await longestStallMs(hub.program);
    await until(() => rowsIn("trends") === nodes * 4, 10 * MINUTE);
    await untilQuiet(hub.program.pid, 200);
    show(`${size}: CPU to sample them and fit their trends`, cpuMs(hub.program.pid) - before, "ms");
    show(`${size}:   its longest stall`, await longestStallMs(hub.program), "ms");
    await measure("deleting the cluster", () => hub.api("clusters/large", "DELETE"));
    await measure("until the last of its history is gone", () => until(() => rowsIn("deletions") === 0, 10 * MINUTE));
    show(`${size}: peak RSS`, peakMib(hub.program.pid), "MiB");
    database.close();
    await hub.program.stop();
  }
}
