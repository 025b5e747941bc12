import { messageOf } from "@fleetstat/core";
import { ControlPlane } from "../harness/control-plane.ts";
import { type Access, kubeconfigOf } from "../harness/kubeconfig.ts";
import { ReplayServer } from "../harness/replay-server.ts";
import type { Sandbox } from "../harness/sandbox.ts";
import { tool } from "../harness/tools.ts";
import type { SampleCluster } from "./sample-fleet.ts";

function canRunKubernetes(): boolean {
  try {
    tool("etcd");
    tool("kube-apiserver");
    return true;
  } catch (error) {
    console.error(`No Kubernetes binaries: ${messageOf(error)}.`);
    console.error(
      "Real agents will read the sample dumps instead. Set KUBEBUILDER_ASSETS, or install micromamba, for real clusters.",
    );
    return false;
  }
}

export interface SampleClusters {
  /** With a context for each. */
  kubeconfig: string;
  applyLaterChanges(): Promise<unknown>;
}

export async function startSampleClusters(sandbox: Sandbox, fleet: SampleCluster[]): Promise<SampleClusters> {
  const real = canRunKubernetes();
  if (real) console.error(`Starting ${fleet.length} local Kubernetes control planes...`);
  const changes: (() => unknown)[] = [];
  const start = async ({ name, objects, later = [] }: SampleCluster): Promise<[string, Access]> => {
    if (!real) {
      const replay = await ReplayServer.start(sandbox, objects);
      changes.push(() => replay.put(...later));
      return [name, replay.access];
    }
    const plane = await ControlPlane.start(sandbox);
    await plane.create(...objects);
    changes.push(...later.map((item) => () => plane.setStatus(item)));
    console.error(`  ${name} is up, with ${objects.length} objects`);
    return [name, plane.access];
  };
  const contexts = Object.fromEntries(await Promise.all(fleet.map(start)));
  return {
    kubeconfig: sandbox.file("kubeconfig", kubeconfigOf(contexts)),
    applyLaterChanges: () => Promise.all(changes.map((change) => change())),
  };
}
