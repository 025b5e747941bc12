import { container, node, object, pod, quota } from "@fleetstat/demo/local";
import { describe, expect, test } from "vitest";
import { observeDump } from "../src/observe/dump.ts";
import { LimitRangeListSchema } from "../src/questions/fit/admission.ts";
import { computeFit } from "../src/questions/fit/fit.ts";

const HOST = "kubernetes.io/hostname";

const observe = (objects) => observeDump([{ name: "dump", bytes: Buffer.from(JSON.stringify(objects)) }], "test", 0);
/** A node has 4 CPUs, 16Gi and 110 pod slots unless it says otherwise, so an empty one takes four of these. */
const workload = (spec = {}, fields = {}) => ({
  labels: { app: "web" },
  spec: { containers: [container("app", { cpu: "1" })], ...spec },
  ...fields,
});
const fitIn = (objects, spec, fields) => computeFit(observe(objects), workload(spec, fields), []);
const asking = (requests, limits) => ({ containers: [container("app", requests, limits)] });
const exactly = (replicas, ...limitedBy) => ({ replicas, exact: true, limitedBy, notModelled: [] });
const required = (terms) => ({ requiredDuringSchedulingIgnoredDuringExecution: terms });
const against = (app, topologyKey, more) => ({ topologyKey, labelSelector: { matchLabels: { app } }, ...more });
const apart = (...terms) => ({ affinity: { podAntiAffinity: required(terms) } });

describe("resources", () => {
  test("room is not pooled across nodes, and the commonest reason comes first", () => {
    const nodes = [node("small", { resources: { memory: "1Gi" } }), node("a"), node("b")];
    expect(fitIn(nodes, asking({ cpu: "1500m", memory: "1Gi" }))).toEqual(
      exactly(1 + 2 + 2, "2 nodes short of cpu", "1 node short of memory"),
    );
  });

  test("running pods take room; finished and unscheduled ones do not", () => {
    const pods = [
      pod("running", { node: "a", requests: { cpu: "1500m" } }),
      pod("done", { node: "a", requests: { cpu: "2" }, phase: "Succeeded" }),
      pod("waiting", { requests: { cpu: "2" } }),
    ];
    expect(fitIn([node("a"), ...pods])).toEqual(exactly(2, "1 node short of cpu"));
  });

  test("an overcommitted node takes nothing from the others, and still takes a pod that asks for something else", () => {
    const objects = [node("a"), node("b"), pod("large", { node: "a", requests: { cpu: "9" } })];
    expect(fitIn(objects).replicas).toBe(4);
    expect(fitIn(objects, asking({ memory: "8Gi" })).replicas).toBe(2 + 2);
  });

  test.each([
    ["a limit stands in for a request", asking(undefined, { cpu: "2" }), 2],
    ["containers add up", { containers: [container("a", { cpu: "1" }), container("b", { cpu: "300m" })] }, 3],
    ["a larger init container counts instead", { initContainers: [container("init", { cpu: "2" })] }, 2],
    [
      "a sidecar counts as well",
      { initContainers: [container("side", { cpu: "2" }, {}, { restartPolicy: "Always" })] },
      1,
    ],
    ["overhead is added", { overhead: { cpu: "250m" } }, 3],
    ["a pod's own request replaces its containers'", { resources: { requests: { cpu: "2" } } }, 2],
    ["a request is rounded up to a millicore", asking({ cpu: "1333100u" }), 2],
  ])("%s", (_rule, spec, replicas) => {
    expect(fitIn([node("a")], spec)).toEqual(exactly(replicas, "1 node short of cpu"));
  });

  test("a node without an extended resource has none of it", () => {
    const nodes = [node("plain"), node("gpu", { resources: { "example.com/gpu": "5" } })];
    expect(fitIn(nodes, asking(undefined, { "example.com/gpu": "2" }))).toEqual(
      exactly(2, "2 nodes short of example.com/gpu"),
    );
  });

  test("a pod that asks for nothing still needs a slot", () => {
    const objects = [node("a", { resources: { pods: "3" } }), pod("old", { node: "a" })];
    expect(fitIn(objects, asking())).toEqual(exactly(2, "1 node out of pod slots"));
  });

  test("a cluster without nodes says so", () => {
    expect(fitIn([pod("waiting")])).toEqual(exactly(0, "no nodes"));
  });
});

describe("taints and cordons", () => {
  const [open, tainted] = [exactly(4, "1 node short of cpu"), exactly(0, "1 node tainted")];
  const pool = (effect) => ({ key: "pool", value: "x", effect });

  test.each([
    [[pool("NoSchedule")], [], tainted],
    [[pool("NoExecute")], [], tainted],
    [[pool("PreferNoSchedule")], [], open],
    [[pool("NoSchedule")], [{ key: "pool", value: "x" }], open],
    [[pool("NoSchedule")], [{ key: "pool", value: "y" }], tainted],
    [[pool("NoSchedule")], [{ key: "pool", operator: "Exists" }], open],
    [[pool("NoSchedule")], [{ key: "other", operator: "Exists" }], tainted],
    [[pool("NoSchedule")], [{ operator: "Exists" }], open],
    [[pool("NoSchedule"), pool("NoExecute")], [pool("NoSchedule")], tainted],
    [[{ key: "node.kubernetes.io/not-ready", effect: "NoExecute" }], [], open],
    [[{ key: "node.kubernetes.io/not-ready", effect: "NoSchedule" }], [], tainted],
  ])("taints %j with tolerations %j", (taints, tolerations, expected) => {
    expect(fitIn([node("a", { spec: { taints } })], { tolerations })).toEqual(expected);
  });

  test("a node that is not ready is closed only by its taints", () => {
    expect(fitIn([node("a", { conditions: { Ready: "False" } })])).toEqual(open);
  });

  test("a cordoned node takes only pods that tolerate it", () => {
    const nodes = [node("a", { spec: { unschedulable: true } })];
    expect(fitIn(nodes)).toEqual(exactly(0, "1 node cordoned"));
    expect(fitIn(nodes, { tolerations: [{ key: "node.kubernetes.io/unschedulable", operator: "Exists" }] })).toEqual(
      open,
    );
  });
});

describe("selectors and node affinity", () => {
  // With 1, 2 and 4 CPUs, the count tells which nodes were chosen.
  const nodes = [
    node("one", { resources: { cpu: "1" }, labels: { zone: "a", size: "1" } }),
    node("two", { resources: { cpu: "2" }, labels: { zone: "b", size: "2" } }),
    node("four", { labels: { size: "10" } }),
  ];
  const label = (key, operator, ...values) => ({ key, operator, values });
  const all = (...matchExpressions) => ({ matchExpressions });
  const anyOf = (...nodeSelectorTerms) => ({ affinity: { nodeAffinity: required({ nodeSelectorTerms }) } });

  test("nodes that a selector leaves out are counted as such", () => {
    expect(fitIn(nodes, { nodeSelector: { zone: "b" } })).toEqual(
      exactly(2, "2 nodes not selected", "1 node short of cpu"),
    );
  });

  test.each([
    ["In", anyOf(all(label("zone", "In", "a", "b"))), 1 + 2],
    ["NotIn, which a missing label meets", anyOf(all(label("zone", "NotIn", "a"))), 2 + 4],
    ["Exists", anyOf(all(label("zone", "Exists"))), 1 + 2],
    ["DoesNotExist", anyOf(all(label("zone", "DoesNotExist"))), 4],
    ["Gt, by number", anyOf(all(label("size", "Gt", "2"))), 4],
    ["Lt, by number", anyOf(all(label("size", "Lt", "2"))), 1],
    ["every expression of a term", anyOf(all(label("zone", "Exists"), label("size", "Gt", "1"))), 2],
    ["any of the terms", anyOf(all(label("zone", "In", "a")), all(label("size", "In", "10"))), 1 + 4],
    ["a node's name", anyOf({ matchFields: [label("metadata.name", "NotIn", "two")] }), 1 + 4],
    ["an empty term, which nothing meets", anyOf({}), 0],
    ["both selector and affinity", { nodeSelector: { zone: "b" }, ...anyOf(all(label("size", "Lt", "2"))) }, 0],
  ])("%s", (_rule, spec, replicas) => {
    expect(fitIn(nodes, spec)).toMatchObject({ replicas, exact: true });
  });
});

describe("host ports", () => {
  const listening = (port) => ({ containers: [container("app", {}, {}, { ports: [{ containerPort: 80, ...port }] })] });

  test.each([
    [{ hostPort: 80 }, { hostPort: 80, protocol: "TCP" }, 0],
    [{ hostPort: 80 }, { hostPort: 81 }, 1],
    [{ hostPort: 80 }, { hostPort: 80, protocol: "UDP" }, 1],
    [{ hostPort: 80, hostIP: "127.0.0.1" }, { hostPort: 80, hostIP: "127.0.0.2" }, 1],
    [{ hostPort: 80, hostIP: "127.0.0.1" }, { hostPort: 80, hostIP: "127.0.0.1" }, 0],
    [{ hostPort: 80, hostIP: "127.0.0.1" }, { hostPort: 80 }, 0],
    [{ hostPort: 80, hostIP: "0.0.0.0" }, { hostPort: 80, hostIP: "127.0.0.1" }, 0],
  ])("beside %j, %j has room for %i", (used, wanted, replicas) => {
    const objects = [node("a"), pod("old", { node: "a", spec: listening(used) })];
    expect(fitIn(objects, listening(wanted))).toEqual(exactly(replicas, "1 node limited by a host port"));
  });

  test("a container's port is a host port only on the host's network", () => {
    const nodes = [node("a"), node("b")];
    expect(fitIn(nodes, listening())).toEqual(exactly(220, "2 nodes out of pod slots"));
    expect(fitIn(nodes, { ...listening(), hostNetwork: true })).toEqual(exactly(2, "2 nodes limited by a host port"));
  });
});

describe("anti-affinity", () => {
  const nodes = ["a1", "a2", "b1"].map((name) => node(name, { labels: { zone: name[0], rack: name[1] } }));
  const db = (key, options) => pod(key, { node: "a1", metadata: { labels: { app: "db" } }, ...options });

  test.each([
    [[HOST], 3],
    [["zone"], 2],
    [[HOST, "zone"], 2],
  ])("replicas kept apart by %j number %i", (keys, replicas) => {
    const spec = apart(...keys.map((key) => against("web", key)));
    expect(fitIn(nodes, spec)).toEqual(exactly(replicas, "3 nodes limited by anti-affinity"));
  });

  test("a node without the key takes all that it has room for, and a full zone takes none", () => {
    const objects = [...nodes, node("zoneless"), pod("large", { node: "b1", requests: { cpu: "4" } })];
    expect(fitIn(objects, apart(against("web", "zone"))).replicas).toBe(1 + 0 + 4);
  });

  test.each([
    ["closes its node", db("db"), against("db", HOST), 8],
    ["closes its zone", db("db"), against("db", "zone"), 4],
    ["closes nothing under other labels", db("db"), against("cache", "zone"), 12],
    ["closes nothing once finished", db("db", { phase: "Succeeded" }), against("db", "zone"), 12],
    ["closes nothing from another namespace", db("other/db"), against("db", "zone"), 12],
    ["counts in a namespace that is named", db("other/db"), against("db", "zone", { namespaces: ["other"] }), 4],
    ["counts when every namespace does", db("other/db"), against("db", "zone", { namespaceSelector: {} }), 4],
  ])("an existing pod %s", (_rule, existing, term, replicas) => {
    expect(fitIn([...nodes, existing], apart(term))).toMatchObject({ replicas, exact: true });
  });

  test("an existing pod's own terms keep out the pods that they name", () => {
    const objects = [...nodes, db("db", { spec: apart(against("web", "zone")) })];
    expect(fitIn(objects)).toEqual(exactly(4, "2 nodes limited by anti-affinity", "1 node short of cpu"));
    expect(fitIn(objects, {}, { labels: { app: "cache" } }).replicas).toBe(12);
  });

  test("keys that cross give an upper bound", () => {
    // a2 and b1 can have one each, but a replica on a1 would close both.
    expect(fitIn(nodes, apart(against("web", "zone"), against("web", "rack")))).toMatchObject({
      replicas: 2,
      exact: false,
      notModelled: ["affinity.podAntiAffinity over topology keys that cross"],
    });
  });
});

describe("quotas", () => {
  const shop = { namespace: "shop" };
  const under = (limit, spec, fields) => fitIn([node("a"), limit], spec, { ...shop, ...fields });

  test.each([
    ["what is left", { "requests.cpu": "5" }, { "requests.cpu": "2500m" }, exactly(2, "quota shop/q (requests.cpu)")],
    ["the tightest key", { cpu: "3", pods: "5" }, { cpu: "0", pods: "4" }, exactly(1, "quota shop/q (pods)")],
    ["none when exceeded", { pods: "2" }, { pods: "3" }, exactly(0, "quota shop/q (pods)")],
    ["no more than the nodes do", { pods: "9" }, { pods: "0" }, exactly(4, "1 node short of cpu")],
    ["both reasons in a tie", { pods: "4" }, { pods: "0" }, exactly(4, "quota shop/q (pods)", "1 node short of cpu")],
    [
      "none that leave a key unstated",
      { "limits.cpu": "9" },
      { "limits.cpu": "0" },
      exactly(0, "quota shop/q: every container must state limits.cpu"),
    ],
  ])("a quota gives %s", (_rule, hard, used, expected) => {
    expect(under(quota("shop/q", hard, used))).toEqual(expected);
  });

  test("only the named namespace's quotas apply", () => {
    expect(under(quota("other/q", { pods: "1" })).replicas).toBe(4);
    expect(fitIn([node("a"), quota("default/q", { pods: "1" })]).replicas).toBe(4);
  });

  test("a quota with no status is charged for the pods that are there", () => {
    expect(fitIn([node("a"), quota("shop/q", { pods: "3" }), pod("shop/old")], {}, shop).replicas).toBe(2);
  });

  test("a scoped quota holds only the pods in its scope", () => {
    const scoped = object("ResourceQuota", "shop/q", { spec: { hard: { pods: "1" }, scopes: ["BestEffort"] } });
    expect([under(scoped, asking()).replicas, under(scoped).replicas]).toEqual([1, 4]);
  });

  test("each replica is charged for all of its claims", () => {
    const claims = ["10Gi", "20Gi"].map((storage) => ({ resources: { requests: { storage } } }));
    const storage = quota("shop/q", { "requests.storage": "100Gi" }, { "requests.storage": "20Gi" });
    expect(under(storage, {}, { claims })).toEqual(exactly(2, "quota shop/q (requests.storage)"));
  });
});

describe("LimitRanges", () => {
  const cpu = (amount) => ({ cpu: amount });
  const within = (limit, spec, ...others) => {
    const range = object("LimitRange", "shop/range", { spec: { limits: [{ type: "Container", ...limit }] } });
    const { items } = LimitRangeListSchema.parse({ items: [range] });
    return computeFit(observe([node("a"), ...others]), workload(spec, { namespace: "shop" }), items);
  };
  const defaults = { defaultRequest: cpu("500m"), default: cpu("2") };

  test.each([
    ["the default request fills a gap", defaults, asking(), 8],
    ["a stated request is kept", defaults, asking(cpu("2")), 2],
    ["a stated limit comes before the default request", defaults, asking(undefined, cpu("1")), 4],
    [
      "bounds are inclusive",
      { min: cpu("1"), max: cpu("2"), maxLimitRequestRatio: cpu("2") },
      asking(cpu("1"), cpu("2")),
      4,
    ],
  ])("%s", (_rule, limit, spec, replicas) => {
    expect(within(limit, spec)).toEqual(exactly(replicas, "1 node short of cpu"));
  });

  test("a default limit is charged to a quota", () => {
    const limits = quota("shop/q", { "limits.cpu": "7" }, { "limits.cpu": "0" });
    expect(within(defaults, asking(), limits)).toEqual(exactly(3, "quota shop/q (limits.cpu)"));
  });

  test.each([
    ["cpu must be at least 2", { min: cpu("2") }, asking(cpu("1"))],
    ["cpu needs a limit of at most 2", { max: cpu("2") }, asking(cpu("1"), cpu("3"))],
    [
      "the limit of cpu may be at most 2 times its request",
      { maxLimitRequestRatio: cpu("2") },
      asking(cpu("1"), cpu("3")),
    ],
    ["its default limit of cpu is below the request", defaults, asking(cpu("3"))],
    [
      "cpu needs a limit of at most 3",
      { type: "Pod", max: cpu("3") },
      { containers: ["a", "b"].map((name) => container(name, cpu("1"), cpu("2"))) },
    ],
  ])("none is admitted when %s", (objection, limit, spec) => {
    expect(within(limit, spec)).toEqual(exactly(0, `LimitRange shop/range: ${objection}`));
  });
});

describe("what makes the count an upper bound", () => {
  const atMost = (replicas, ...notModelled) => ({ replicas, exact: false, notModelled });
  const nodes = [node("a"), node("b")];
  const podName = "statefulset.kubernetes.io/pod-name";

  test.each([
    ["affinity.podAffinity", { affinity: { podAffinity: required([against("db", HOST)]) } }, 8],
    ["nodeName", { nodeName: "a" }, 4],
    ["affinity.podAntiAffinity.matchLabelKeys", apart(against("web", HOST, { matchLabelKeys: ["hash"] })), 2],
    ["affinity.podAntiAffinity.mismatchLabelKeys", apart(against("web", HOST, { mismatchLabelKeys: ["hash"] })), 8],
    [
      "affinity.podAntiAffinity.namespaceSelector",
      apart(against("web", HOST, { namespaceSelector: { matchLabels: { team: "a" } } })),
      8,
    ],
    [
      `affinity.podAntiAffinity on ${podName}`,
      apart({ topologyKey: HOST, labelSelector: { matchLabels: { [podName]: "db-0" } } }),
      8,
    ],
  ])("%s", (field, spec, replicas) => {
    expect(fitIn(nodes, spec)).toMatchObject(atMost(replicas, field));
  });

  test("fields that were left out of the manifest", () => {
    expect(fitIn(nodes, {}, { notModelled: ["volumes"] })).toMatchObject(atMost(8, "volumes"));
  });

  test("objects that could not be read", () => {
    const observation = { ...observe(nodes), unreadable: ["Pod default/absurd"] };
    expect(computeFit(observation, workload(), [])).toMatchObject(atMost(8, "objects that the agent cannot read"));
  });

  test("LimitRanges and quotas that could not be read, but only when a namespace is named", () => {
    const observation = observe(nodes);
    observation.records.resourcequotas = undefined;
    expect(computeFit(observation, workload({}, { namespace: "shop" }), undefined)).toMatchObject(
      atMost(8, "LimitRanges, which the agent cannot read", "quotas, which the agent cannot read"),
    );
    expect(computeFit(observation, workload(), undefined)).toEqual(exactly(8, "2 nodes short of cpu"));
  });
});
