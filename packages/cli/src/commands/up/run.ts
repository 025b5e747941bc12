import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileStore, runAgent } from "@fleetstat/agent";
import { plural } from "@fleetstat/core/format";
import { messageOf } from "@fleetstat/core/model";
import { type ListeningHub, runHub } from "@fleetstat/hub";
import { KubeClient, listContexts } from "@fleetstat/kube";
import { HubEndpoint, runTogether, type Task } from "@fleetstat/runtime";
import type { Logger } from "pino";
import { clientOf } from "../../connection/client.ts";
import { checkExposure } from "../../flags/serving.ts";
import { reportingOptions } from "../../host/agent-options.ts";
import { nameFromContext } from "../../host/cluster-name.ts";
import { createLog } from "../../host/log.ts";
import { dashboardDir } from "../../host/places.ts";
import { untilStopped } from "../../host/signals.ts";
import { VERSION } from "../../host/version.ts";
import { notice } from "../../output/print.ts";
import type { UpFlags } from "./flags.ts";
import { showTour, untilReported } from "./tour.ts";

export async function run(flags: UpFlags): Promise<void> {
  checkExposure(flags);
  const clients = clientsByName(flags);
  const dataDir = flags.dataDir ?? (await mkdtemp(join(tmpdir(), "fleetstat-")));
  const log = await createLog(flags, true);
  const onListening = (hub: ListeningHub, signal: AbortSignal): Promise<void> =>
    runFleet({ flags, clients, dataDir, log }, hub, signal);
  try {
    await untilStopped((signal) =>
      runHub(
        {
          listen: flags.listen,
          dataDir,
          configFile: flags.config,
          offlineAfterMs: flags.offlineAfter,
          rotateAfterMs: flags.rotateAfter,
          dashboardDir: dashboardDir(),
          version: VERSION,
          log,
          onListening,
        },
        signal,
      ),
    );
  } finally {
    for (const client of clients.values()) client.close();
    if (!flags.dataDir) await rm(dataDir, { recursive: true, force: true });
  }
}

function clientsByName({ kubeconfig, context: chosen, allContexts }: UpFlags): Map<string, KubeClient> {
  const clients = new Map<string, KubeClient>();
  for (const context of new Set(allContexts ? listContexts(kubeconfig) : (chosen ?? [undefined]))) {
    try {
      const client = new KubeClient({ kubeconfig, context });
      const base = nameFromContext(client.context);
      let name = base;
      for (let copy = 2; clients.has(name); copy++) name = `${base}-${copy}`;
      clients.set(name, client);
    } catch (error) {
      if (!allContexts) throw error;
      notice(`Leaving out ${context}: ${messageOf(error)}`);
    }
  }
  if (clients.size === 0) throw new Error("the kubeconfig has no context to report");
  return clients;
}

/** "Every address" is none that can be dialled. A listener on `[::]` takes IPv4 too, even where IPv6 is turned off. */
function dialable(listeningUrl: string): string {
  const url = new URL(listeningUrl);
  if (url.hostname === "0.0.0.0" || url.hostname === "[::]") url.hostname = "127.0.0.1";
  return url.href;
}

interface LocalFleet {
  flags: UpFlags;
  clients: Map<string, KubeClient>;
  dataDir: string;
  log: Logger;
}

/** One context that cannot be read costs only its own cluster. */
async function runFleet(
  { flags, clients, dataDir, log }: LocalFleet,
  listening: ListeningHub,
  signal: AbortSignal,
): Promise<void> {
  const hub = new HubEndpoint(dialable(listening.url), { plainHttp: flags.plainHttp });
  const joinToken = await listening.createToken({
    role: "join",
    uses: clients.size,
    description: "for the agents of `fleetstat up`",
  });
  const running = new Set(clients.keys());
  const agents = [...clients].map(
    ([name, client]): Task =>
      async (scope) => {
        const options = {
          client,
          hub,
          name,
          labels: {},
          joinToken,
          store: fileStore(join(dataDir, "agents", name)),
          ...reportingOptions(flags),
          log: log.child({ cluster: name }),
        };
        await runAgent(options, scope).catch((error: unknown) => {
          scope.throwIfAborted();
          running.delete(name);
          if (running.size === 0) throw error;
          notice(`Leaving out ${name}: ${messageOf(error)}`);
        });
      },
  );

  const tokenFile = join(dataDir, "admin-token");
  const client = clientOf(hub, (await readFile(tokenFile, "utf8")).trim());
  notice(`The hub is at ${hub.address}. Reading ${plural(clients.size, "cluster")}...`);
  const tour: Task = async (scope) => {
    await untilReported(client, running, scope);
    await showTour(client, hub.address, tokenFile);
  };
  await runTogether(signal, [...agents, tour]);
}
