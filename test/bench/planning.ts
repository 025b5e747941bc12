import type { Fit } from "@fleetstat/core/protocol";
import { ReplayServer, type Sandbox } from "@fleetstat/demo/local";
import { applicationAsking } from "@fleetstat/planner";
import { TestHub } from "../harness/fleetstat.ts";
import { PATIENCE_MS } from "./agent.ts";
import { benchApplication } from "./application.ts";
import { benchCluster, benchPod } from "./clusters.ts";
import { longestStallMs, show, timed, untilQuiet, WATCHING_STALLS } from "./measure.ts";

const RUNS = 3;

/** Each figure is the worst of three, the first of which is the agent's first of its kind. */
export async function planning(sandbox: Sandbox): Promise<void> {
  const hub = await TestHub.start(sandbox);
  for (const nodes of [500, 5000]) {
    const name = `planned-${nodes}`;
    const server = await ReplayServer.start(
      sandbox,
      benchCluster(nodes, (index) => benchPod(index, nodes, 0)),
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
    await agent.stop();
  }
}
