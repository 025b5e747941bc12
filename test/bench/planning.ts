import { setTimeout as sleep } from "node:timers/promises";
import type { Fit } from "@fleetstat/core/protocol";
import { type KubeObject, ReplayServer, type Sandbox } from "@fleetstat/demo/local";
import { applicationAsking } from "@fleetstat/planner";
import { TestHub } from "../harness/fleetstat.ts";
import { HOST, ZONE } from "../harness/placement/classes.ts";
import { required } from "../harness/placement/random-applications.ts";
import { PATIENCE_MS } from "./agent.ts";
import { benchApplication } from "./application.ts";
import { benchCluster, benchPod } from "./clusters.ts";
import { cpuMs, longestStallMs, show, stopWatchingStalls, timed, untilQuiet, WATCHING_STALLS } from "./measure.ts";

const RUNS = 3;
/** All that while, resilience is out of date and being worked out. The first stretch uses up the CPU that it has saved. */
const CHURN_SECONDS = [120, 180];

/** One Deployment in ten is spread over zones, and another keeps its pods on nodes of their own. */
function constrained(pod: KubeObject, index: number): KubeObject {
  const app = Math.floor(index / 10);
  const labelSelector = { matchLabels: { app: `app-${app}` } };
  const rules = [
    { topologySpreadConstraints: [{ topologyKey: ZONE, maxSkew: 1, labelSelector }] },
    { affinity: { podAntiAffinity: required({ topologyKey: HOST, labelSelector }) } },
  ];
  return { ...pod, spec: { ...(pod.spec as object), ...rules[app % 10] } };
}

/** Each figure is the worst of three, the first of which is the agent's first of its kind. */
export async function planning(sandbox: Sandbox): Promise<void> {
  const hub = await TestHub.start(sandbox);
  for (const nodes of [500, 5000]) {
    const name = `planned-${nodes}`;
    const server = await ReplayServer.start(
      sandbox,
      benchCluster(nodes, (index) => constrained(benchPod(index, nodes, 0), index)),
    );
    const agent = await hub.startAgent(name, server, [], { env: WATCHING_STALLS });
    await agent.until(() => agent.stderr.includes("report stored"), PATIENCE_MS);
    await untilQuiet(agent.pid, 150);

    const measure = async (what: string, route: string, body: unknown): Promise<void> => {
      const times: number[] = [];
      let verdict = "";
      const ask = async (): Promise<void> => {
        const { clusters, whyUnanswered } = await hub.api<Fit>(`${route}?cluster=${name}`, "POST", body);
        if (!clusters[0]) throw new Error(`${what}: ${whyUnanswered[name]}`);
        verdict = clusters[0].verdict;
      };
      await longestStallMs(agent);
      while (times.length < RUNS) times.push(await timed(ask));
      show(`${nodes * 30} pods: ${what} (${verdict})`, Math.max(...times), "ms");
      show(`${nodes * 30} pods: its longest stall`, await longestStallMs(agent), "ms");
    };
    await measure("12 workloads and 500 pods", "fit/application", benchApplication());
    await measure("the same, too large for most nodes", "fit/application", benchApplication("12"));
    await measure("one pod's count", "fit/application", applicationAsking({ cpu: "2", memory: "8Gi" }, undefined));
    const lose = (kind: string, ...names: string[]): unknown => ({ action: "lose", kind, names });
    await measure("losing a node", "whatif", lose("node", "node-7.region-1.compute.internal"));
    await measure("losing one zone of three", "whatif", lose("zone", "zone-0"));
    await measure("losing two", "whatif", lose("zone", "zone-0", "zone-1"));

    stopWatchingStalls(agent);
    let pods = nodes * 30;
    for (const [stretch, seconds] of CHURN_SECONDS.entries()) {
      const before = cpuMs(agent.pid);
      for (let second = 0; second < seconds; second++) {
        server.put(benchPod(pods++, nodes, 0));
        await sleep(1000);
      }
      const what = `all its CPU with a new pod each second, ${stretch === 0 ? "in the first two minutes" : "after that"}`;
      show(`${nodes * 30} pods: ${what}`, (cpuMs(agent.pid) - before) / seconds, "millicores");
    }
    await agent.stop();
  }
}
