import { mapValues, messageOf, SECOND } from "@fleetstat/core/model";
import { serveNodePools } from "../local/autoscalers.ts";
import { ControlPlane, pathOf } from "../local/control-plane.ts";
import { type Access, kubeconfigOf } from "../local/kubeconfig.ts";
import { kubeletAt, startKubelet } from "../local/kubelet.ts";
import type { KubeObject } from "../local/objects.ts";
import { ReplayServer, sendJson } from "../local/replay-server.ts";
import type { Sandbox } from "../local/sandbox.ts";
import { tool } from "../local/tools.ts";
import { ago } from "../local/workloads.ts";
import type { SampleCluster } from "./fleet.ts";
import { sampleSummary } from "./kubelet.ts";

interface Started {
  access: Access;
  id: string;
}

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

/**
 * An API server dates a node from now, and one that is so young is only joining unless its Ready condition changed over
 * 10 s after its creation.
 */
async function failAsIfItHadRun(plane: ControlPlane, { status, ...item }: KubeObject): Promise<void> {
  const conditions = status?.conditions as { type: string; status: string }[];
  if (conditions.some((each) => each.type === "Ready" && each.status === "True")) return;
  const dated = conditions.map((each) => ({ ...each, lastTransitionTime: ago(-12 * SECOND) }));
  await plane.setStatus({ ...item, status: { conditions: dated } });
}

async function startReal(sandbox: Sandbox, cluster: SampleCluster): Promise<Started> {
  const { name, objects } = cluster;
  const plane = await ControlPlane.start(sandbox);
  const withKubelet = async (item: KubeObject): Promise<KubeObject> => {
    if (item.kind !== "Node") return item;
    const endpoint = await startKubelet(sandbox, plane, (_request, response) =>
      sendJson(response, 200, sampleSummary(cluster, item.metadata.name)),
    );
    return { ...item, status: { ...item.status, ...endpoint } };
  };
  const ofKind = (wanted: string) => objects.filter(({ kind }) => kind === wanted);
  // Namespaces and classes come before the pods that name them. An API server makes kube-system itself.
  await plane.create(...ofKind("Namespace").filter(({ metadata }) => metadata.name !== "kube-system"));
  await plane.create(...ofKind("PriorityClass"));
  if (ofKind("NodePool").length > 0) await serveNodePools(plane);
  const rest = objects.filter(({ kind }) => !["Namespace", "PriorityClass", "ResourceQuota"].includes(kind));
  await plane.create(...(await Promise.all(rest.map(withKubelet))));
  // Quotas come last, or admission would charge the pods to them.
  await plane.create(...ofKind("ResourceQuota"));
  for (const item of objects) if (item.kind === "Node") await failAsIfItHadRun(plane, item);
  console.error(`  ${name} is up, with ${objects.length} objects`);
  const id = await plane.kubectl(["get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}"]);
  return { access: plane.access, id };
}

async function startReplayed(sandbox: Sandbox, cluster: SampleCluster): Promise<Started> {
  const addressed = (item: KubeObject): KubeObject =>
    item.kind === "Node" ? { ...item, status: { ...item.status, ...kubeletAt("127.0.0.1", 10250) } } : item;
  const replay = await ReplayServer.start(sandbox, cluster.objects.map(addressed));
  replay.intercept = (url, response) => {
    const configMap = cluster.objects.find((item) => item.kind === "ConfigMap" && pathOf(item).item === url.pathname);
    if (configMap) return sendJson(response, 200, configMap);
    const node = /nodes\/(.+)\/proxy/.exec(url.pathname)?.[1];
    return node !== undefined && sendJson(response, 200, sampleSummary(cluster, node));
  };
  return replay;
}

export interface SampleClusters {
  /** With a context for each. */
  kubeconfig: string;
  /** By name. */
  ids: Record<string, string>;
  kubeletRoute: "direct" | "proxy";
}

export async function startSampleClusters(sandbox: Sandbox, fleet: SampleCluster[]): Promise<SampleClusters> {
  const real = canRunKubernetes();
  if (real) console.error(`Starting ${fleet.length} local Kubernetes control planes...`);
  const start = async (cluster: SampleCluster): Promise<[string, Started]> => [
    cluster.name,
    await (real ? startReal : startReplayed)(sandbox, cluster),
  ];
  const started = Object.fromEntries(await Promise.all(fleet.map(start)));
  return {
    kubeconfig: sandbox.file("kubeconfig", kubeconfigOf(mapValues(started, ({ access }) => access))),
    ids: mapValues(started, ({ id }) => id),
    kubeletRoute: real ? "direct" : "proxy",
  };
}
