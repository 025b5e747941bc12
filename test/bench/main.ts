/** `npm run bench [-- PART...]`: each part measures fleetstat and its baseline, on loopback, and stops by itself. */

import { cpus } from "node:os";
import { Sandbox } from "@fleetstat/demo/local";
import { advice, size } from "./advice.ts";
import { agentOnLargestCluster, agentOnRealCluster, idleAgent } from "./agent.ts";
import { density, watching } from "./density.ts";
import { dump } from "./dump.ts";
import { kubelets } from "./kubelets.ts";
import { crowdOfLargeClusters, oneLargeCluster } from "./large-clusters.ts";
import { patches } from "./patches.ts";
import { planning } from "./planning.ts";
import { plansAtOnce } from "./plans-at-once.ts";
import { replicas } from "./replicas.ts";
import { scheduler } from "./scheduler.ts";
import { commandStart, wire } from "./small-things.ts";
import { usage } from "./usage.ts";

const PARTS = new Map(
  Object.entries({
    start: commandStart,
    wire,
    idle: idleAgent,
    real: agentOnRealCluster,
    largest: agentOnLargestCluster,
    kubelets,
    planning,
    advice,
    size,
    scheduler,
    dump,
    patches,
    density,
    watching,
    plans: plansAtOnce,
    large: oneLargeCluster,
    crowd: crowdOfLargeClusters,
    replicas,
    usage,
  }),
);

const names = process.argv.length > 2 ? process.argv.slice(2) : [...PARTS.keys()];
process.on("SIGINT", () => process.exit(130));
console.log(`${cpus().length} cores of ${cpus()[0]?.model}, Node.js ${process.version}`);
for (const name of names) {
  const part = PARTS.get(name);
  if (!part) throw new Error(`there is no part named ${name}; choose from ${[...PARTS.keys()].join(", ")}`);
  console.log(name);
  const sandbox = new Sandbox();
  await part(sandbox).finally(() => sandbox.close());
}
