import { type HubOptions, runHub } from "@fleetstat/hub";
import { KubeClient } from "@fleetstat/kube";
import { addressOf } from "../../connection/endpoint.ts";
import { checkExposure } from "../../flags/serving.ts";
import { limitHeapGrowth } from "../../host/heap.ts";
import { createLog } from "../../host/log.ts";
import { dashboardDir, defaultDataDir } from "../../host/places.ts";
import { untilStopped } from "../../host/signals.ts";
import { UsageError } from "../../host/usage.ts";
import { VERSION } from "../../host/version.ts";
import type { HubServerFlags } from "./flags.ts";

export async function run(flags: HubServerFlags): Promise<void> {
  const { tlsCert: certFile, tlsKey: keyFile } = flags;
  if (!certFile !== !keyFile) throw new UsageError("--tls-cert and --tls-key go together");
  const tls = certFile && keyFile ? { certFile, keyFile } : flags.tls;
  if (!tls) checkExposure(flags);
  limitHeapGrowth();
  const client = flags.publish ? new KubeClient({ kubeconfig: flags.kubeconfig }) : undefined;
  const options: HubOptions = {
    listen: flags.listen,
    publicUrl: flags.publicUrl && addressOf(flags.publicUrl),
    agentImage: flags.agentImage,
    tls,
    rotateAfterMs: flags.rotateAfter,
    databaseUrl: flags.databaseUrl?.trim(),
    dataDir: flags.dataDir ?? defaultDataDir(),
    configFile: flags.config,
    offlineAfterMs: flags.offlineAfter,
    adminToken: givenToken("--admin-token", flags.adminToken),
    joinToken: givenToken("--join-token", flags.joinToken),
    publish: client && { client, profileNamespace: flags.profileNamespace ?? client.namespace ?? "default" },
    viewerToken: givenToken("--viewer-token", flags.viewerToken),
    dashboardDir: dashboardDir(),
    version: VERSION,
    log: await createLog(flags),
  };
  await untilStopped((signal) => runHub(options, signal)).finally(() => client?.close());
}

/** Checked here and not by a flag's parser, whose error would print the value. */
function givenToken(flag: string, text: string | undefined): string | undefined {
  const token = text?.trim();
  if (token === undefined || /^[!-~]{32,512}$/.test(token)) return token;
  throw new UsageError(
    `${flag} needs at least 32 random characters with no space; make one with \`openssl rand -hex 32\``,
  );
}
