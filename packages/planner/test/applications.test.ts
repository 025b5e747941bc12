import { finish } from "@fleetstat/core/model";
import { container, node, object, pod } from "@fleetstat/demo/local";
import { describe, expect, test } from "vitest";
import { planFit } from "../src/index.ts";
import { fitIn, HOST, known, manifestsIn, planIn } from "./fitting.ts";
import {
  apart,
  counted,
  cpus,
  daemonSet,
  deployment,
  exactly,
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
  test("yes, when every order places them all", () => {
    const fit = planIn(nodes, [deployment("shop/web", 3), deployment("shop/api", 5)]);
    expect(fit).toMatchObject({
      ...exactly(8),
      verdict: "yes",
      workloads: [
        { name: "deployment/shop/web", wanted: 3, placed: 3, limitedBy: [] },
        { name: "deployment/shop/api", wanted: 5, placed: 5, limitedBy: [] },
      ],
    });
  });

  test("no, when each fits alone and they do not together", () => {
    expect(planIn(nodes, [deployment("web", 5), deployment("api", 4)])).toMatchObject({
      verdict: "no",
      replicas: 8,
      limitedBy: [expect.stringMatching(/^deployment.*: 2 nodes short of cpu$/)],
    });
  });

  test("no, when the sum fits and the pieces do not", () => {
    expect(planIn(nodes, [deployment("web", 2, cpus(3)), deployment("api", 1, cpus(2))]).verdict).toBe("no");
  });

  test("maybe, when small pods that come first leave no node for the large one", () => {
    expect(planIn(nodes, [deployment("large", 1, cpus(4)), deployment("small", 2)])).toMatchObject({
      verdict: "maybe",
      exact: false,
      notModelled: [expect.stringContaining("order")],
    });
  });

  test("each workload says what stopped it", () => {
    const fit = planIn(nodes, [deployment("web", 1), deployment("db", 3, apart(term("db", HOST)))]);
    expect(fit).toMatchObject({
      verdict: "no",
      workloads: [
        { placed: 1, limitedBy: [] },
        { placed: 2, limitedBy: ["2 nodes limited by anti-affinity"] },
      ],
    });
  });

  test("one's anti-affinity holds against the other, whichever comes first", () => {
    const manifests = [deployment("web", 1), deployment("db", 1, apart(term("web", HOST)))];
    expect([[node("a")], nodes].map((objects) => planIn(objects, manifests).verdict)).toEqual(["no", "yes"]);
  });

  test("one waits for the other that it must be beside", () => {
    const beside = (replicas) => [deployment("web", replicas, together(term("db", HOST))), deployment("db", 1)];
    expect([3, 4].map((replicas) => planIn(nodes, beside(replicas)).verdict)).toEqual(["yes", "no"]);
  });

  test("they compete for host ports", () => {
    const listening = { hostNetwork: true, containers: [container("app", {}, {}, { ports: [{ containerPort: 80 }] })] };
    expect(
      [1, 2].map(
        (replicas) => planIn(nodes, [deployment("web", 1, listening), deployment("api", replicas, listening)]).verdict,
      ),
    ).toEqual(["yes", "no"]);
  });

  test("one that is scaled to nothing stops nothing", () => {
    expect(planIn(nodes, [deployment("web", 1), deployment("idle", 0, cpus(64))])).toMatchObject({
      ...counted(1),
      verdict: "yes",
    });
  });

  test("room says how many times over they fit", () => {
    expect(planIn(nodes, [deployment("web", 1), deployment("api", 1)]).room).toBe(4);
  });

  test("an object whose pods cannot be counted turns a yes into a maybe, and leaves a no", () => {
    const model = object("InferenceService", "model", { spec: {} }, "serving.kserve.io/v1beta1");
    expect(planIn(nodes, [deployment("web", 8), model])).toMatchObject({
      verdict: "maybe",
      notModelled: ["the pods of inferenceservice/default/model"],
    });
    expect(planIn(nodes, [deployment("web", 9), model]).verdict).toBe("no");
  });

  test("those that run already are named, and the answer is for a second copy", () => {
    const metadata = {
      labels: { "pod-template-hash": "5d9c" },
      ownerReferences: [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: "web-5d9c", controller: true }],
    };
    const objects = [...nodes, pod("shop/web-5d9c-x", { node: "a", requests: { cpu: "1" }, metadata })];
    expect(planIn(objects, [deployment("shop/web", 7), deployment("other/web", 1)])).toMatchObject({
      verdict: "no",
      running: ["deployment/shop/web"],
    });
  });

  test("the same cluster gives the same answer twice", () => {
    const cluster = known([zoned("a1", 5), zoned("a2", 7), zoned("b1", 6), zoned("b2", 3)]);
    const { application } = manifestsIn([
      deployment("web", 5, spread(spreadOver(ZONE), spreadOver(HOST))),
      deployment("db", 3, cpus(3)),
      deployment("api", 4, cpus(2)),
    ]);
    const [first, second] = [1, 2].map(() => finish(planFit(cluster, application)));
    expect(first.verdict).toBe("no");
    expect(second).toEqual(first);
  });
});

describe("DaemonSets", () => {
  test("one wants a pod on each node that it selects and tolerates", () => {
    const objects = [...nodes, node("closed", { spec: taint("pool") })];
    expect(placedOf(planIn(objects, [daemonSet("logs")]))).toEqual(["2/2"]);
    expect(placedOf(planIn(objects, [daemonSet("logs", { tolerations: [{ operator: "Exists" }] })]))).toEqual(["3/3"]);
    expect(placedOf(planIn(objects, [daemonSet("logs", { nodeSelector: { [HOST]: "a" } })]))).toEqual(["1/1"]);
  });

  test.each([
    [{ unschedulable: true, ...taint("node.kubernetes.io/unschedulable") }, {}, "1/1"],
    [taint("node.kubernetes.io/disk-pressure"), {}, "1/1"],
    [taint("node.kubernetes.io/network-unavailable"), { hostNetwork: true }, "1/1"],
    [taint("node.kubernetes.io/network-unavailable"), {}, "0/0"],
  ])("its controller's tolerations meet %j with %j as %s", (spec, template, placed) => {
    expect(placedOf(planIn([node("a", { spec })], [daemonSet("logs", template)]))).toEqual([placed]);
  });

  test("one full node is a no, whatever room the others have", () => {
    const objects = [...nodes, pod("large", { node: "a", requests: { cpu: "4" } })];
    expect(planIn(objects, [daemonSet("logs")])).toMatchObject({ ...exactly(1, "1 node short of cpu"), verdict: "no" });
  });

  test("it takes its share of each node from the others", () => {
    expect(planIn(nodes, [daemonSet("logs"), deployment("web", 5)]).verdict).toBe("yes");
    // The sixth can take the last CPU of a node whose DaemonSet pod has not come yet.
    expect(planIn(nodes, [daemonSet("logs"), deployment("web", 6)]).verdict).toBe("maybe");
    expect(planIn(nodes, [daemonSet("logs"), deployment("web", 1, cpus(4))]).verdict).toBe("no");
  });

  test("one that selects no node is warned of", () => {
    expect(planIn(nodes, [daemonSet("logs", { nodeSelector: { pool: "none" } })]).warnings).toEqual([
      "daemonset/default/logs selects no node, so it would run nowhere",
    ]);
  });
});

test("affinity to a pod that is only pending is no confident no, and a custom per-node kind is not taken for one pod", () => {
  const db = pod("default/db", { metadata: { labels: { app: "db" } } });
  const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: "db" } } };
  const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  expect(fitIn([node("a"), db], { affinity })).toMatchObject({ verdict: "maybe", exact: false });

  const template = { spec: { containers: [container("app")] } };
  const everywhere = object("ExtendedDaemonSet", "agent", { spec: { template } }, "datadoghq.com/v1alpha1");
  expect(planIn([node("a")], [pod("web"), everywhere])).toMatchObject({ verdict: "maybe", replicas: 110 });
});
