import { type HubOptions, runHub } from "@fleetstat/hub";
import { KubeClient } from "@fleetstat/kube";
import type { HubServiceFlags } from "../commands/services.ts";
import { addressOf } from "../endpoint.ts";
import { dashboardDir, defaultDataDir } from "../places.ts";
import { limitHeapGrowth } from "../service/heap.ts";
import { createLog } from "../service/log.ts";
import { checkExposure } from "../service/serving.ts";
import { untilStopped } from "../service/signals.ts";
import { UsageError } from "../usage.ts";
import { VERSION } from "../version.ts";

export async function hub(flags: HubServiceFlags): Promise<void> {
  const { tlsCert: certFile, tlsKey: keyFile } = flags;
  if (!certFile !== !keyFile) throw new UsageError("--tls-cert and --tls-key go together");
  const tls = certFile && keyFile ? { certFile, keyFile } : flags.tls;
  if (!tls) checkExposure(flags);
  limitHeapGrowth();
  const client = flags.publish ? new KubeClient({ kubeconfig: flags.kubeconfig }) : undefined;
  const options: HubOptions = {
    listen: flags.listen,
    publicUrl: flags.publicUrl && addressOf(flags.publicUrl),
    tls,
    rotateAfterMs: flags.rotateAfter,
    databaseUrl: flags.databaseUrl?.trim(),
    dataDir: flags.dataDir ?? defaultDataDir(),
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

export { migrate } from "../service/migrate.ts";
