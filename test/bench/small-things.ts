import { spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, SECOND } from "@fleetstat/core/model";
import type { Sandbox } from "@fleetstat/demo/local";
import { FLEETSTAT, pod, ReplayServer } from "@fleetstat/demo/local";
import { TestHub } from "../harness/fleetstat.ts";
import { Relay } from "../harness/relay.ts";
import { benchNode, benchPod, range } from "./clusters.ts";
import { percentile, show, timed } from "./measure.ts";

/** What crosses the socket in both directions, without TCP's and TLS's own framing. */
export async function wire(sandbox: Sandbox): Promise<void> {
  const hub = await TestHub.start(sandbox);
  const relay = await Relay.start(sandbox, hub.port);
  const server = await ReplayServer.start(sandbox, [
    ...range(0, 100, benchNode),
    ...range(0, 3000, (index) => benchPod(index, 100, 0)),
  ]);
  const bytesOf = async (work: () => Promise<unknown>): Promise<number> => {
    const before = relay.bytes.up + relay.bytes.down;
    await work();
    return relay.bytes.up + relay.bytes.down - before;
  };
  const first = await bytesOf(() =>
    hub.startAgent("edge", server, [`--hub=${relay.url}`, "--kubelet=off"]).then(() => hub.until("edge")),
  );
  show("100 nodes: the whole document, as JSON", JSON.stringify((await hub.cluster("edge")).status).length, "bytes");
  show("100 nodes: enrolling, and sending it compressed", first, "bytes");
  const checkIn = (): Promise<unknown> => hub.api("refresh", "POST");
  // Resilience is worked out after the first report, and comes with the next.
  await sleep(5 * SECOND);
  await checkIn();
  const settled = await hub.until("edge", ({ status }) => status?.resilience);
  const idleMs = 30 * SECOND;
  show("100 nodes: idle, pings included", ((await bytesOf(() => sleep(idleMs))) * DAY) / idleMs / 1024, "KiB a day");
  show("100 nodes: a check-in that is asked for, and finds no change", await bytesOf(checkIn), "bytes");
  show("100 nodes: reports meanwhile", Number((await hub.cluster("edge")).revision) - Number(settled.revision), "");
  server.put(pod("team-1/new", { node: benchNode(1).metadata.name, requests: { cpu: "1", memory: "1Gi" } }));
  await sleep(SECOND);
  show("100 nodes: a pod starts on one node, at such a check-in", await bytesOf(checkIn), "bytes");
  server.put({ ...benchNode(2), status: { ...benchNode(2).status, conditions: [] } });
  const failure = (): Promise<unknown> => hub.until("edge", ({ status }) => status?.nodeSummary.notReady === 1);
  show("100 nodes: one node fails", await bytesOf(failure), "bytes");
}

export async function commandStart(): Promise<void> {
  for (const args of [
    ["-e", "0"],
    [FLEETSTAT, "version"],
  ]) {
    const times = [];
    for (let run = 0; run < 21; run++) times.push(await timed(async () => spawnSync(process.execPath, args)));
    show(`${args[0] === FLEETSTAT ? "fleetstat version" : "node -e 0"}, median of 21`, percentile(times, 50), "ms");
  }
}
