/** A viewer of some namespaces, on every route that the hub describes. */

import { MINUTE } from "@fleetstat/core/model";
import {
  claim,
  node,
  object,
  ownedBy,
  pod,
  quota,
  ReplayServer,
  recordPastUsage,
  statusOf,
} from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { listed, printed } from "../harness/listings.ts";
import { callAll, callNaming, routesOf, watchAs } from "../harness/routes.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

const OPEN = [
  ...["hub", "watch", "clusters", "clusters/{name}", "fleet/labels", "problems", "events", "usage"].map(
    (path) => `get /api/v1/${path}`,
  ),
  ...["namespaces", "namespaces/groups", "workloads", "quotas", "volumes", "ephemeral-volumes"].map(
    (path) => `get /api/v1/${path}`,
  ),
  ...["fit", "fit/application", "sign-in-codes"].map((path) => `post /api/v1/${path}`),
];

const namespace = (name, team, more) => object("Namespace", name, { metadata: { labels: { team }, ...more } });

/** Something for every list, all named after the namespace. The node and its pool are nobody's. */
function clusterOf(name, teams, { isWell = false, created } = {}) {
  const labels = { "cloud.google.com/gke-nodepool": "secret/mine/pool", "topology.kubernetes.io/zone": "secret" };
  const objects = Object.entries(teams).flatMap(([each, team]) => [
    ...(team ? [namespace(each, team, { creationTimestamp: created })] : []),
    pod(`${each}/app`, { node: "secret-node", requests: { cpu: "1" }, metadata: ownedBy("Deployment", each) }),
    claim(`${each}/data`, "1Gi"),
    quota(`${each}/quota`, { pods: "9" }, { pods: "1" }),
  ]);
  const subjects = [
    ...Object.keys(teams).map((each) => `deployment/${each}/${each}`),
    "pool/secret/mine/pool",
    "node/secret-node",
  ];
  const problems = subjects.map((subject) => ({
    severity: "Notice",
    kind: "PodsFailing",
    subject,
    message: "it fails",
  }));
  return {
    ...statusOf([node("secret-node", { labels }), ...objects], name),
    problems: Object.fromEntries(isWell ? [] : problems.map((each) => [`${each.kind} ${each.subject}`, each])),
    ephemeralVolumes: Object.fromEntries(Object.keys(teams).map((each) => [`${each}/app/cache`, { used: "1Gi" }])),
  };
}

const as = (hub, token, ...args) => hub.startCli(args, { env: { FLEETSTAT_TOKEN: token } }).ended;

test.for(["team=a", "team notin (b,secret)"])(
  "a viewer of %s is refused every route that is not open to it, and no other shows it anyone else's",
  async (namespaceSelector, { sandbox }) => {
    const dataDir = sandbox.path("hub");
    const others = { secret: "secret", "secret-2": "b", "secret-unknown": undefined };
    const shared = clusterOf("mine", { mine: "a", ...others });
    await recordPastUsage(dataDir, 3, () => ({ mine: shared, secret: clusterOf("secret", others) }));
    const hub = await TestHub.start(sandbox, [], dataDir);
    const token = await hub.token({ role: "viewer", namespaceSelector });
    const agent = await joinedAgent(hub, "mine", clusterOf("mine", { mine: "a" }, { isWell: true }));
    await agent.report(clusterOf("mine", { mine: "a" }));
    const routes = (await routesOf(hub)).filter(({ security }) => security?.length !== 0);
    const alone = await callAll(hub, token, routes);
    for (const { name } of routes)
      expect(alone[name].status < 300 ? "open" : alone[name].status, name).toBe(OPEN.includes(name) ? "open" : 403);

    await agent.report(shared);
    await joinedAgent(hub, "secret", clusterOf("secret", others), { labels: { secret: "1" } });
    await printed(hub, "silence", "cluster", "mine", "-n", "secret", "--for=1h");
    expect(await callAll(hub, token, routes)).toEqual(alone);

    const open = routes.filter(({ name }) => OPEN.includes(name));
    const whole = await callAll(hub, hub.adminToken, open);
    for (const route of open) {
      const { name } = route;
      expect(alone[name].text.replace(namespaceSelector, "").replace(namespaceSelector, ""), name).not.toMatch(
        /secret|allocatable|nodeSummary|idle/,
      );
      // Or the comparison above would prove nothing.
      if (!/watch|sign-in-codes/.test(name)) expect(whole[name].text, name).not.toBe(alone[name].text);
      if (!/watch|sign-in-codes|hub|labels|groups/.test(name)) expect(alone[name].text, name).toContain("mine");
      expect(await callNaming(hub, token, route, "secret"), name).toEqual(
        await callNaming(hub, token, route, "absent"),
      );
    }
    const keys = ["health", "labels", "lastConfirmed", "name", "partial", "problemSummary", "stale", "version"];
    expect(Object.keys(JSON.parse(alone["get /api/v1/clusters"].text).items[0]).sort()).toEqual(keys);
  },
);

test("a stream names a cluster while the team runs there, and once more when it leaves", async ({ hub }) => {
  const token = await hub.token({ role: "viewer", namespaceSelector: "team=a" });
  const [first, secret, last] = await Promise.all(
    [
      ["first", "a"],
      ["secret", "b"],
      ["last", "b"],
    ].map(([name, team]) => joinedAgent(hub, name, clusterOf(name, { shop: team }))),
  );
  const readUntil = await watchAs(hub, token);
  await secret.report(clusterOf("secret", { shop: "c" }));
  await first.report(clusterOf("first", { shop: "b" }));
  expect(await readUntil("first")).not.toContain("secret");
  await first.report(clusterOf("first", { shop: "c" }));
  await last.report(clusterOf("last", { shop: "a" }));
  expect(await readUntil("last")).not.toMatch(/first|secret/);
});

test("a team's token can be held to some clusters, and is shown no events of an earlier namespace of its name", async ({
  hub,
}) => {
  const agents = {};
  for (const env of ["prod", "dev"]) {
    const joinToken = await hub.token({ role: "join", labels: { env } });
    agents[env] = await joinedAgent(hub, env, clusterOf(env, { shop: "a" }, { isWell: true }), { joinToken });
    await agents[env].report(clusterOf(env, { shop: "a" }));
  }
  const made = await hub.cli("create", "token", "--role=viewer", "--selector=env=prod", "--namespace-selector=team=a");
  expect(made.stderr).toContain("It sees 1 namespace in 1 cluster now");
  const get = async (...args) => (await as(hub, made.stdout.trim(), "get", ...args)).stdout;
  expect(await get("clusters")).toMatch(/^NAME +HEALTH +VERSION +PROBLEMS\nprod +Healthy +v1\S+ +1 notice\n$/);
  expect(await get("events")).toMatch(/prod .* deployment\/shop\/shop/);
  expect((await as(hub, made.stdout.trim(), "get", "nodes")).stderr).toContain(
    "you see only the namespaces with team=a",
  );

  await agents.prod.report(clusterOf("prod", { shop: "a" }, { created: new Date(Date.now() + MINUTE).toISOString() }));
  expect(await get("events")).toBe("");
});

test("lists select by the labels of namespaces, and say where those are not known", async ({ hub }) => {
  await joinedAgent(hub, "eu", clusterOf("eu", { shop: "a", ml: "b", old: undefined }));
  await joinedAgent(hub, "us", [node("n"), namespace("empty", "a"), object("Namespace", "unclaimed")]);
  const names = async (what, selector = "team=a") =>
    (await listed(hub, what, `--namespace-selector=${selector}`)).map(({ name, subject }) => name ?? subject);
  expect(await names("namespaces")).toEqual(["shop", "empty"]);
  expect(await names("namespaces", "team!=a")).toEqual(["ml"]);
  expect(await names("namespaces", "kubernetes.io/metadata.name=ml")).toEqual(["ml"]);
  for (const [what, name] of Object.entries({
    workloads: "deployment/shop/shop",
    problems: "deployment/shop/shop",
    quotas: "shop/quota",
    volumes: "shop/data",
  }))
    expect(await names(what), what).toEqual([name]);
  expect((await hub.cli("get", "ns", "--by=team", "--namespace-selector=team")).stderr).toContain(
    "labels are not known are left out, in eu",
  );
  for (const what of ["problems", "usage"]) {
    expect((await hub.cli("get", what, "--namespace-selector=team=typo")).stderr).toContain(
      "No namespace that you see matches team=typo",
    );
    expect((await hub.cli("get", what, "-n", "typo")).stderr).toContain("No namespace that you see is named typo");
  }
  const blind = await hub.token({ role: "viewer", namespaceSelector: "team=typo" });
  expect((await as(hub, blind, "get", "problems")).stderr).toContain(
    "No namespace has the labels of your access, team=typo",
  );
  expect((await hub.cli("get", "nodes", "--namespace-selector=team=a")).status).toBe(2);
  expect((await hub.cli("get", "ns", "-l", "team=a")).stderr).toContain("use --namespace-selector team=a");
});

test("a team fits into its own namespaces, and is not told whose pods are in the way", async ({ sandbox, hub }) => {
  const of = (name, more) => ({ requests: { cpu: "2" }, metadata: ownedBy("Deployment", name), ...more });
  const server = await ReplayServer.start(sandbox, [
    node("a", { resources: { cpu: "6" } }),
    ...[
      namespace("shop", "a"),
      namespace("secret", "b"),
      quota("shop/cap", { "count/pods": "50" }, { "count/pods": "0" }),
    ],
    pod("secret/low", of("hidden", { node: "a", spec: { priority: -5 } })),
    pod("secret/waiting", of("unseen")),
  ]);
  await hub.startAgent("eu", server);
  await hub.until("eu");
  const token = await hub.token({ role: "viewer", namespaceSelector: "team=a" });
  for (const replicas of ["2", "5"]) {
    const ask = ["fit", "--cpu=2", `--replicas=${replicas}`, "-n", "shop", "-o", "json"];
    const [whole, own] = [(await hub.cli(...ask)).stdout, (await as(hub, token, ...ask)).stdout];
    expect(whole).toMatch(/deployment\/secret\/(hidden|unseen)/);
    expect(own).not.toMatch(/secret|hidden|unseen|"like"/);
    expect(own).toContain("<another team>");
    const gist = (text) => JSON.parse(text).clusters.map(({ verdict, replicas }) => [verdict, replicas]);
    expect(gist(own)).toEqual(gist(whole));
  }
  const refusal = async (...args) => (await as(hub, token, "fit", "--cpu=1", ...args)).stderr;
  expect(await refusal()).toContain("give a namespace");
  expect((await refusal("-n", "secret")).replace("secret", "absent")).toBe(await refusal("-n", "absent"));
  expect(await refusal("-n", "shop", "--scale=deployment/secret/hidden=0")).toContain("only into your own namespaces");
  expect(await refusal("-n", "shop", "--without=a")).toContain("whole cluster");

  // A gate must not pass over a cluster that has only a part of the release.
  await joinedAgent(hub, "us", [node("a"), namespace("shop", "a"), namespace("blog", "a")]);
  const workloads = ["shop", "blog"].map((each) => ({
    namespace: each,
    kind: "pod",
    name: "p",
    replicas: 1,
    spec: { containers: [{ name: "a" }] },
  }));
  const { whyUnanswered } = await (await hub.fetch("fit/application", "POST", { workloads }, token)).json();
  expect(whyUnanswered.eu).toContain("have no blog in eu");
});

test("on call silences what it sees: several clusters, or one namespace", async ({ hub }) => {
  for (const [name, env] of [
    ["eu", "prod"],
    ["us", "prod"],
    ["lab", "dev"],
  ])
    await joinedAgent(hub, name, clusterOf(name, { shop: "a", ml: "b" }), {
      joinToken: await hub.token({ role: "join", labels: { env } }),
    });
  const silence = (token, ...args) => as(hub, token, "silence", "cluster", "--for=1h", ...args);
  const [viewer, prod, team] = await Promise.all(
    [{ role: "viewer" }, { role: "oncall", selector: "env=prod" }, { role: "oncall", namespaceSelector: "team=a" }].map(
      (each) => hub.token(each),
    ),
  );
  const silenced = async () =>
    (await listed(hub, "clusters")).flatMap(({ name, silence, namespaceSilences = {} }) => [
      ...(silence ? [name] : []),
      ...Object.keys(namespaceSilences).map((each) => `${name}/${each}`),
    ]);
  expect((await silence(viewer, "eu")).stderr).toContain("needs an admin or oncall token");
  expect((await silence(prod, "lab")).stderr).toContain("no cluster named");
  expect((await silence(prod, "eu", "-n", "shpo")).stderr).toContain("eu has no namespace named shpo");
  expect((await silence(team, "eu")).stderr).toContain("on call for only some namespaces of eu");
  expect((await silence(team, "eu", "-n", "ml")).stderr).toContain("eu has no namespace named ml");
  expect(await silence(prod, "-l", "env=none")).toMatchObject({ status: 1, stdout: "" });
  expect((await hub.fetch("silences", "PUT", { forMs: 1000 })).status).toBe(400);
  expect((await hub.fetch("clusters/eu/labels", "PATCH", { a: "b" }, prod)).status).toBe(403);
  expect(await silenced()).toEqual([]);

  expect((await silence(team, "-l", "env", "-n", "shop")).stdout).toMatch(/^namespace\/eu\/shop silenced until/);
  expect((await silence(prod, "-l", "env", "--reason=secret move")).stdout).toMatch(
    /^cluster\/eu .*\ncluster\/us .*\n$/,
  );
  expect(await silenced()).toEqual(["eu", "eu/shop", "lab/shop", "us", "us/shop"]);
  const seen = await as(hub, team, "describe", "cluster", "eu");
  expect(seen.stdout).toMatch(/by the cluster's operators\n.*the namespace shop/);
  expect(seen.stdout).not.toContain("secret");
  expect((await as(hub, team, "get", "problems")).stderr).toContain("shop in lab is silenced");
  expect((await silence(team, "lab", "-n", "shop", "--for=1m")).stderr).toMatch(
    /cuts short the silence by token \w+, until/,
  );
  await silence(team, "lab", "-n", "shop", "--for=0");
  expect(await silenced()).not.toContain("lab/shop");
});
