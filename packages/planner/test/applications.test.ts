import { ApplicationSchema, validate } from "@fleetstat/core/protocol";
import { container, node, object, pod } from "@fleetstat/demo/local";
import { describe, expect, test } from "vitest";
import { planFit, Snapshot } from "../src/index.ts";
import { fitIn, HOST, known, manifestsIn, planIn } from "./fitting.ts";
import {
  apart,
  controller,
  counted,
  cpus,
  daemonSet,
  deployment,
  exactly,
  preferring,
  spread,
  spreadOver,
  taint,
  term,
  together,
  ZONE,
  zoned,
} from "./objects.ts";

const nodes = [node("a"), node("b")];
const placedOf = ({ workloads }) => workloads.map(({ placed, wanted }) => `${placed}/${wanted}`);

describe("several workloads", () => {
  test("two with one generateName are counted apart", async () => {
    const job = (cores) => ({ ...controller("Job", "x", {}, cpus(cores)), metadata: { generateName: "migrate-" } });
    const fit = await planIn(nodes, [job(1), job(100)]);
    expect(fit.workloads).toMatchObject([
      { name: "job/default/migrate-", placed: 1, limitedBy: [] },
      { name: "job/default/migrate-#2", placed: 0 },
    ]);
  });

  test("a request that names one twice is refused", () => {
    const { workloads } = manifestsIn([deployment("shop/web", 3)]).application;
    expect(() => validate(ApplicationSchema, { workloads: [...workloads, ...workloads] }, "request")).toThrow(
      "deployment/shop/web is there twice",
    );
  });

  test("yes, when every order places them all", async () => {
    const fit = await planIn(nodes, [deployment("shop/web", 3), deployment("shop/api", 5)]);
    expect(fit).toMatchObject({
      ...exactly(8),
      verdict: "yes",
      workloads: [
        { name: "deployment/shop/web", wanted: 3, placed: 3, limitedBy: [] },
        { name: "deployment/shop/api", wanted: 5, placed: 5, limitedBy: [] },
      ],
    });
  });

  test("no, when each fits alone and they do not together", async () => {
    expect(await planIn(nodes, [deployment("web", 5), deployment("api", 4)])).toMatchObject({
      verdict: "no",
      replicas: 8,
      limitedBy: [expect.stringMatching(/^deployment.*: 2 nodes short of cpu$/)],
    });
  });

  test("no, when the sum fits and the pieces do not", async () => {
    expect((await planIn(nodes, [deployment("web", 2, cpus(3)), deployment("api", 1, cpus(2))])).verdict).toBe("no");
  });

  test("maybe, when small pods that come first leave no node for the large one", async () => {
    expect(await planIn(nodes, [deployment("large", 1, cpus(4)), deployment("small", 2)])).toMatchObject({
      verdict: "maybe",
      exact: false,
      notModelled: [expect.stringContaining("order")],
    });
  });

  test("each workload says what stopped it", async () => {
    const fit = await planIn(nodes, [deployment("web", 1), deployment("db", 3, apart(term("db", HOST)))]);
    expect(fit).toMatchObject({
      verdict: "no",
      workloads: [
        { placed: 1, limitedBy: [] },
        { placed: 2, limitedBy: ["2 nodes limited by anti-affinity"] },
      ],
    });
  });

  test("one's anti-affinity holds against the other, whichever comes first", async () => {
    const manifests = [deployment("web", 1), deployment("db", 1, apart(term("web", HOST)))];
    expect(
      await Promise.all([[node("a")], nodes].map(async (objects) => (await planIn(objects, manifests)).verdict)),
    ).toEqual(["no", "yes"]);
  });

  test("one waits for the other that it must be beside", async () => {
    const beside = (replicas) => [deployment("web", replicas, together(term("db", HOST))), deployment("db", 1)];
    expect(await Promise.all([3, 4].map(async (replicas) => (await planIn(nodes, beside(replicas))).verdict))).toEqual([
      "yes",
      "no",
    ]);
  });

  test("they compete for host ports", async () => {
    const listening = { hostNetwork: true, containers: [container("app", {}, {}, { ports: [{ containerPort: 80 }] })] };
    expect(
      await Promise.all(
        [1, 2].map(
          async (replicas) =>
            (await planIn(nodes, [deployment("web", 1, listening), deployment("api", replicas, listening)])).verdict,
        ),
      ),
    ).toEqual(["yes", "no"]);
  });

  test("one that is scaled to nothing stops nothing", async () => {
    expect(await planIn(nodes, [deployment("web", 1), deployment("idle", 0, cpus(64))])).toMatchObject({
      ...counted(1),
      verdict: "yes",
    });
  });

  test("room says how many times over they fit", async () => {
    expect((await planIn(nodes, [deployment("web", 1), deployment("api", 1)])).room).toBe(4);
  });

  test("an object whose pods cannot be counted turns a yes into a maybe, and leaves a no", async () => {
    const model = object("InferenceService", "model", { spec: {} }, "serving.kserve.io/v1beta1");
    expect(await planIn(nodes, [deployment("web", 8), model])).toMatchObject({
      verdict: "maybe",
      notModelled: ["the pods of inferenceservice/default/model"],
    });
    expect((await planIn(nodes, [deployment("web", 9), model])).verdict).toBe("no");
  });

  test("those that run already are named", async () => {
    const metadata = {
      labels: { "pod-template-hash": "5d9c" },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-5d9c", controller: true }],
    };
    const objects = [...nodes, pod("shop/web-5d9c-x", { node: "a", requests: { cpu: "1" }, metadata })];
    expect(await planIn(objects, [deployment("shop/web", 7), deployment("other/web", 1)])).toMatchObject({
      workloads: [{ action: "update" }, { action: "create" }],
      running: ["deployment/shop/web"],
    });
  });

  test("the same cluster gives the same answer twice", async () => {
    const cluster = known([zoned("a1", 5), zoned("a2", 7), zoned("b1", 6), zoned("b2", 3)]);
    const { application } = manifestsIn([
      deployment("web", 5, spread(spreadOver(ZONE), spreadOver(HOST))),
      deployment("db", 3, cpus(3)),
      deployment("api", 4, cpus(2)),
    ]);
    const [first, second] = await Promise.all([1, 2].map(() => planFit(new Snapshot(cluster), application)));
    expect(first.verdict).toBe("no");
    expect(second).toEqual(first);
  });
});

describe("DaemonSets", () => {
  test("one wants a pod on each node that it selects and tolerates", async () => {
    const objects = [...nodes, node("closed", { spec: taint("pool") })];
    expect(placedOf(await planIn(objects, [daemonSet("logs")]))).toEqual(["2/2"]);
    expect(placedOf(await planIn(objects, [daemonSet("logs", { tolerations: [{ operator: "Exists" }] })]))).toEqual([
      "3/3",
    ]);
    expect(placedOf(await planIn(objects, [daemonSet("logs", { nodeSelector: { [HOST]: "a" } })]))).toEqual(["1/1"]);
  });

  test.each([
    [{ unschedulable: true, ...taint("node.kubernetes.io/unschedulable") }, {}, "1/1"],
    [taint("node.kubernetes.io/disk-pressure"), {}, "1/1"],
    [taint("node.kubernetes.io/network-unavailable"), { hostNetwork: true }, "1/1"],
    [taint("node.kubernetes.io/network-unavailable"), {}, "0/0"],
  ])("its controller's tolerations meet %j with %j as %s", async (spec, template, placed) => {
    expect(placedOf(await planIn([node("a", { spec })], [daemonSet("logs", template)]))).toEqual([placed]);
  });

  test("one full node is a no, whatever room the others have", async () => {
    const objects = [...nodes, pod("large", { node: "a", requests: { cpu: "4" } })];
    expect(await planIn(objects, [daemonSet("logs")])).toMatchObject({
      ...exactly(1, "1 node short of cpu"),
      verdict: "no",
    });
  });

  test("it takes its share of each node from the others", async () => {
    expect((await planIn(nodes, [daemonSet("logs"), deployment("web", 5)])).verdict).toBe("yes");
    expect((await planIn(nodes, [daemonSet("logs"), deployment("web", 6)])).verdict, "three on each").toBe("yes");
    // Pods that prefer one node can take its last CPU before its DaemonSet pod has come.
    const crowding = deployment("web", 5, preferring(HOST, nodes[0].metadata.name));
    expect((await planIn(nodes, [daemonSet("logs"), crowding])).verdict).toBe("maybe");
    expect((await planIn(nodes, [daemonSet("logs"), deployment("web", 1, cpus(4))])).verdict).toBe("no");
  });

  test("one that selects no node is warned of", async () => {
    expect((await planIn(nodes, [daemonSet("logs", { nodeSelector: { pool: "none" } })])).warnings).toEqual([
      "daemonset/default/logs selects no node, so it would run nowhere",
    ]);
  });
});

test("affinity to a pod that is only pending is no confident no, and a custom per-node kind is not taken for one pod", async () => {
  const db = pod("default/db", { metadata: { labels: { app: "db" } } });
  const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: "db" } } };
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  expect(await fitIn([node("a"), db], { affinity })).toMatchObject({ verdict: "maybe", exact: false });

  const template = { spec: { containers: [container("app")] } };
  const everywhere = object("ExtendedDaemonSet", "agent", { spec: { template } }, "datadoghq.com/v1alpha1");
  expect(await planIn([node("a")], [pod("web"), everywhere])).toMatchObject({ verdict: "maybe", replicas: 110 });
});
