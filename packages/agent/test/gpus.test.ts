import { gpuDevice, node, object, pod, resourceClaim, resourceSlice, statusOf } from "@fleetstat/demo/local";
import { describe, expect, test } from "vitest";

const GPU = "nvidia.com/gpu";
const gpusOf = (...objects) => Object.values(statusOf(objects).gpus);
const notesOf = (...objects) => statusOf(objects).gpuNotes;
const nvidia = (labels) => Object.fromEntries(Object.entries(labels).map(([key, text]) => [`nvidia.com/${key}`, text]));
const a100 = (name, more?) => gpuDevice(name, "NVIDIA A100", more);
const holding = (device, more?) => resourceClaim(`ml/${device}${more?.shareID ?? ""}`, { node: "a", device, more });

describe("device plugins", () => {
  test.each([
    [GPU, nvidia({ "gpu.product": "T4", "gpu.replicas": "1", "gpu.sharing-strategy": "mps" }), "T4", "whole"],
    [GPU, nvidia({ "gpu.product": "T4-SHARED" }), "T4", "shared"],
    [GPU, nvidia({ "gpu.product": "T4", "gpu.replicas": "4" }), "T4", "shared"],
    [`${GPU}.shared`, nvidia({ "gpu.product": "T4" }), "T4", "shared"],
    [GPU, nvidia({ "gpu.product": "A100-MIG-1g.5gb", "mig.strategy": "single" }), "A100-MIG-1g.5gb", "slice"],
    [GPU, nvidia({ "gpu.product": "A100", "mig.strategy": "single" }), "A100", "whole"],
    ["nvidia.com/mig-2g.10gb", nvidia({ "gpu.product": "A100" }), "A100-MIG-2g.10gb", "slice"],
    [
      GPU,
      { "cloud.google.com/gke-accelerator": "l4", "cloud.google.com/gke-gpu-sharing-strategy": "mps" },
      "l4",
      "shared",
    ],
    [GPU, { "node.kubernetes.io/instance-type": "g5.xlarge" }, "g5.xlarge", "whole"],
    ["amd.com/gpu", { "amd.com/gpu.product-name": "MI300X" }, "MI300X", "whole"],
    ["amd.com/cpx_nps4", { "amd.com/gpu.product-name": "MI300X" }, "MI300X-cpx", "slice"],
    ["gpu.intel.com/i915", { "gpu.intel.com/cards": "card0.card1" }, "gpu.intel.com/i915", "shared"],
  ])("%s with %j", (resource, labels, model, mode) => {
    const resources = { [resource]: "8", "gpu.intel.com/millicores": "1000", "amd.com/xe": "0" };
    expect(gpusOf(node("a", { labels, resources }))).toMatchObject([{ model, mode, total: 8, available: 8 }]);
  });

  test("unhealthy, cordoned and stranded ones are told from those that can be had", () => {
    const four = { resources: { [GPU]: "4" } };
    const sick = node("sick", { ...four, status: { allocatable: { cpu: "4", memory: "8Gi", pods: "9", [GPU]: "3" } } });
    expect(
      gpusOf(
        sick,
        node("cordoned", { ...four, spec: { unschedulable: true } }),
        node("full", four),
        pod("train", { node: "full", requests: { cpu: "3800m", [GPU]: "1" } }),
        node("held", four),
        pod("placeholder", { node: "held", requests: { cpu: "4" }, spec: { priority: -1 } }),
      ),
    ).toMatchObject([{ total: 16, allocated: 1, available: 10, unhealthy: 1, stranded: 3 }]);
  });

  test("the models with the fewest units are left out, and that is said", () => {
    const nodes = Array.from({ length: 34 }, (_, n) =>
      node(`n${n}`, { labels: nvidia({ "gpu.product": `m${n}` }), resources: { [GPU]: `${n + 1}` } }),
    );
    expect(Math.min(...gpusOf(...nodes).map(({ total }) => total))).toBe(3);
    expect(notesOf(...nodes)).toEqual(["2 models left out, to keep the report small"]);
  });
});

describe("DRA", () => {
  test("only the newest generation counts; admin access, harmless taints and compute domains change nothing", () => {
    const tainted = (name, effect) => a100(name, { taints: [{ key: "xid", effect }] });
    expect(
      gpusOf(
        node("a"),
        resourceSlice("a", [a100("old")], {}, "old"),
        resourceSlice("a", [a100("g0"), a100("g1"), tainted("g2", "NoSchedule"), tainted("g3", "None")], {
          pool: { generation: 2 },
        }),
        resourceSlice("a", [{ name: "channel-0" }], { driver: "compute-domain.nvidia.com" }, "domain"),
        holding("g0"),
        holding("g1", { adminAccess: true }),
      ),
    ).toMatchObject([{ model: "NVIDIA A100", mode: "whole", total: 4, allocated: 1, available: 2, unhealthy: 1 }]);
  });

  test.each([
    ["incomplete", [resourceSlice("a", [a100("g0")], { pool: { resourceSliceCount: 2 } })]],
    ["invalid", ["x", "y"].map((name) => resourceSlice("a", [a100("g0")], { pool: { resourceSliceCount: 2 } }, name))],
  ])("nothing is available in an %s pool", (flaw, slices) => {
    expect(gpusOf(node("a"), ...slices)).toMatchObject([{ total: 1, available: 0 }]);
    expect(notesOf(node("a"), ...slices)).toEqual([expect.stringContaining(`${flaw}: gpu.nvidia.com/a`)]);
  });

  test("a device that every node reaches counts once, and one that has gone is named", () => {
    const objects = [
      node("a"),
      node("b"),
      resourceSlice("a", [a100("g0")], { nodeName: null, allNodes: true }),
      holding("g9"),
    ];
    expect(gpusOf(...objects)).toMatchObject([{ total: 1, allocated: 0, available: 1 }]);
    expect(notesOf(...objects)).toEqual([expect.stringContaining("gpu.nvidia.com/a/g9")]);
  });

  test("partitions count as the GPU that they are cut from", () => {
    const memory = (value) => ({ memory: { value } });
    const cuts = (gpu) =>
      Object.entries({ all: "40Gi", left: "20Gi", right: "20Gi" }).map(([cut, size]) =>
        a100(`${gpu}-${cut}`, { consumesCounters: [{ counterSet: gpu, counters: memory(size) }] }),
      );
    const names = ["g0", "g1", "g2"];
    const sharedCounters = names.map((name) => ({ name, counters: memory("40Gi") }));
    expect(
      gpusOf(
        node("a"),
        resourceSlice("a", names.flatMap(cuts), { sharedCounters }),
        holding("g0-all"),
        holding("g1-left"),
      ),
    ).toMatchObject([{ total: 3, allocated: 2, partlyUsed: 1, available: 1 }]);
  });

  test("shares are summed against a device's capacity", () => {
    const shareable = (name) => a100(name, { allowMultipleAllocations: true, capacity: { memory: { value: "40Gi" } } });
    const half = (device, shareID) => holding(device, { shareID, consumedCapacity: { memory: "20Gi" } });
    const slice = resourceSlice("a", [shareable("g0"), shareable("g1")]);
    expect(gpusOf(node("a"), slice, half("g0", "x"), half("g0", "y"), half("g1", "z"))).toMatchObject([
      { total: 2, allocated: 2, partlyUsed: 1, available: 0 },
    ]);
  });

  test("a node with both a plugin and DRA has each GPU once, and a plain request that DRA serves counts once", () => {
    const asking = (name) => pod(name, { node: "a", requests: { [GPU]: "1" } });
    const dra = [resourceSlice("a", [a100("g0"), a100("g1"), a100("g2")]), holding("g0"), asking("plain")];
    const both = node("a", { resources: { [GPU]: "3" }, labels: nvidia({ "gpu.product": "NVIDIA-A100" }) });
    expect(gpusOf(both, ...dra)).toMatchObject([{ total: 3, allocated: 2, available: 1 }]);
    expect(gpusOf(node("a"), ...dra)).toMatchObject([{ total: 3, allocated: 1, available: 2 }]);
  });
});

test("a DeviceTaintRule closes the GPUs that it names, and one that cannot be evaluated is said", () => {
  const rule = (deviceSelector, effect = "NoSchedule") =>
    object(
      "DeviceTaintRule",
      "r",
      { spec: { deviceSelector, taint: { key: "broken", effect } } },
      "resource.k8s.io/v1",
    );
  const objects = [node("a"), resourceSlice("a", [a100("g0"), a100("g1")])];
  const unhealthyWith = (...args) => gpusOf(...objects, rule(...args))[0].unhealthy;
  expect(gpusOf(...objects, rule({ pool: "a", device: "g1" }))).toMatchObject([{ available: 1, unhealthy: 1 }]);
  expect([{}, { driver: "other.example.com" }, undefined].map((each) => unhealthyWith(each))).toEqual([2, 0, 0]);
  expect(unhealthyWith({}, "None")).toBe(0);
  expect(notesOf(...objects, rule({ deviceClassName: "gpu" }))).toEqual([expect.stringContaining("DeviceTaintRule r")]);
});
