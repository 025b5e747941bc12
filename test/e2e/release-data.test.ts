/** What users stored with a release opens whole. Later versions may add to it, so nothing here asks for equality. */

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { DAY, parseDuration, sumOf } from "@fleetstat/core/model";
import { node, ReplayServer, sendJson, statusOf } from "@fleetstat/demo/local";
import { openBackend } from "@fleetstat/hub";
import { describe } from "vitest";
import { readHistory } from "../../packages/hub/src/history/reading.ts";
import { fleetstat, startFleetstat, TestHub } from "../harness/fleetstat.ts";
import { readRelease, restoreConfiguredRelease, restoreRelease, restoreUnmoved } from "../harness/release.ts";
import { ReleasedAgent, reconnectFleet } from "../harness/released-agent.ts";
import { test } from "../harness/testing.ts";

function writeAtHome(sandbox, path, text) {
  const file = join(sandbox.dir, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o600 });
}

/** The hub works these out from the time and from who is connected. They were not stored. */
const storedPart = (answer) => {
  const {
    health,
    stale,
    connected,
    lastSeen,
    lastConfirmed,
    problems,
    problemSummary,
    forecast,
    daysUntilFull,
    ...stored
  } = answer;
  return stored;
};

const amongReleased = (items, released) => items.filter(({ id }) => released.some((each) => each.id === id));

const untilReady = (hub) => hub.program.until(async () => (await hub.fetch("/readyz")).ok);

const withCookie = async (hub, path, cookie) =>
  (await fetch(`${hub.url}/api/v1/${path}`, { headers: { cookie, "x-fleetstat-page": "1" } })).json();

describe.concurrent.for([
  ["schema-4", "sqlite"],
  ["schema-4", "postgres"],
  ["schema-6", "sqlite"],
  ["schema-6", "postgres"],
])("with the %s database on %s", ([release, engine]) => {
  async function openRelease(sandbox, postgres, args = []) {
    const database = await restoreRelease(sandbox, release, engine === "postgres" ? postgres : undefined);
    const hub = await TestHub.start(sandbox, [...database.args, ...args], database.dataDir);
    return { hub, database, contents: database.contents };
  }

  async function openReadyRelease(sandbox, postgres) {
    const opened = await openRelease(sandbox, postgres);
    await untilReady(opened.hub);
    return opened;
  }

  test("every cluster, document, label, token, event and sample reads as it was", async ({
    expect,
    sandbox,
    postgres,
  }) => {
    const { hub, contents } = await openReadyRelease(sandbox, postgres);
    for (const released of contents.clusters) {
      const cluster = await hub.cluster(released.name);
      expect(cluster).toMatchObject(storedPart(released));
      expect([released.health, "Offline"]).toContain(cluster.health);
    }
    for (const [list, released] of Object.entries(contents.lists)) {
      const { items } = await hub.api(list);
      expect(items, list).toHaveLength(released.length);
      for (const entry of released) {
        const found = items.find(({ cluster, name }) => cluster === entry.cluster && name === entry.name);
        expect(found, list).toMatchObject(storedPart(entry));
      }
    }
    for (const list of ["tokens", "events"]) {
      expect(amongReleased((await hub.api(list)).items, contents[list])).toMatchObject(
        // Reading the list uses a token.
        contents[list].map(({ lastUsed, ...stored }) => stored),
      );
    }
    // Moving the samples can put two into one step, so their figures are compared in the next test.
    const samplesIn = ({ items }) => sumOf(items, ({ clusters }) => clusters);
    for (const [query, released] of Object.entries(contents.history))
      expect(samplesIn(await hub.api(`history?${query}`)), query).toBeGreaterThanOrEqual(samplesIn(released));
  });

  test("history has each point at its time, with its figures", async ({ expect, sandbox, postgres }) => {
    const { dataDir, args, contents } = await restoreUnmoved(
      sandbox,
      release,
      engine === "postgres" ? postgres : undefined,
    );
    const backend = await openBackend({ dataDir, databaseUrl: args[0]?.replace("--database-url=", "") });
    sandbox.defer(() => backend.close());
    for (const [query, released] of Object.entries(contents.history)) {
      const { cluster, volume, since } = Object.fromEntries(new URLSearchParams(query));
      const read = await readHistory(backend.engine.db, [cluster], volume, parseDuration(since), contents.writtenAtMs);
      expect(read, query).toMatchObject(released);
    }
  });

  test("each label keeps its source, each secret its rights, and a revoked agent stays out", async ({
    expect,
    sandbox,
    postgres,
  }) => {
    const { hub, database, contents } = await openReadyRelease(sandbox, postgres);
    const { admin, viewer, join: joinToken } = contents.secrets;
    const unlabelled = await hub.api("clusters/healthy/labels", "PATCH", { region: null, owner: null });
    expect(unlabelled.labels).toMatchObject({ region: "eu", env: "prod", owner: "agent", tier: "gold" });

    const answerTo = async (path, token) => (await hub.fetch(path, "GET", undefined, token)).status;
    expect(await answerTo("tokens", admin)).toBe(200);
    expect(await answerTo("fleet", viewer)).toBe(200);
    expect(await answerTo("tokens", viewer)).toBe(403);
    expect(await answerTo("fleet", joinToken)).toBe(403);
    const enrolment = { name: "new", clusterId: "new", credential: `fsa_${"n".repeat(43)}` };
    expect((await hub.fetch("/agent/enrol", "POST", enrolment, joinToken)).ok).toBe(true);
    expect((await hub.cluster("new")).labels).toMatchObject({ region: "eu", env: "prod" });

    expect(await withCookie(hub, "hub", contents.cookie)).toMatchObject({ token: { role: "viewer" } });

    await expect(ReleasedAgent.connect(hub, contents.revokedAgent)).rejects.toThrow(/^Revoked:/);
    await reconnectFleet(hub, database);
    for (const { name, health, revision } of contents.clusters.filter(({ connected }) => connected)) {
      await expect.poll(() => hub.cluster(name)).toMatchObject({ health, revision, connected: true, stale: false });
    }
  });

  test("today's agent connects with the released credential, from a file or a Secret, and no join token", async ({
    expect,
    sandbox,
    postgres,
  }) => {
    const { hub, contents } = await openReadyRelease(sandbox, postgres);
    writeAtHome(
      sandbox,
      ".local/state/fleetstat/agents/healthy/credential",
      readRelease(release, `${engine}/credential`),
    );
    const secret = JSON.parse(readRelease(release, `${engine}/credential-secret.json`));
    const storeFlags = { healthy: [], troubled: [`--credential-secret=${secret.metadata.name}`] };

    const reportAgain = async ({ name, clusterId }) => {
      const cluster = await ReplayServer.start(sandbox, [node("upgraded")]);
      cluster.id = clusterId;
      cluster.intercept = ({ pathname }, response) =>
        pathname.endsWith(`/secrets/${secret.metadata.name}`) && sendJson(response, 200, secret);
      const flags = [`--hub=${hub.url}`, `--name=${name}`, `--kubeconfig=${cluster.kubeconfig}`, ...storeFlags[name]];
      const agent = startFleetstat(sandbox, ["agent", ...flags, "--initial-delay=0", "--kubelet=off"]);
      await agent.until(async () => (await hub.cluster(name)).status.nodes.upgraded);
      const { enrolled } = contents.clusters.find((each) => each.name === name);
      expect(await hub.cluster(name)).toMatchObject({ enrolled, connected: true });
    };
    await Promise.all(contents.agents.filter(({ name }) => storeFlags[name]).map(reportAgain));
  });

  test("today's CLI uses the released login, which pins the hub's stored CA", async ({ expect, sandbox, postgres }) => {
    const { hub } = await openRelease(sandbox, postgres, ["--tls=auto"]);
    const login = readRelease(release, `${engine}/login.json`).replace(/127\.0\.0\.1:\d+/, `127.0.0.1:${hub.port}`);
    writeAtHome(sandbox, ".config/fleetstat/login.json", login);
    // Polled, because a hub on PostgreSQL may listen before it is ready.
    await expect
      .poll(() => fleetstat(sandbox, ["get", "clusters"]))
      .toMatchObject({ status: 0, stdout: expect.stringContaining("troubled") });
  });
});

describe.concurrent.for(["sqlite", "postgres"])("with the schema-6 database on %s and its configuration", (engine) => {
  async function openConfigured(sandbox, postgres) {
    const database = await restoreConfiguredRelease(sandbox, engine === "postgres" ? postgres : undefined);
    const hub = await TestHub.start(sandbox, database.args, database.dataDir);
    await untilReady(hub);
    return { hub, database, agents: await reconnectFleet(hub, database), ...database };
  }

  test("the problems are the same, and a scope holds for a token and for a person", async ({
    expect,
    sandbox,
    postgres,
  }) => {
    const { hub, contents } = await openConfigured(sandbox, postgres);
    const headline = ({ cluster, severity, kind, subject }) => [cluster, severity, kind, subject].join(" ");
    await expect
      .poll(async () => (await hub.api("problems")).items.map(headline).sort())
      .toEqual(contents.problems.map(headline).sort());

    // The cluster "gpu" has the label too, but from its own agent.
    const onlyTheirs = { items: [{ name: "healthy" }] };
    const { scoped, forgetful } = contents.secrets;
    expect(await (await hub.fetch("clusters", "GET", undefined, scoped)).json()).toMatchObject(onlyTheirs);
    expect((await hub.fetch("clusters/troubled", "GET", undefined, scoped)).status).toBe(404);
    expect(await withCookie(hub, "clusters", contents.personCookie)).toMatchObject(onlyTheirs);
    expect((await withCookie(hub, "hub", contents.personCookie)).token.person).toBe("Payments on call");

    const enrolment = { name: "ci-2", clusterId: "ci-2", credential: `fsa_${"n".repeat(43)}` };
    await hub.fetch("/agent/enrol", "POST", enrolment, forgetful);
    expect((await hub.cluster("ci-2")).forgetAfterMs).toBe(7 * DAY);
  });

  test("waiting notifications go out under their ids, open alerts are resolved, and a silence holds", async ({
    expect,
    sandbox,
    postgres,
  }) => {
    const { hub, contents, agents, tickets, chat, pager } = await openConfigured(sandbox, postgres);
    const { taken, waiting } = contents.webhook;
    await expect.poll(() => tickets.taken).toMatchObject(waiting);
    await expect.poll(() => chat.messages.join()).toContain("deployment/shop/web");
    await expect.poll(() => pager[0]).toMatchObject({ labels: { alertname: "AgentRevoked", cluster: "retired" } });

    const troubled = agents.find(({ identity }) => identity.name === "troubled");
    await troubled.report({ digest: "mended", status: statusOf([node("n1")], troubled.identity.clusterId) });
    await hub.api("clusters/retired", "DELETE");
    const idsOf = (hooks, type) => hooks.filter((hook) => hook.type === type).map(({ data }) => data.id);
    const ended = idsOf([...taken, ...waiting], "problem.resolved");
    const open = idsOf([...taken, ...waiting], "problem.opened").filter((id) => !ended.includes(id));
    expect(open).toHaveLength(4);
    const since = () => tickets.taken.slice(waiting.length);
    await expect.poll(() => idsOf(since(), "problem.resolved").sort()).toEqual(open.sort());
    expect(idsOf(since(), "problem.opened")).toEqual([]);

    await hub.cli("silence", "cluster", "gpu", "--for=0");
    await expect.poll(() => tickets.story.at(-1)).toBe("problem.opened gpu deployment/ml/serve");
  });
});
