import { writeFileSync } from "node:fs";
import { DAY } from "@fleetstat/core/model";
import { freePort, node, statusOf } from "@fleetstat/demo/local";
import { describe } from "vitest";
import { fleetstat, startFleetstat, TestHub } from "../harness/fleetstat.ts";
import { eventsOf, listed, printed } from "../harness/listings.ts";
import { startReplicas } from "../harness/postgres.ts";
import { Alertmanager, startChat, WebhookReceiver, writeConfig } from "../harness/receivers.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

const NAMES = ["a", "b", "c", "d", "e"];
const nodes = (...down) =>
  NAMES.map((name) => node(name, { conditions: { Ready: down.includes(name) ? "False" : "True" } }));
const hubProblems = async (hub) => (await hub.api("hub")).problems;

async function hubWith(sandbox, notify, ...args) {
  const file = writeConfig(sandbox.path("config.yaml"), { notify });
  return { file, hub: await TestHub.start(sandbox, [`--config=${file}`, ...args]) };
}

describe.concurrent("notifications", () => {
  test.for(["SQLite", "PostgreSQL"])(
    "on %s they come in order and keep their ids, through a receiver that is down and a hub that is killed",
    async (engine, { sandbox, postgres, expect }) => {
      const [hook, chat, alertmanager] = await Promise.all([
        WebhookReceiver.start(sandbox),
        startChat(sandbox),
        Alertmanager.start(sandbox),
      ]);
      const file = writeConfig(sandbox.path("config.yaml"), {
        notify: [
          { name: "tickets", after: "0", webhook: hook.config },
          { name: "chat", after: "0", slack: { url: chat.url } },
          { name: "pager", after: "0", alertmanager: { urls: [alertmanager.url] } },
        ],
      });
      const args = [`--config=${file}`, "--public-url=https://fleet.example.com"];
      const hubs =
        engine === "SQLite"
          ? [await TestHub.start(sandbox, args)]
          : await startReplicas(sandbox, await postgres.database(), 2, args);
      const leads = ({ program }) => hubs.length === 1 || program.stderr.includes("this replica leads");
      await expect.poll(() => hubs.some(leads)).toBe(true);
      const leader = hubs.find(leads);
      const hub = hubs.find((each) => each !== leader) ?? leader;
      const agent = await joinedAgent(hub, "edge", nodes(), { labels: { "example.com/env": "prod" } });
      const report = (...down) => agent.report(statusOf(nodes(...down), "edge"));
      const firing = async () => (await alertmanager.firing()).map(({ labels }) => labels.subject).sort();

      hook.status = 503;
      await report("a");
      await expect.poll(() => hubProblems(hub)).toEqual(["cannot notify tickets: it answered HTTP 503"]);
      await expect
        .poll(() => alertmanager.firing())
        .toMatchObject([
          {
            labels: { alertname: "NodeNotReady", severity: "warning", cluster: "edge", label_example_com_env: "prod" },
            generatorURL: "https://fleet.example.com/#/clusters/edge",
          },
        ]);
      await expect
        .poll(() => chat.messages[0])
        .toMatch(/^\*Warning\* <https:\S+\/clusters\/edge\|edge> Node not ready `node\/a`, since/);

      for (const each of hubs) {
        const metrics = await (await each.fetch("/metrics")).text();
        expect(metrics).toContain('fleetstat_hub_notifications_waiting{receiver="tickets"} 1\n');
        expect(metrics).toContain('fleetstat_hub_notifications_set_aside{receiver="tickets"} 0\n');
        expect(Number(/delay_seconds\{receiver="tickets"\} (.+)/.exec(metrics)[1])).toBeGreaterThan(0);
      }

      // The hub dies with a request in flight, and the moment after it has stored a change.
      hook.status = undefined;
      const attempts = hook.attempts.length;
      await expect.poll(() => hook.attempts.length).toBeGreaterThan(attempts);
      await alertmanager.program.stop("SIGKILL");
      await report("a", "b");
      await report("b");
      await leader.program.stop("SIGKILL");
      hook.status = 200;
      await alertmanager.start();
      if (hub === leader) await hub.start();

      const story = ["problem.opened edge node/a", "problem.opened edge node/b", "problem.resolved edge node/a"];
      await expect.poll(() => hook.story).toEqual(story);
      expect(new Set(hook.attempts.map(({ id }) => id)).size).toBe(3);
      expect(hook.taken[2].data).toMatchObject({
        id: hook.taken[0].id,
        kind: "NodeNotReady",
        labels: { "example.com/env": "prod" },
      });
      await expect.poll(firing).toEqual(["node/b"]);
      await report();
      await expect.poll(firing).toEqual([]);
      await expect.poll(() => hook.story).toEqual([...story, "problem.resolved edge node/b"]);
      await expect.poll(() => chat.messages.join("\n")).toMatch(/\*Resolved\* .*node\/b/);
      await expect.poll(() => hubProblems(hub)).toEqual([]);
      for (const { program } of hubs) expect(program.stderr).not.toMatch(/hush|whsec/);
    },
  );

  test.for(["SQLite", "PostgreSQL"])(
    "on %s they go on through a clock that is set back a day, a refusal, a rename and a removal",
    async (engine, { sandbox, postgres, expect }) => {
      const [hook, alertmanager] = await Promise.all([WebhookReceiver.start(sandbox), Alertmanager.start(sandbox)]);
      const named = (name) => ({
        notify: [
          { name, after: "2s", webhook: hook.config },
          { name: "pager", after: "2s", alertmanager: { urls: [alertmanager.url] } },
        ],
      });
      const file = writeConfig(sandbox.path("config.yaml"), named("old"));
      const database = engine === "SQLite" ? [] : [`--database-url=${await postgres.database()}`];
      const hub = new TestHub(sandbox, sandbox.path("hub"), await freePort(), [`--config=${file}`, ...database]);
      const trigger = sandbox.path("set-back");
      const setsBack = `const { now } = Date;
setInterval(() => {
  if (require("node:fs").existsSync(${JSON.stringify(trigger)})) Date.now = () => now() - ${DAY};
}, 50).unref();`;
      const env = { NODE_OPTIONS: `--require=${sandbox.file("clock.cjs", setsBack)}` };
      await hub.start(startFleetstat(sandbox, hub.command, { env }));
      await expect.poll(async () => (await hub.fetch("/metrics")).text()).toContain('{receiver="old"}');
      hook.refuses = ({ data }) => data.subject === "node/a";
      const agent = await joinedAgent(hub, "edge", nodes("a", "b"));
      writeFileSync(trigger, "");

      await expect.poll(() => hub.program.stderr).toContain("the clock has jumped");
      await expect.poll(() => hook.story).toEqual(["problem.opened edge node/b"]);
      await expect.poll(() => alertmanager.firing()).toHaveLength(2);
      writeConfig(file, named("new"));
      await expect
        .poll(() => hubProblems(hub))
        .toEqual([expect.stringMatching(/set aside 1 .* for new.* 422 .*node\/a/)]);
      await agent.report(statusOf(nodes(), "edge"));
      await expect.poll(() => hook.story.slice(1)).toEqual(["problem.resolved edge node/b"]);
      hook.refuses = undefined;
      await expect
        .poll(() => hook.story.slice(2))
        .toEqual(["problem.opened edge node/a", "problem.resolved edge node/a"]);
      await expect.poll(() => alertmanager.firing()).toEqual([]);
      await expect.poll(() => hubProblems(hub)).toEqual([]);

      await agent.report(statusOf(nodes("c"), "edge"));
      await expect.poll(async () => [hook.story.length, (await alertmanager.firing()).length]).toEqual([5, 1]);
      writeConfig(file, { notify: [] });
      await expect.poll(() => hook.story.slice(5)).toEqual(["problem.resolved edge node/c"]);
      await expect.poll(() => alertmanager.firing()).toEqual([]);
    },
  );

  test("an Alertmanager that has lost its alerts is told again, and a replica that is down is named by its place", async ({
    sandbox,
    expect,
  }) => {
    const [first, second] = [await Alertmanager.start(sandbox), await Alertmanager.start(sandbox)];
    const { hub } = await hubWith(sandbox, [
      { name: "pager", after: "0", alertmanager: { urls: [first.url, `${second.url}/api/v2/alerts`] } },
    ]);
    await second.program.stop("SIGKILL");
    await joinedAgent(hub, "edge", nodes("a"));
    await expect.poll(() => first.firing()).toHaveLength(1);
    await expect
      .poll(() => hubProblems(hub))
      .toEqual(["reaches only some of pager: address 2 of 2: it refused the connection"]);
    await second.start();
    await expect.poll(() => second.firing()).toHaveLength(1);
    await expect.poll(() => hubProblems(hub)).toEqual([]);
    expect(await printed(hub, "notify", "test", "pager")).toBe("receiver/pager took the test\n");
    expect((await first.firing()).map(({ labels }) => labels.alertname).sort()).toEqual(["NodeNotReady", "Test"]);
  });

  test("a storm is a few chat messages, and every one of its problems for a webhook", async ({ sandbox, expect }) => {
    const [hook, chat] = [await WebhookReceiver.start(sandbox), await startChat(sandbox)];
    const { hub } = await hubWith(sandbox, [
      { name: "chat", after: "0", slack: { url: chat.url } },
      { name: "tickets", after: "0", webhook: hook.config },
    ]);
    const dead = Array.from({ length: 50 }, (_, index) => node(`n${index}`, { conditions: { Ready: "False" } }));
    await Promise.all(Array.from({ length: 20 }, (_, index) => joinedAgent(hub, `edge-${index}`, dead)));
    const total = (await hub.api("problems?severity=warning&offset=0")).total;
    const told = () => chat.messages.reduce((sum, text) => sum + Number(/^\*(\d+) problems opened/.exec(text)[1]), 0);
    expect(total).toBeGreaterThanOrEqual(1000);
    await expect.poll(told).toBe(total);
    expect(chat.messages.length).toBeLessThanOrEqual(5);
    await expect.poll(() => hook.story.length).toBe(total);
  });

  test("a wrong file stops the hub, a changed one is taken, and a wrong change keeps the last good one", async ({
    sandbox,
    expect,
  }) => {
    const WRONG = "notify:\n  - name: chat\n    slak: { url: https://example.com/hush }\n";
    const wrong = await fleetstat(sandbox, [
      "hub",
      "--listen=127.0.0.1:0",
      `--config=${sandbox.file("wrong.yaml", WRONG)}`,
    ]);
    expect([wrong.status, wrong.stderr]).toEqual([
      1,
      expect.stringMatching(/wrong.yaml, line 3: notify\[0\].slak: is not a known key; .*slack.*\n$/),
    ]);

    const hook = await WebhookReceiver.start(sandbox);
    const { hub, file } = await hubWith(sandbox, []);
    const agent = await joinedAgent(hub, "edge", nodes("a"));
    expect((await hub.cli("notify", "test", "tickets")).stderr).toMatch(
      /no receiver named "tickets"; the hub has none/,
    );
    const good = { notify: [{ name: "tickets", after: "0", webhook: hook.config }] };
    writeConfig(file, good);
    await expect.poll(() => hook.story).toEqual(["problem.opened edge node/a"]);

    writeConfig(file, WRONG);
    await expect
      .poll(async () => (await hub.cli("get", "problems")).stderr)
      .toMatch(/keeps its last good configuration: .*line 3/);
    expect(await (await hub.fetch("/metrics")).text()).toContain("fleetstat_hub_problems 1");
    await agent.report(statusOf(nodes(), "edge"));
    await expect.poll(() => hook.story).toHaveLength(2);
    writeConfig(file, good);
    await expect.poll(() => hubProblems(hub)).toEqual([]);

    await printed(hub, "notify", "test", "tickets");
    expect(hook.story.slice(2)).toEqual(
      ["opened", "resolved"].map((type) => `problem.${type} fleetstat-test receiver/tickets`),
    );
    hook.status = 302;
    expect(await hub.cli("notify", "test", "tickets")).toMatchObject({
      status: 1,
      stderr: "error: cannot notify tickets: it answered HTTP 302, a redirect, which is not followed\n",
    });
    hook.status = 410;
    await agent.report(statusOf(nodes("b"), "edge"));
    await expect.poll(() => hubProblems(hub)).toEqual([expect.stringContaining("HTTP 410, so nothing is sent until")]);
  });

  test("a silence shows with who and why, and a cluster that comes and goes pages nobody", async ({
    sandbox,
    expect,
  }) => {
    const hook = await WebhookReceiver.start(sandbox);
    const { hub } = await hubWith(
      sandbox,
      [{ name: "tickets", after: "0", webhook: hook.config }],
      "--offline-after=2s",
    );
    const token = await hub.token({ role: "admin", description: "the night shift" });
    const agent = await joinedAgent(hub, "edge", nodes(), { labels: { env: "prod" } });
    expect((await hub.cli("silence", "cluster", "edge")).status).toBe(2);
    const silenced = await printed(
      hub,
      "silence",
      "cluster/edge",
      "--for=2h",
      "--reason==kernel upgrade",
      `--token=${token}`,
    );
    expect(silenced).toMatch(/^cluster\/edge silenced until .* UTC\n$/);
    await agent.report(statusOf(nodes("a"), "edge"));
    for (const args of ["get clusters", "get problems", "describe cluster edge"])
      expect(Object.values(await hub.cli(...args.split(" "))).join()).toMatch(
        /for (2h|11\dm) more, by the night shift \(token \w+\): =kernel upgrade/,
      );
    expect(await printed(hub, "get", "clusters", "-o", "csv")).toContain(",'=kernel upgrade");
    expect((await eventsOf(hub, { type: "Silenced" }))[0].by).toMatch(/^the night shift/);

    const joinToken = (await printed(hub, "create", "token", "--role=join", "--forget-after=2s")).trim();
    const ci = await joinedAgent(hub, "ci", nodes(), { joinToken });
    const metrics = await (await hub.fetch("/metrics")).text();
    for (const line of [
      'silenced{cluster="edge"} 1',
      'labels{cluster="edge",label_env="prod"} 1',
      'ephemeral{cluster="ci"} 1',
    ])
      expect(metrics).toContain(`fleetstat_cluster_${line}`);
    await ci.stop();
    await expect.poll(async () => (await hub.fetch("clusters/ci")).status).toBe(404);

    expect(hook.story).toEqual([]);
    expect(await printed(hub, "silence", "cluster", "edge", "--for=0")).toBe("cluster/edge is not silenced\n");
    await expect.poll(() => hook.story).toEqual(["problem.opened edge node/a"]);
    expect((await listed(hub, "clusters"))[0].silence).toBeUndefined();
  });
});
