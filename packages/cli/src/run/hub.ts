import { runHub } from "@fleetstat/hub";
import type { HubServiceFlags } from "../commands/services.ts";
import { defaultDataDir } from "../places.ts";
import { createLog } from "../service/log.ts";
import { checkExposure } from "../service/serving.ts";
import { untilStopped } from "../service/signals.ts";
import { VERSION } from "../version.ts";

export async function hub(flags: HubServiceFlags): Promise<void> {
  checkExposure(flags);
  const { listen, dataDir = defaultDataDir(), offlineAfter: offlineAfterMs } = flags;
  const log = await createLog(flags);
  await untilStopped((signal) => runHub({ listen, dataDir, offlineAfterMs, version: VERSION, log }, signal));
}
