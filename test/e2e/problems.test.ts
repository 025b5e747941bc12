import { MINUTE } from "@fleetstat/core/model";
import {
  claim,
  crashLooping,
  kubeletAt,
  node,
  ownedBy,
  pod,
  quota,
  ReplayServer,
  restarted,
  running,
  sendJson,
  statusOf,
  until,
  waiting,
} from "@fleetstat/demo/local";
import { fleetstat } from "../harness/fleetstat.ts";
import { eventsOf, listed, printed } from "../harness/listings.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

const GI = 1024 ** 3;
const down = (name) => node(name, { conditions: { Ready: "False" } });
const replicas = (key, count, options) =>
  Array.from({ length: count }, (_, index) =>
    pod(`${key}-${index}`, { metadata: ownedBy("Deployment", key.split("/")[1]), ...options }),
  );
const storyOf = async (hub, kind) =>
  (await eventsOf(hub)).filter(({ problem }) => problem?.kind === kind).map(({ type }) => type);

test.concurrent("DNS down, images that cannot be pulled and pods that fit nowhere are three problems", async ({
  expect,
  sandbox,
  plane,
  hub,
}) => {
  plane.startScheduler();
  const taints = [{ key: "dedicated", value: "gpu", effect: "NoSchedule" }];
  const nodes = ["a", "b", "c"].map((name) =>
    node(name, { labels: { "topology.kubernetes.io/zone": `zone-${name}` }, spec: name === "c" ? { taints } : {} }),
  );
  await plane.create(...nodes);
  const daemons = ["a", "b", "c"].map((name) =>
    pod(`kube-system/kube-proxy-${name}`, {
      node: name,
      metadata: ownedBy("DaemonSet", "kube-proxy"),
      spec: { tolerations: [{ operator: "Exists" }] },
      status: running(60 * MINUTE),
    }),
  );
  const dns = (status) => replicas("kube-system/coredns", 2, { node: "a", status });
  await plane.create(
    ...daemons,
    ...dns(crashLooping(20 * MINUTE)),
    ...replicas("shop/web", 6, { node: "b", status: waiting("ImagePullBackOff", 20 * MINUTE, "s3cret") }),
    ...replicas("batch/crunch", 37, { requests: { cpu: "5" } }),
    ...replicas("batch/gated", 2, { spec: { schedulingGates: [{ name: "example.com/queue" }] } }),
  );
  const unschedulable = async () =>
    (await plane.request("GET", "/api/v1/namespaces/batch/pods")).items
      .flatMap(({ status }) => status.conditions ?? [])
      .filter(({ reason }) => reason === "Unschedulable");
  await expect.poll(unschedulable, { interval: 250 }).toHaveLength(37);

  const flags = ["--kubelet=off", "--problem-after=0"];
  await hub.startAgent("edge", plane, [...flags, "--checkin-interval=500h"]);
  const cluster = await hub.until("edge");
  const problems = await listed(hub, "problems");
  expect(cluster.health).toBe("Degraded");
  expect(problems).toMatchObject([
    { kind: "PodsFailing", subject: "deployment/kube-system/coredns", pods: { affected: 2, total: 2 } },
    { kind: "PodsFailing", subject: "deployment/shop/web", pods: { affected: 6, reason: "ImagePullBackOff" } },
    { kind: "PodsUnschedulable", subject: "deployment/batch/crunch", pods: { affected: 37, total: 37 } },
  ]);
  expect(problems[2].message).toMatch(/^37 of 37 pods .*0\/3 nodes are available: .*2 Insufficient cpu/);
  expect(JSON.stringify(cluster)).not.toMatch(/s3cret|example\.invalid/);
  expect(await printed(hub, "get", "problems")).toMatch(/coredns +2\dm\w* +2 of 2 pods .*CrashLoopBackOff/);
  const description = await printed(hub, "describe", "cluster", "edge");
  for (const { message } of problems) expect(description).toContain(message);

  const inspect = ["inspect", `--kubeconfig=${plane.kubeconfig}`, "--problems", ...flags, "-o", "json"];
  expect(JSON.parse((await fleetstat(sandbox, inspect)).stdout)).toEqual({
    health: "Degraded",
    items: problems.map(({ cluster: _cluster, ...problem }) => problem),
  });

  await plane.setStatus(dns(restarted(15 * MINUTE))[0]);
  const mended = await hub.until("edge", ({ health }) => health === "Healthy");
  expect(mended.problems.find(({ subject }) => subject.endsWith("coredns")).message).toMatch(/^1 of 2 pods/);
});

test.concurrent("a problem's start and end are reported at once, and its count waits for the check-in", async ({
  expect,
  sandbox,
  hub,
}) => {
  const web = (count, status) => replicas("shop/web", count, { node: "a", status });
  const server = await ReplayServer.start(sandbox, [node("a"), ...web(4, running(60 * MINUTE))]);
  await hub.startAgent("edge", server, ["--kubelet=off", "--checkin-interval=500h"]);
  await hub.until("edge");
  server.put(...web(1, crashLooping(20 * MINUTE)));
  const { revision } = await hub.until("edge", ({ problems }) => problems.length === 1);

  // A problem that takes seconds to ripen gives the agent time to send any report that the changes before it would cause.
  const ripening = waiting("ImagePullBackOff", 5 * MINUTE - 5000);
  server.put(...web(3, crashLooping(20 * MINUTE)), ...web(3, restarted(1000)));
  server.put(pod("shop/late", { node: "a", status: ripening }));
  const later = await hub.until("edge", ({ problems }) => problems.some(({ subject }) => subject.endsWith("late")));
  expect(later).toMatchObject({ revision: revision + 1, problems: [{ pods: { affected: 3, total: 4 } }, {}] });

  server.delete(pod("shop/late"));
  server.put(...web(4, running(60 * MINUTE)));
  await hub.until("edge", ({ problems }) => problems.length === 0);
  expect(await storyOf(hub, "PodsFailing")).toEqual([
    "ProblemOpened",
    "ProblemOpened",
    "ProblemResolved",
    "ProblemResolved",
  ]);
});

test.concurrent("get problems lists the fleet's worst first, filters them, and watches", async ({ expect, hub }) => {
  const full = quota("shop/q", { secrets: "4" }, { secrets: "4" });
  const eu = await joinedAgent(hub, "eu", [node("a"), node("b"), down("c"), full], { labels: { env: "prod" } });
  await joinedAgent(hub, "us", [down("a")], { labels: { env: "dev" } });
  await joinedAgent(hub, "well", [node("a")]);
  const found = async (...args) =>
    (await listed(hub, "problems", ...args)).map(
      ({ cluster, severity, subject }) => `${cluster} ${severity} ${subject}`,
    );
  const all = ["us Critical node/a", "eu Warning node/c", "eu Notice quota/shop/q"];
  expect(await found()).toEqual(all);
  expect(await found("--severity=warning")).toEqual(all.slice(0, 2));
  expect(await found("-l", "env=prod")).toEqual(all.slice(1));
  expect(await found("--cluster=us")).toEqual(all.slice(0, 1));
  expect(await hub.cli("get", "problems", "--cluster=well")).toMatchObject({ status: 0, stdout: "" });
  expect((await hub.cli("get", "problems", "--cluster=misspelt")).status).toBe(1);
  expect((await hub.cli("get", "problems", "--severity=bad")).stderr).toMatch(/critical.*warning.*notice/i);
  expect(await printed(hub, "get", "problems", "-o", "csv")).toMatch(
    /^cluster,stale,severity,kind,subject,since,message,silenced_until,silenced_by,silence_reason\r?\nus,false,Critical,NodeNotReady,node\/a,/,
  );

  const watcher = hub.startCli(["get", "problems", "-w"]);
  await watcher.until(() => watcher.stdout.includes("quota/shop/q"));
  await eu.report(statusOf([node("a"), down("b"), node("c"), full], "eu"));
  await watcher.until(() => watcher.stdout.includes("node/b") && watcher.stderr.includes("node/c"));
  expect(watcher.stdout.match(/quota\/shop\/q/g)).toHaveLength(1);
});

test.concurrent("a full volume is one problem everywhere, which opens and resolves once across a restart", async ({
  expect,
  sandbox,
  hub,
}) => {
  const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  const server = await ReplayServer.start(sandbox, [
    node("a", { status: kubeletAt("127.0.0.1", 1) }),
    claim("db/data", "100Gi"),
    pod("db/p", { node: "a", phase: "Running", spec: { volumes } }),
  ]);
  const kubelet = { usedGi: 93, answering: true };
  server.intercept = (url, response) => {
    if (!url.pathname.endsWith("/stats/summary")) return false;
    const bytes = {
      capacityBytes: 100 * GI,
      usedBytes: kubelet.usedGi * GI,
      availableBytes: (100 - kubelet.usedGi) * GI,
    };
    const volume = [{ name: "data", pvcRef: { name: "data", namespace: "db" }, ...bytes }];
    const summary = { node: {}, pods: [{ podRef: { name: "p", namespace: "db" }, volume }] };
    void until(() => kubelet.answering).then(() => sendJson(response, 200, summary));
    return true;
  };
  const start = () => hub.startAgent("edge", server, ["--stats-interval=200ms"]);
  const first = await start();
  await hub.until("edge", ({ problems }) => problems.some(({ kind }) => kind === "VolumeFull"));

  const problems = await listed(hub, "problems");
  expect(problems).toMatchObject([{ subject: "volume/db/data", message: expect.stringContaining("93%") }]);
  expect(await listed(hub, "clusters", "--problems")).toMatchObject([
    { name: "edge", health: "Healthy", problemSummary: { warning: 1, worst: [{ message: problems[0].message }] } },
  ]);
  const description = await printed(hub, "describe", "cluster", "edge");
  const [, section] = /^Problems:(.*?)^\S/ms.exec(description);
  expect(section.trim().split("\n")).toEqual([expect.stringContaining(problems[0].message)]);

  await first.stop();
  const { lastConfirmed } = await hub.until("edge", ({ connected }) => !connected);
  kubelet.answering = false;
  await start();
  const unmeasured = await hub.until("edge", (cluster) => cluster.lastConfirmed > lastConfirmed);
  expect(unmeasured.problems).toContainEqual(expect.objectContaining({ kind: "VolumeFull" }));
  kubelet.answering = true;
  await hub.until("edge", ({ status }) => status.volumes["db/data"].full);
  kubelet.usedGi = 40;
  await hub.until("edge", (cluster) => cluster.problems.length === 0);
  expect(await storyOf(hub, "VolumeFull")).toEqual(["ProblemOpened", "ProblemResolved"]);
});

test.concurrent("an unreadable object that is mended opens once and resolves once", async ({
  expect,
  sandbox,
  hub,
}) => {
  const asking = (cpu) => pod("absurd", { node: "a", requests: { cpu } });
  const server = await ReplayServer.start(sandbox, [node("a")]);
  await hub.startAgent("edge", server, ["--kubelet=off", "--checkin-interval=500h"]);
  await hub.until("edge");
  server.put(asking("1e99"));
  const { problems } = await hub.until("edge", (cluster) => cluster.problems.length > 0);
  expect(problems).toMatchObject([{ kind: "ObjectUnreadable", subject: "pod/default/absurd" }]);
  server.put(asking("1"));
  await hub.until("edge", (cluster) => cluster.problems.length === 0);
  expect(await storyOf(hub, "ObjectUnreadable")).toEqual(["ProblemOpened", "ProblemResolved"]);
});
