import type { ClusterStatus } from "@fleetstat/core";
import type { KubeClient } from "@fleetstat/kube";
import type { Logger } from "pino";
import type { InputFile } from "./observe/documents.ts";
import { observeDump } from "./observe/dump.ts";
import { explainFailure, fetchClusterId } from "./observe/identity.ts";
import { Observer } from "./observe/observer.ts";
import { computeStatus } from "./status/status.ts";

const PROGRESS_PERIOD_MS = 500;

export interface InspectOptions {
  client: KubeClient;
  version: string;
  log: Pick<Logger, "warn">;
  /** Called twice a second while the reading lasts. */
  onProgress(progress: Observer["progress"]): void;
}

/** The status that an agent would report of a live cluster now. */
export async function inspectCluster(options: InspectOptions, signal: AbortSignal): Promise<ClusterStatus> {
  const { client, version, log, onProgress } = options;
  let ticker: NodeJS.Timeout | undefined;
  try {
    const clusterId = await fetchClusterId(client, signal);
    const observer = new Observer({ client, clusterId, agentVersion: version, log, onChange: () => {} });
    ticker = setInterval(() => onProgress(observer.progress), PROGRESS_PERIOD_MS);
    await observer.readOnce(signal);
    signal.throwIfAborted();
    return computeStatus(observer.observe());
  } catch (error) {
    throw explainFailure(client, error);
  } finally {
    clearInterval(ticker);
  }
}

export interface InspectedDump {
  status: ClusterStatus;
  /** Unfinished pods that are in no sum, because the files lack their node. */
  podsWithoutNode: number;
}

/** The same, of a cluster saved to files. */
export function inspectDump(files: readonly InputFile[], version: string): InspectedDump {
  const observation = observeDump(files, version, Date.now());
  const strays = [...observation.pods.values()].filter(
    ({ node, finished }) => node && !finished && !observation.nodes.has(node),
  );
  return { status: computeStatus(observation), podsWithoutNode: strays.length };
}
