import { parseGiven } from "@fleetstat/core/protocol";
import { hpa, node, pod, running } from "@fleetstat/demo/local";
import { describe, expect, test } from "vitest";
import { OutOfTime, planSize, planWhatIf, Snapshot } from "../src/index.ts";
import { autoscaler, nodePool, POOL, poolNode } from "./autoscalers.ts";
import { HOST, known } from "./fitting.ts";
import { budget, pods } from "./losses.ts";
import { apart, bound, mounting, reachable, spread, term, ZONE, zoned } from "./objects.ts";

const says = (text) => expect.stringContaining(text);
const inPool = (pool, cpu, names, labels = {}) =>
  names.map((name) => zoned(name, cpu, { labels: { [POOL]: pool, ...labels } }));
const NINE = ["a1", "b1", "c1", "a2", "b2", "c2", "a3", "b3", "c3"];
const general = (names = NINE) => inPool("general", 4, names);
const sizeOf = (objects, size = {}, options?) => planSize(new Snapshot(known(objects)), size, options);
const reasonFor = ({ kept }, node) => kept.find(({ nodes }) => nodes.includes(node))?.reason;

/** Asks what the answer's `check` asks, of every zone. */
async function checked(objects, { check }) {
  const valuesOf = (flag) => check.flatMap((word) => (word.startsWith(flag) ? word.slice(flag.length).split(",") : []));
  const given = parseGiven({
    peak: check.includes("--peak"),
    addNodes: valuesOf("--add-nodes="),
    without: valuesOf("--without="),
  });
  const snapshot = new Snapshot(known(objects));
  const answers = ["a", "b", "c"].map((zone) =>
    planWhatIf(snapshot, { ...given, action: "lose", kind: "zone", names: [zone] }),
  );
  return (await Promise.all(answers)).map(({ verdict }) => verdict);
}

describe("nodes that can go", () => {
  const objects = [...general(), ...pods("Deployment web", NINE.slice(0, 8))];

  test("what is left survives each zone, and says what stops it", async () => {
    const size = await sizeOf(objects);
    expect(size).toMatchObject({
      survive: "zone",
      today: "yes",
      verdict: "yes",
      finished: true,
      add: [],
      pools: [
        { name: "general", nodes: 9, needed: 3, stoppedBy: expect.stringMatching(/^after losing zone .* no room/) },
      ],
      cores: { now: 36, after: 12 },
    });
    expect(size.remove).toContain("c3");
    expect(await checked(objects, size)).toEqual(["yes", "yes", "yes"]);
  });

  test("less is needed to survive less, and more at peak", async () => {
    const needed = async (size, more = []) => (await sizeOf([...objects, ...more], size)).pools[0].needed;
    expect(await needed({ survive: "none" })).toBe(2);
    expect(await needed({ survive: "node" })).toBe(3);
    expect(await needed({ peak: true }, [hpa("default/web", 1, 16)])).toBe(6);
  });

  test("a workload that keeps one pod to a node is named", async () => {
    const api = pods("Deployment api", NINE.slice(0, 4), 0.1, apart(term("api", HOST)));
    expect((await sizeOf([...general(), ...api])).pools).toMatchObject([
      { needed: 6, stoppedBy: says("deployment/default/api keeps one pod to a node") },
    ]);
  });

  test("a cluster of one zone survives a node, and cannot be asked about its zone", async () => {
    const one = [...general(["a1", "a2", "a3"]), ...pods("Deployment web", ["a1", "a2"])];
    expect(await sizeOf(one)).toMatchObject({ survive: "node", pools: [{ needed: 2 }] });
    await expect(sizeOf(one, { survive: "zone" })).rejects.toThrow(/not in several zones/);
  });
});

test("a node stays for the control plane, a budget, a bare pod or a local volume", async () => {
  const size = await sizeOf(
    [
      ...inPool("control", 4, ["a0"], { "node-role.kubernetes.io/control-plane": "" }),
      ...general(),
      ...pods("Deployment held", ["a1"]),
      budget("held", "held", [1, 1, 1]),
      pod("bare", { node: "b1", status: running(60_000) }),
      ...bound("data", reachable(HOST, "c1")),
      ...pods("StatefulSet db", ["c1"], 1, mounting("data")),
    ],
    { survive: "none" },
  );
  expect(size.remove).toEqual(["a2", "a3", "b2", "b3", "c2", "c3"]);
  expect(["a0", "a1", "b1", "c1"].map((node) => reasonFor(size, node))).toEqual([
    says("control plane"),
    says("default/held"),
    says("pod/default/bare"),
    says("its volume is on node c1"),
  ]);
});

test("the room that placeholders hold is left alone", async () => {
  const objects = [
    ...general(NINE.slice(0, 4)),
    ...pods("Deployment web", ["a1"]),
    ...pods("Deployment spare", ["b1", "c1"], 4, { priority: -10 }),
  ];
  expect((await sizeOf(objects, { survive: "none" })).pools).toMatchObject([
    { needed: 3, stoppedBy: "deployment/default/spare holds that room" },
  ]);
});

test("a cluster that is too small gets what to add", async () => {
  const objects = [...general(NINE.slice(0, 3)), ...pods("Deployment web", ["a1", "b1", "c1"], 3)];
  const size = await sizeOf(objects);
  expect(size).toMatchObject({ today: "no", verdict: "yes", remove: [], pools: [{ nodes: 3, needed: 5 }] });
  expect(await checked(objects, size)).toEqual(["yes", "yes", "yes"]);
});

test("a new node goes to the zone in which it lets the most others go", async () => {
  const evenly = spread(
    term("api", ZONE, { maxSkew: 1, whenUnsatisfiable: "DoNotSchedule", nodeTaintsPolicy: "Honor" }),
  );
  const objects = [
    ...general(["a1", "a2", "a3", "a4", "b1", "b2", "c1", "c2"]),
    ...pods("Deployment web", ["a1", "a2", "a3", "a4", "b1", "b2", "c2"]),
    ...pods("Deployment api", ["a2", "a4", "b1", "b2"], 2, evenly),
  ];
  // One in zone b would be enough too, and let only one go.
  const size = await sizeOf(objects);
  expect(size).toMatchObject({ verdict: "yes", add: [{ zone: "c", count: 1 }], pools: [{ nodes: 8, needed: 7 }] });
  expect(await checked(objects, size)).toEqual(["yes", "yes", "yes"]);
});

test("a workload that no nodes can save is named, and the rest is sized", async () => {
  const prometheus = [
    ...bound("data", reachable(ZONE, "a")),
    ...pods("StatefulSet prometheus", ["a1"], 1, mounting("data")),
  ];
  const size = await sizeOf([...general(), ...prometheus, ...pods("Deployment web", ["b1", "c1"])]);
  expect(size).toMatchObject({
    today: "no",
    verdict: "no",
    unsavable: [{ workload: "statefulset/default/prometheus", reason: says("its volume is in zone a") }],
    pools: [{ needed: 2 }],
  });
  expect(size.kept.flatMap(({ nodes }) => nodes).some((name) => name.startsWith("a"))).toBe(true);
});

describe("with prices", () => {
  const typed = (type, names) => inPool(type, 4, names, { "node.kubernetes.io/instance-type": type });
  const objects = [...typed("dear", ["a1"]), ...typed("cheap", ["a2"]), ...pods("Deployment web", ["a1"])];
  const priced = (...machines) => sizeOf(objects, { survive: "none" }, { prices: { currency: "EUR", machines } });

  test("what costs most goes first, though it disturbs more", async () => {
    expect((await sizeOf(objects, { survive: "none" })).remove).toEqual(["a2"]);
    expect(await priced({ type: "dear", hourly: 1 }, { type: "cheap", hourly: 0.1 })).toMatchObject({
      remove: ["a1"],
      monthly: { now: 803, after: 73, currency: "EUR" },
    });
  });

  test("a machine with no price is named, and no sum is given", async () => {
    expect(await priced({ type: "dear", hourly: 1 })).toMatchObject({ monthly: undefined, unpriced: ["cheap"] });
  });
});

describe("on an autoscaled pool", () => {
  const nodesOf = (options?) =>
    ["a", "b", "c"].flatMap((zone) => [1, 2].map((number) => poolNode("general", zone, number, options)));
  const web = pods("Deployment web", ["general-a-1", "general-b-1"], 4);

  test("it says each group's minimum", async () => {
    const groups = autoscaler(...["a", "b", "c"].map((zone) => [`general-${zone}`, 2, 5]));
    expect((await sizeOf([...nodesOf(), ...web, groups])).pools[0].advice).toBe(
      "set the minimum of general-a to 1, the minimum of general-b to 1, the minimum of general-c to 1",
    );
  });

  test("for Karpenter, it says which placeholders hold the room", async () => {
    const nodes = nodesOf({ labels: { "karpenter.sh/nodepool": "general" } });
    expect((await sizeOf([...nodes, ...web, nodePool("general")])).pools[0].advice).toMatch(
      /1 more placeholder pod of 3.6 CPUs/,
    );
  });
});

test("at its deadline it gives what it has proved", async () => {
  const objects = [...general(), ...pods("Deployment web", NINE.slice(0, 8))];
  let isOver = false;
  const size = await sizeOf(
    objects,
    {},
    {
      onProgress(text) {
        isOver = text.startsWith("1 node can go so far");
      },
      pause() {
        if (isOver) throw new OutOfTime();
      },
    },
  );
  expect(size).toMatchObject({ finished: false, verdict: "yes", pools: [{ needed: 8 }] });
  expect(await checked(objects, size)).toEqual(["yes", "yes", "yes"]);
});

test("a lone StatefulSet's pod that the drain moves can still be in the zone that is lost", async () => {
  const size = await sizeOf([...general(), ...pods("StatefulSet db", ["a1"])], { without: ["a1"] });
  expect(size).toMatchObject({ verdict: "maybe", notModelled: [says("no pod runs of statefulset/default/db")] });
});

test("a node that is not ready, and not yet tainted, is no sure place for a pod", async () => {
  const objects = [
    ...general(["a1"]),
    zoned("b1", 4, { conditions: { Ready: "Unknown" }, spec: { taints: [] } }),
    ...pods("Deployment web", ["a1"]),
  ];
  const answer = await planWhatIf(new Snapshot(known(objects)), { action: "lose", kind: "zone", names: ["a"] });
  expect(answer).toMatchObject({ verdict: "maybe", notModelled: [says("b1, which would get a pod and is not ready")] });
});

test("many small nodes go where they cost more than the large ones that take their pods", async () => {
  const typed = (type, cpu, names) => inPool(type, cpu, names, { "node.kubernetes.io/instance-type": type });
  const small = ["a", "b", "c"].flatMap((zone) => [1, 2, 3, 4, 5, 6].map((number) => `${zone}${number}`));
  const objects = [
    ...typed("large", 32, ["a0", "b0", "c0"]),
    ...typed("small", 4, small),
    ...pods("Deployment web", [...small, ...small]),
  ];
  const machines = [
    { type: "large", hourly: 1.2 },
    { type: "small", hourly: 1 },
  ];
  expect((await sizeOf(objects, {}, { prices: { currency: "USD", machines } })).remove).toEqual(small);
});

test("it heeds the cluster-autoscaler's annotations and a StatefulSet's hostPath, and warns of an emptied pool", async () => {
  const annotated = (each, key, value) => ({
    ...each,
    metadata: { ...each.metadata, annotations: { [`cluster-autoscaler.kubernetes.io/${key}`]: value } },
  });
  const [first, ...others] = general(NINE.slice(0, 4));
  const objects = [
    annotated(first, "scale-down-disabled", "true"),
    ...others,
    ...inPool("gpu", 4, ["a9"]),
    annotated(pods("Deployment web", ["b1"])[0], "safe-to-evict", "false"),
    ...pods("StatefulSet db", ["c1"], 1, { volumes: [{ name: "data", hostPath: { path: "/data" } }] }),
  ];
  expect(await sizeOf(objects, { survive: "none" })).toMatchObject({
    remove: ["a2", "a9"],
    warnings: [says("no node is left in pool gpu")],
  });
});

test("a node with no zone is refused, since it would seem to survive every one", async () => {
  await expect(sizeOf([...general(), node("stray")])).rejects.toThrow("the zone of stray is not known");
});

describe("the loss of a node that is still to be added", () => {
  const objects = [...general(["a1"]), ...pods("Deployment web", ["a1", "a1"])];

  test("counts, so a cluster of one node needs two", async () => {
    const size = await sizeOf(objects);
    expect(size).toMatchObject({ survive: "node", today: "no", remove: [], pools: [{ nodes: 1, needed: 2 }] });
  });

  test("is a doubt if the question takes away the node that it is like", async () => {
    const size = await sizeOf(objects, parseGiven({ addNodes: ["a1=1"], without: ["a1"] }));
    expect(size).toMatchObject({ verdict: "maybe", notModelled: [says("a new node like a1")] });
  });
});
