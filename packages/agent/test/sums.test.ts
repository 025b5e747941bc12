import { container, node, pod, statusOf } from "@fleetstat/demo/local";
import { expect, test } from "vitest";

const resourcesWith = (...pods) => statusOf([node("a"), ...pods]).resources;
const resourcesOf = (options) => resourcesWith(pod("p", { node: "a", ...options }));
const cpu = (amount) => ({ cpu: amount });
const sidecar = (name, requests) => container(name, requests, undefined, { restartPolicy: "Always" });

test("finished pods hold nothing", () => {
  const pods = Object.entries({ Running: "100m", Succeeded: "500m", Failed: "300m" }).map(([phase, amount]) =>
    pod(phase, { node: "a", phase, requests: cpu(amount) }),
  );
  expect(resourcesWith(...pods).requested).toEqual({ cpu: "100m", memory: "0", pods: "1" });
});

test("a pending pod is requested once it has a node, and pending until then", () => {
  const { requested, pending } = resourcesWith(
    pod("bound", { node: "a", phase: "Pending", requests: cpu("200m") }),
    pod("waiting", { requests: cpu("4") }),
  );
  expect([requested.cpu, pending.cpu, pending.pods]).toEqual(["200m", "4", "1"]);
});

test("an init container's peak is taken for each resource on its own", () => {
  const spec = { initContainers: [container("init", { cpu: "2", memory: "1Mi" })] };
  expect(resourcesOf({ requests: { cpu: "400m", memory: "1Gi" }, spec }).requested).toMatchObject({
    cpu: "2",
    memory: "1Gi",
  });
});

test("a sidecar adds only to the init containers after it", () => {
  const inits = [sidecar("sidecar", cpu("100m")), container("init", cpu("200m"))];
  const requested = (initContainers) => resourcesOf({ requests: cpu("100m"), spec: { initContainers } }).requested.cpu;
  expect([requested(inits), requested(inits.toReversed())]).toEqual(["300m", "200m"]);
});

test("overhead adds to a request, and makes no limit where there is none", () => {
  const status = statusOf([
    node("a"),
    pod("p", { node: "a", requests: cpu("1"), limits: { memory: "1Gi" }, spec: { overhead: cpu("250m") } }),
  ]);
  expect(status.resources.requested.cpu).toBe("1250m");
  expect(status.resources.limits).toEqual({ memory: "1Gi" });
  expect(status.unlimitedPods).toEqual({ cpu: 1, memory: 0 });
});

test("pod-level resources replace only what they name", () => {
  const requests = { cpu: "200m", memory: "64Mi", "nvidia.com/gpu": "1" };
  expect(resourcesOf({ requests, spec: { resources: { requests: cpu("1") } } }).requested).toEqual({
    ...requests,
    cpu: "1",
    pods: "1",
  });
});

test.each([
  ["4", "Deferred", "4"],
  ["100", "Infeasible", "1"],
  ["500m", undefined, "1"],
])("a pod running with 1 CPU and resized to %s (%s) holds %s", (wanted, reason, held) => {
  const status = {
    containerStatuses: [{ name: "app", resources: { requests: cpu("1") }, allocatedResources: cpu("1") }],
    conditions: reason && [{ type: "PodResizePending", status: "True", reason }],
  };
  expect(resourcesOf({ requests: cpu(wanted), status }).requested.cpu).toBe(held);
});

test("only usable nodes are available, and an overcommitted one takes nothing from the others", () => {
  const nodes = [
    node("a"),
    node("cordoned", { spec: { unschedulable: true } }),
    node("down", { conditions: { Ready: "False" } }),
  ];
  expect(statusOf(nodes).resources).toMatchObject({ allocatable: cpu("12"), available: cpu("4") });
  expect(
    statusOf([...nodes, node("over"), pod("p", { node: "over", requests: cpu("5") })]).resources.available.cpu,
  ).toBe("4");
});

test.each([
  [[], "4"],
  [[{ key: "nvidia.com/gpu", effect: "NoSchedule" }], "4"],
  [[{ key: "node-role.kubernetes.io/control-plane", effect: "PreferNoSchedule" }], "4"],
  [[{ key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" }], "0"],
  [[{ key: "node.kubernetes.io/disk-pressure", effect: "NoSchedule" }], "0"],
  [[{ key: "karpenter.sh/disrupted", effect: "NoSchedule" }], "0"],
])("a control-plane node with the taints %j has %s CPU available", (taints, available) => {
  const only = node("k3s", { labels: { "node-role.kubernetes.io/control-plane": "true" }, spec: { taints } });
  expect(statusOf([only]).resources.available.cpu).toBe(available);
});

test("a virtual node is counted, and it and its pods are in no sum", () => {
  const virtual = node("v", { labels: { type: "virtual-kubelet" }, resources: cpu("10k") });
  const status = statusOf([node("a"), virtual, pod("p", { node: "v", requests: cpu("9") })]);
  expect(status.nodeSummary).toMatchObject({ total: 2, virtual: 1 });
  expect(status.resources).toMatchObject({ capacity: cpu("4"), requested: cpu("0") });
  expect(status.namespaces).toEqual({ default: { requested: { cpu: "0", memory: "0", pods: "0" }, limits: {} } });
});

test("every resource name is summed under its own name", () => {
  const nodes = [
    node("a", { resources: { "nvidia.com/gpu": "0" } }),
    node("b", { resources: { "hugepages-2Mi": "1Gi" } }),
  ];
  expect(statusOf(nodes).resources.capacity).toEqual({
    cpu: "8",
    memory: "32Gi",
    pods: "220",
    "nvidia.com/gpu": "0",
    "hugepages-2Mi": "1Gi",
  });
});

test("pods of one name in two namespaces both count, and a namespace named constructor is plain data", () => {
  const status = statusOf([
    node("a"),
    ...["a/db-0", "constructor/db-0"].map((key) => pod(key, { node: "a", requests: cpu("1") })),
  ]);
  expect(status.resources.requested.cpu).toBe("2");
  expect(Object.keys(status.namespaces)).toEqual(["a", "constructor"]);
});

test("a pod whose node is gone is in no sum", () => {
  expect(resourcesWith(pod("p", { node: "gone", requests: cpu("1") }))).toMatchObject({
    requested: cpu("0"),
    pending: cpu("0"),
  });
});

test.each([
  ["100", "Infeasible", "2"],
  ["1", undefined, "4"],
])("a pod whose own CPU is resized to %s (%s) holds the %s of its status", (wanted, reason, held) => {
  const status = {
    resources: { requests: cpu(held) },
    allocatedResources: cpu(held),
    conditions: reason && [{ type: "PodResizePending", status: "True", reason }],
  };
  expect(resourcesOf({ spec: { resources: { requests: cpu(wanted) } }, status }).requested.cpu).toBe(held);
});

test("a node with no slot left for a pod has nothing available", () => {
  const pods = ["p", "q"].map((name) => pod(name, { node: "a", requests: cpu("100m") }));
  expect(statusOf([node("a", { resources: { pods: "2" } }), ...pods]).resources.available.cpu).toBe("0");
});

test.each([
  ["Fargate's", { key: "eks.amazonaws.com/compute-type", value: "fargate", effect: "NoSchedule" }],
  ["a k3s server's", { key: "CriticalAddonsOnly", value: "true", effect: "NoExecute" }],
])("a node with %s taint has nothing available", (_, taint) => {
  expect(statusOf([node("a"), node("b", { spec: { taints: [taint] } })]).resources.available.cpu).toBe("4");
});

test("a Liqo node is virtual", () => {
  const peer = node("peer", { labels: { "liqo.io/type": "virtual-node" }, resources: cpu("90") });
  expect(statusOf([node("a"), peer]).resources.allocatable.cpu).toBe("4");
});
