import { readAmounts } from "@fleetstat/core/model";
import { claim, node, object, pod, quota, ReplayServer, sendJson } from "@fleetstat/demo/local";
import { fleetstat } from "../harness/fleetstat.ts";
import { randomPod, SANDBOXED } from "../harness/random-pods.ts";
import { Dice } from "../harness/seeded.ts";
import { test } from "../harness/testing.ts";

const hardFor = (...keys) => Object.fromEntries(keys.map((key) => [key, "1P"]));
const COMPUTE = [
  "pods",
  "count/pods",
  "cpu",
  "memory",
  "requests.cpu",
  "limits.cpu",
  "limits.memory",
  "requests.example.com/gpu",
  "count/services",
  "count/persistentvolumeclaims",
];
const CLAIMS = [
  "persistentvolumeclaims",
  "requests.storage",
  "fast.storageclass.storage.k8s.io/requests.storage",
  "slow.storageclass.storage.k8s.io/persistentvolumeclaims",
];
const OTHERS = [
  "ephemeral-storage",
  "limits.ephemeral-storage",
  "hugepages-2Mi",
  "services",
  "services.nodeports",
  "services.loadbalancers",
  "replicationcontrollers",
  "resourcequotas",
];

function randomNamespace(dice, namespace) {
  const term = () => ({
    topologyKey: "zone",
    ...dice.pick([{}, { namespaces: ["other"] }, { namespaceSelector: {} }]),
  });
  const rules = () =>
    dice.pick([
      { requiredDuringSchedulingIgnoredDuringExecution: [term()] },
      { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term() }] },
    ]);
  const scoping = () => ({
    activeDeadlineSeconds: dice.maybe(30, () => 600),
    priorityClassName: dice.maybe(60, () => dice.pick(["high", "low"])),
    affinity: dice.maybe(40, () => ({ [dice.pick(["podAffinity", "podAntiAffinity"])]: rules() })),
  });
  const pods = dice.list(10, 16, (index) =>
    dice.chance(25)
      ? pod(`${namespace}/p${index}`, { spec: scoping() })
      : randomPod(dice, `${namespace}/p${index}`, ["n"], scoping()),
  );
  const services = dice.list(1, 4, (index) => {
    const type = dice.pick(["ClusterIP", "NodePort", "LoadBalancer", "LoadBalancer"]);
    const allocateLoadBalancerNodePorts = type === "LoadBalancer" ? dice.chance(50) : undefined;
    return object("Service", `${namespace}/s${index}`, {
      spec: {
        type,
        allocateLoadBalancerNodePorts,
        ports: dice.list(1, 3, (port) => ({ name: `p${port}`, port: 80 + port })),
      },
    });
  });
  const claims = dice.list(1, 5, (index) =>
    claim(`${namespace}/c${index}`, `${dice.int(1, 50)}${dice.pick(["Gi", "G", ".1Mi"])}`, {
      metadata: { annotations: dice.maybe(20, () => ({ "volume.beta.kubernetes.io/storage-class": "slow" })) },
      spec: {
        storageClassName: dice.maybe(70, () => dice.pick(["fast", "slow"])),
        volumeAttributesClassName: dice.maybe(50, () => dice.pick(["high", "low"])),
      },
      status: {
        allocatedResources: dice.maybe(30, () => ({ storage: "20Gi" })),
        currentVolumeAttributesClassName: dice.maybe(30, () => "low"),
      },
    }),
  );
  const template = { metadata: { labels: { a: "b" } }, spec: pod("p").spec };
  const controllers = dice.list(0, 2, (index) =>
    object("ReplicationController", `${namespace}/r${index}`, { spec: { replicas: 0, template } }),
  );
  return [...pods, ...services, ...claims, ...controllers];
}

function quotasOfEveryScope(namespace) {
  const selecting = (scopeName) =>
    ["Exists", "DoesNotExist", "In", "NotIn"].map((operator) => ({
      scopeSelector: {
        matchExpressions: [{ scopeName, operator, values: operator.endsWith("In") ? ["high"] : undefined }],
      },
    }));
  const specs = [
    { hard: hardFor(...COMPUTE, ...CLAIMS, ...OTHERS, "secrets", "count/configmaps") },
    { hard: hardFor("pods", "count/pods"), scopes: ["BestEffort"] },
    ...[["Terminating"], ["NotTerminating", "NotBestEffort"], ["CrossNamespacePodAffinity"]].map((scopes) => ({
      hard: hardFor(...COMPUTE),
      scopes,
    })),
    ...selecting("PriorityClass").map((selector) => ({ hard: hardFor(...COMPUTE), ...selector })),
    ...selecting("VolumeAttributesClass").map((selector) => ({ hard: hardFor(...CLAIMS, "count/pods"), ...selector })),
  ];
  return specs.map((spec, index) => object("ResourceQuota", `${namespace}/q${index}`, { spec }));
}

test.concurrent("observed equals the real quota controller's figures, under every scope", async ({
  expect,
  sandbox,
  plane,
}) => {
  const dice = new Dice();
  const namespaces = Array.from({ length: 8 }, (_, index) => `team-${index}`);
  await plane.create(
    SANDBOXED,
    node("n"),
    ...["high", "low"].map((name) => object("PriorityClass", name, { value: 1 }, "scheduling.k8s.io/v1")),
  );
  await plane.create(...namespaces.flatMap((namespace) => randomNamespace(dice, namespace)));
  await plane.create(...namespaces.flatMap(quotasOfEveryScope));
  const inspect = async () =>
    JSON.parse((await fleetstat(sandbox, ["inspect", `--kubeconfig=${plane.kubeconfig}`, "-o", "json"])).stdout).quotas;

  const unaided = await inspect();
  const controller = plane.startControllers("resourcequota");
  await controller.until(async () =>
    (await plane.request("GET", "/api/v1/resourcequotas")).items.every(({ status }) => status.used),
  );
  const audited = await inspect();
  expect(Object.keys(audited)).toHaveLength(8 * 13);
  for (const [name, { used, outOfSync }] of Object.entries(audited)) {
    const { secrets: _secrets, "count/configmaps": _configMaps, ...counted } = used;
    expect(unaided[name]).toMatchObject({ outOfSync: expect.arrayContaining(["count/pods"]) });
    expect(unaided[name]).not.toHaveProperty("used");
    expect(readAmounts(unaided[name].observed), name).toEqual(readAmounts(counted));
    expect(outOfSync).toBeUndefined();
  }
});

test.concurrent("an agent follows quotas, watches services only for one that counts them, and marks a lasting difference", async ({
  expect,
  sandbox,
  hub,
}) => {
  const cpu = (name, amount) => pod(`shop/${name}`, { node: "a", requests: { cpu: amount } });
  const server = await ReplayServer.start(sandbox, [
    node("a"),
    cpu("web", "500m"),
    quota("shop/compute", { cpu: "1" }),
    object("Service", "shop/web", { spec: {} }),
  ]);
  const [paths, watching] = [new Set(), new Set()];
  let aheadMs = 0;
  server.intercept = (url, response) => {
    paths.add(url.pathname);
    response.setHeader("date", new Date(Date.now() + aheadMs).toUTCString());
    if (url.pathname.endsWith("services") && url.searchParams.has("watch"))
      watching.add(response.on("close", () => watching.delete(response)));
    return url.pathname.endsWith("claims") && sendJson(response, 403, { code: 403, message: "forbidden" });
  };
  await hub.startAgent("edge", server, ["--checkin-interval=500h"]);
  const refreshed = async () => {
    await hub.api("refresh", "POST");
    return (await hub.cluster("edge")).status.quotas;
  };
  expect(await hub.until("edge")).toMatchObject({
    health: "Healthy",
    status: {
      conditions: {
        VolumesHaveRoom: {
          status: "Unknown",
          message: expect.stringContaining("list and watch on persistentvolumeclaims"),
        },
      },
    },
  });
  expect((await refreshed())["shop/compute"]).toEqual({ hard: { cpu: "1" }, observed: { cpu: "500m" }, percent: 50 });

  server.put(cpu("small", "100m"));
  await expect.poll(refreshed).toHaveProperty(["shop/compute", "observed", "cpu"], "600m");
  server.put(cpu("large", "350m"));
  await hub.until("edge", ({ status }) => status.conditions.QuotasHaveRoom.status === "False");
  expect([...paths].filter((path) => /services|replicationcontrollers|secrets/.test(path))).toEqual([]);

  const counting = quota("shop/objects", { services: "5" }, { services: "4" });
  server.put(counting);
  await expect.poll(refreshed).toHaveProperty(["shop/objects", "observed"], { services: "1" });
  expect((await refreshed())["shop/objects"].outOfSync).toBeUndefined();
  aheadMs = 70_000;
  server.endWatches();
  await expect.poll(refreshed).toHaveProperty(["shop/objects", "outOfSync"], ["services"]);
  expect((await hub.cli("get", "quotas", "--over=80")).stdout).toMatch(
    /shop\/compute +95% +cpu +<unknown> +0.95 +1 +cpu\b.*\nedge +shop\/objects +80% +services +4 +1 +5 +services\b.*\n/,
  );

  server.delete(counting);
  await expect.poll(async () => [Object.keys(await refreshed()), watching.size]).toEqual([["shop/compute"], 0]);
});
