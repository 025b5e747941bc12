import { mergeEvents } from "@fleetstat/core/format";
import { DAY, HOUR, MINUTE } from "@fleetstat/core/model";
import { claim, node, pod, recordPast, statusOf } from "@fleetstat/demo/local";
import { openBackend } from "@fleetstat/hub";
import { sparkline } from "../../packages/cli/src/views/history.ts";
import { pruneEvents, recordEvents } from "../../packages/hub/src/events/log.ts";
import { pruneHistory } from "../../packages/hub/src/history/deletion.ts";
import { readHistory } from "../../packages/hub/src/history/reading.ts";
import { Recorder } from "../../packages/hub/src/history/recorder.ts";
import { TestHub } from "../harness/fleetstat.ts";
import { startReplicas } from "../harness/postgres.ts";
import { Relay } from "../harness/relay.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

const rack = (down) =>
  statusOf(
    Array.from({ length: 1200 }, (_, index) =>
      node(`n${index}`, { conditions: { Ready: index < down ? "False" : "True" } }),
    ),
    "edge",
  );

test.concurrent.for(["one hub", "three replicas"])(
  "%s records each transition once, and a rack that fails as one event",
  async (setup, { expect, sandbox, postgres }) => {
    const flags = ["--offline-after=15s"];
    const hubs =
      setup === "one hub"
        ? [await TestHub.start(sandbox, flags)]
        : await startReplicas(sandbox, await postgres.database(), 3, flags);
    const [hub, reader] = [hubs[0], hubs.at(-1)];
    const { url } = await Relay.start(sandbox, ...hubs.map(({ port }) => port));
    const agent = await joinedAgent(hub, "edge", rack(0), { url });
    const watcher = reader.startCli(["get", "events", "-w"]);
    await watcher.until(() => watcher.stdout.includes("Joined"));
    for (const down of [120, 380, 500]) await agent.report(rack(down));
    await hub.restart("SIGKILL");
    await agent.report({ ...rack(0), cluster: { id: "edge", version: "v1.35.0" } });
    await agent.stop();
    await watcher.until(() => watcher.stdout.includes("Healthy to Offline"));
    expect(watcher.stdout.split("Joined")).toHaveLength(2);

    await hub.restart("SIGTERM");
    const { items } = JSON.parse(
      (await reader.cli("get", "events", "--cluster=edge", "--since=1h", "-o", "json")).stdout,
    );
    const counts = (type) => items.filter((event) => event.type === type).map(({ nodes }) => nodes.count);
    expect([counts("NodesNotReady"), counts("NodesRecovered")]).toEqual([[120, 260, 120], [500]]);
    const ofProblems = (type) => items.filter((event) => event.type === type && event.problem.kind === "NodeNotReady");
    const subjects = (type) =>
      ofProblems(type)
        .map(({ problem }) => problem.subject)
        .sort();
    expect(subjects("ProblemResolved")).toEqual([...new Set(subjects("ProblemOpened"))]);
    expect(
      mergeEvents(items)
        .filter(({ problem }) => !problem)
        .map(({ type, message }) => `${type}: ${message}`),
    ).toEqual([
      "Joined: enrolled",
      "HealthChanged: Pending to Healthy",
      "NodesNotReady: 500 nodes not ready: n0, n1, n2 and 497 more",
      expect.stringMatching(/^ConditionChanged: NodesReady is False/),
      "HealthChanged: Healthy to Degraded",
      expect.stringMatching(/^NodesRecovered: 500 nodes ready again/),
      expect.stringMatching(/^ConditionChanged: NodesReady is True/),
      "VersionChanged: Kubernetes went from v1.34.3 to v1.35.0",
      "HealthChanged: Degraded to Healthy",
      "HealthChanged: Healthy to Offline",
    ]);
    expect([(await hub.cluster("edge")).health, (await reader.api("events?since=1ms")).items]).toEqual(["Offline", []]);
  },
);

test.concurrent.for(["SQLite", "PostgreSQL"])(
  "on %s, history thins with age and stops growing, and so do events",
  async (engine, { expect, sandbox, postgres }) => {
    const backend = await openBackend({
      dataDir: sandbox.path("data"),
      databaseUrl: engine === "SQLite" ? undefined : await postgres.database(),
    });
    sandbox.defer(() => backend.close());
    await backend.engine.exclusively(async (db) => {
      const recorder = new Recorder(db);
      const { resources } = statusOf([node("a")]);
      const subjects = [{ name: "edge", resources, readVolumes: () => [] }];
      const rows = async (table) =>
        (
          await db
            .selectFrom(table)
            .select(({ fn }) => fn.countAll().as("rows"))
            .executeTakeFirst()
        ).rows;
      let now = 20_000 * DAY;
      const rowsAfter = async (days) => {
        for (
          const end = now + days * DAY;
          now < end;
          now += end - now > 15 * DAY ? DAY : end - now > 2 * DAY ? 2 * HOUR : 5 * MINUTE
        )
          await recorder.record(subjects, now);
        await pruneHistory(db, now - 1);
        return rows("samples");
      };
      // A year of days, two weeks of the other two-hour steps, and a day of the other quarter hours.
      for (const days of [400, 30]) expect(await rowsAfter(days)).toBe(365 + 14 * 11 + 12 * 7);
      const points = async (sinceMs) => (await readHistory(db, ["edge"], undefined, sinceMs, now)).items.length;
      expect([await points(DAY), await points(7 * DAY), await points(999 * DAY)]).toEqual([96, 84, 365]);

      await recordEvents(
        db,
        Array.from({ length: 1300 }, (_, index) => ({
          cluster: index < 1200 ? "noisy" : "quiet",
          type: "T",
          severity: "Normal",
          message: "",
        })),
        Date.now(),
      );
      await pruneEvents(db, Date.now());
      expect(await rows("events")).toBe(1100);
      await pruneEvents(db, Date.now() + 31 * DAY);
      expect(await rows("events")).toBe(0);
    });
  },
);

test.concurrent("history keeps its gaps, and gives days until full", async ({ expect, sandbox }) => {
  const statusAt = (daysAgo) => {
    const status = statusOf(
      [
        node("a", { resources: { cpu: "100" } }),
        pod("p", { node: "a", requests: { cpu: `${Math.round(60_000 - 2000 * daysAgo)}m` } }),
        claim("db/data", "100Gi"),
      ],
      "edge",
    );
    const usedMi = Math.round(1024 * (80 - 4 * daysAgo));
    Object.assign(status.volumes["db/data"], {
      used: `${usedMi}Mi`,
      available: `${102_400 - usedMi}Mi`,
      percent: usedMi / 1024,
    });
    return status;
  };
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 7, (daysAgo) => (daysAgo > 3 && daysAgo < 4 ? {} : { edge: statusAt(daysAgo) }));
  const hub = await TestHub.start(sandbox, [], dataDir);
  await joinedAgent(hub, "edge", statusAt(0));

  expect((await hub.cluster("edge")).forecast).toEqual({
    cpu: 20,
    volumes: { "db/data": 5 },
    limits: { cpu: 100, memory: 16 * 2 ** 30 },
  });
  expect((await hub.cli("get", "volumes")).stdout).toMatch(/FULL IN.*\n.*db\/data .* 5d /);
  await hub.until("edge", ({ problems }) => problems.length > 0);
  expect((await hub.cli("describe", "cluster", "edge")).stdout).toMatch(
    /Runs out: +cpu in 20d[\s\S]*Warning +volume\/db\/data +full in 5d/,
  );
  const { items, stepSeconds } = JSON.parse(
    (await hub.cli("get", "history", "edge", "--since=7d", "-o", "json")).stdout,
  );
  const points = items.map(({ time, requested }) => [
    Date.parse(time),
    Number.parseInt(requested.cpu, 10) / (requested.cpu.endsWith("m") ? 1000 : 1),
  ]);
  expect(sparkline(points, stepSeconds * 1000, points[0][0], points.at(-1)[0])).toMatch(/^[▆▇]+ {5,6}[▇█]+█$/);
  expect((await hub.cli("get", "history", "--volume=db/data", "-o", "csv")).stdout).toMatch(
    /^time,used,usable\n[^,]+,\d+,107374182400\n/,
  );

  await hub.cli("delete", "cluster", "edge");
  await joinedAgent(hub, "edge", statusAt(0));
  await expect.poll(async () => (await hub.api("history?since=7d")).items).toHaveLength(1);
});
