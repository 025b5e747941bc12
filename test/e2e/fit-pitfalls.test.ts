import { node, object, pod, quota } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { HOST } from "../../packages/planner/test/fitting.ts";
import {
  apart,
  asking,
  controller,
  deployment,
  limitRange,
  runtimeClass,
  taint,
} from "../../packages/planner/test/objects.ts";
import { MANIFEST } from "../../packages/planner/test/web-manifest.ts";
import { answerOn, fitOn, listOf, manifestFixture } from "../harness/fit-command.ts";
import { test } from "../harness/testing.ts";

const GPU = "nvidia.com/gpu";
const nodes = [node("a"), node("b")];
const fixture = (name) => ["-f", manifestFixture(name)];
const manifest = (sandbox, item) => ["-f", sandbox.file("app.json", listOf([item]))];

test("a GPU node's taint is taken as tolerated, and that is said", async ({ sandbox }) => {
  const cluster = [node("gpu", { resources: { [GPU]: "2" }, spec: taint(GPU) })];
  for (const args of [fixture("gpu-extended-resource-toleration"), [`--resource=${GPU}=1`]]) {
    expect(await answerOn(sandbox, cluster, ...args)).toMatchObject({
      status: 0,
      replicas: 2,
      exact: false,
      notModelled: [expect.stringContaining("was assumed")],
    });
    expect(await answerOn(sandbox, cluster, ...args, `--toleration=${GPU}`)).toMatchObject({
      replicas: 2,
      exact: true,
    });
  }
});

test("pods of negative priority are room, and that is said", async ({ sandbox }) => {
  const cluster = ["a", "b", "c"].flatMap((name) => [
    node(name, { resources: { cpu: "1930m" } }),
    pod(`spare-${name}`, { node: name, requests: { cpu: "1400m" }, spec: { priority: -10 } }),
  ]);
  expect(await answerOn(sandbox, cluster, ...fixture("behind-placeholder-pods"))).toMatchObject({
    verdict: "yes",
    replicas: 3,
    stderr: expect.stringMatching(/3 pods of negative priority.*\n.*it would preempt pods of pod\/default\/spare-/),
  });
});

test.for([
  ["daemonset-with-helm-test-pod", [{ name: "daemonset/default/shipper", wanted: 2, placed: 0 }]],
  [
    "rollout-beside-deployment",
    [
      { name: "rollout/default/shop", wanted: 5, placed: 0 },
      { name: "deployment/default/cache", placed: 1 },
    ],
  ],
])("%s is a no, for the workload that is too large", async ([name, workloads], { sandbox }) => {
  expect(await answerOn(sandbox, nodes, ...fixture(name))).toMatchObject({ status: 1, verdict: "no", workloads });
});

test("a Job that keeps apart from its own job-name has one pod on each node", async ({ sandbox }) => {
  const spec = apart({ topologyKey: HOST, labelSelector: { matchLabels: { "job-name": "train" } } });
  expect(
    await answerOn(sandbox, nodes, ...manifest(sandbox, controller("Job", "train", {}, spec, "batch/v1"))),
  ).toMatchObject({ replicas: 2, exact: true });
});

test("a RuntimeClass opens the pool whose taint it tolerates", async ({ sandbox }) => {
  const cluster = [
    node("pool", { resources: { cpu: "3" }, spec: taint("sandbox") }),
    runtimeClass("gvisor", { scheduling: { tolerations: [{ key: "sandbox", operator: "Exists" }] } }),
  ];
  expect(
    await answerOn(sandbox, cluster, ...manifest(sandbox, deployment("web", 1, { runtimeClassName: "gvisor" }))),
  ).toMatchObject({ replicas: 3, exact: true });
});

test("a GPU that DRA serves is never a confident 0", async ({ sandbox }) => {
  const served = object("DeviceClass", "gpu", { spec: { extendedResourceName: GPU } }, "resource.k8s.io/v1");
  expect(await answerOn(sandbox, [...nodes, served], `--resource=${GPU}=1`)).toMatchObject({
    verdict: "maybe",
    exact: false,
  });
});

test("a pod-level request below a LimitRange's default is refused", async ({ sandbox }) => {
  const cluster = [...nodes, limitRange("shop/range", { defaultRequest: { cpu: "2" } })];
  const web = deployment("shop/web", 1, { ...asking(), resources: { requests: { cpu: "1" } } });
  expect(await answerOn(sandbox, cluster, ...manifest(sandbox, web))).toMatchObject({
    status: 1,
    replicas: 0,
    exact: true,
  });
});

test.for([
  ["  limits:", "requests:", "spec.template.spec.containers[0].requests"],
  ["nodeSelector:", "nodeselector:", "spec.template.spec.nodeselector"],
  ["nodeSelector:", "tolerations: [{ name: gpu, operator: Exists }]", "spec.template.spec.tolerations[0].name"],
  ["replicas: 4", "tolerations: []", "spec.tolerations"],
])("a misplaced field is named, and gets no answer (%#)", async ([good, bad, path], { sandbox }) => {
  expect(await fitOn(sandbox, nodes, "-f", sandbox.file("web.yaml", MANIFEST.replace(good, bad)))).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(`unknown field "${path}"`),
  });
});

test("a field that a newer Kubernetes may have is a warning", async ({ sandbox }) => {
  const file = sandbox.file("web.yaml", MANIFEST.replace("nodeSelector:", "gangPolicy: strict"));
  expect(await answerOn(sandbox, nodes, "-f", file)).toMatchObject({
    status: 0,
    replicas: 4,
    stderr: expect.stringMatching(/warning: .*gangPolicy/),
  });
});

test("a label that is written twice is no mistake", async ({ sandbox }) => {
  expect(await answerOn(sandbox, nodes, ...fixture("duplicate-label-key"))).toMatchObject({ status: 0, replicas: 16 });
});

test("workloads of one name are told apart by their kind", async ({ sandbox }) => {
  const both = fixture("same-name-two-kinds");
  expect(await answerOn(sandbox, nodes, ...both, "--workload=cronjob/report")).toMatchObject({
    workloads: [{ name: "cronjob/default/report" }],
  });
  expect(await fitOn(sandbox, nodes, ...both, "--workload=report")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("KIND/NAME"),
  });
});

test("a Linux pod with room only on Windows is warned of", async ({ sandbox }) => {
  const cluster = [node("w", { resources: { cpu: "6" }, labels: { "kubernetes.io/os": "windows" } })];
  expect(await answerOn(sandbox, cluster, ...fixture("linux-pod-on-windows-node"))).toMatchObject({
    verdict: "maybe",
    exact: false,
    stderr: expect.stringMatching(/warning: .*1 windows node/),
  });
});

test("a missing resource is the reason, and each taint is named by its key", async ({ sandbox }) => {
  const cluster = [node("a"), node("b", { spec: taint("spot") }), node("c", { spec: taint("batch") })];
  expect((await answerOn(sandbox, cluster, "--cpu=8", `--resource=${GPU}=1`)).limitedBy).toEqual([
    `3 nodes without ${GPU}`,
  ]);
  expect((await answerOn(sandbox, cluster, "--cpu=1")).limitedBy).toEqual([
    "1 node short of cpu",
    "1 node tainted batch",
    "1 node tainted spot",
  ]);
});

test("no namespace, or one that does not exist, is said", async ({ sandbox }) => {
  const cluster = [...nodes, object("Namespace", "shop"), quota("shop/q", { pods: "1" })];
  const inNamespace = (...args) => answerOn(sandbox, cluster, "--cpu=1", ...args);
  expect(await inNamespace()).toMatchObject({ replicas: 8, stderr: expect.stringContaining("no namespace was given") });
  expect(await inNamespace("-n", "shpo")).toMatchObject({
    replicas: 8,
    stderr: expect.stringContaining("no namespace shpo"),
  });
  expect(await inNamespace("-n", "shop")).toMatchObject({
    replicas: 1,
    stderr: expect.not.stringContaining("no namespace"),
  });
});

test("memory with no unit is warned of", async ({ sandbox }) => {
  expect((await fitOn(sandbox, nodes, "--memory=64")).stderr).toContain("memory 64 is 64 bytes; write 64Mi or 64Gi");
});
