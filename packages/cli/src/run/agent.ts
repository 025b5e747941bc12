import { fileStore, runAgent, secretStore } from "@fleetstat/agent";
import { KubeClient } from "@fleetstat/kube";
import type { AgentFlags } from "../commands/services.ts";
import { endpointOf } from "../endpoint.ts";
import { defaultStateDir } from "../places.ts";
import { nameFromContext } from "../service/cluster-name.ts";
import { createLog } from "../service/log.ts";
import { reportingOptions } from "../service/reporting.ts";
import { untilStopped } from "../service/signals.ts";
import { UsageError } from "../usage.ts";

export async function agent(flags: AgentFlags): Promise<void> {
  if (!flags.hub) throw new UsageError("give the hub's address with --hub");
  const hub = endpointOf(flags.hub, flags);
  const client = new KubeClient(flags);
  if (client.inCluster && !flags.name) throw new UsageError("give the cluster's name with --name");
  const name = flags.name ?? nameFromContext(client.context);
  const secret =
    flags.credentialSecret ?? (client.inCluster && !flags.stateDir ? "fleetstat-agent-credential" : undefined);
  const options = {
    client,
    hub,
    name,
    labels: flags.label ?? {},
    joinToken: flags.token?.trim(),
    store: secret ? secretStore(client, secret) : fileStore(flags.stateDir ?? defaultStateDir(name)),
    probeAddress: flags.probeListen,
    ...reportingOptions(flags),
    log: await createLog(flags),
  };
  await untilStopped((signal) => runAgent(options, signal)).finally(() => client.close());
}
