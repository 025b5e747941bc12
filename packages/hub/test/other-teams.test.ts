/** What one team can learn of another's cluster, through a conflict or by taking over its name. */

import { HOUR, MINUTE } from "@fleetstat/core/model";
import { node, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { hashSecret } from "../src/auth/secrets.ts";
import { recordEvents } from "../src/events/log.ts";
import { enqueue, oldestWaiting } from "../src/notify/queue.ts";
import { route } from "../src/notify/router.ts";
import { test } from "./clocked-hub.ts";

const PAGER = { id: "pager", selector: [], severity: "Notice", afterMs: 0 };

const viewOf = (hub, selector) => hub.viewOf({ selector });

async function notifications(hub) {
  while (await route(hub.backend.engine, [PAGER], hub.now));
  return oldestWaiting(hub.backend.engine.db, PAGER.id, 100);
}

async function allThatIsRead(view, name) {
  return JSON.stringify([await view.cluster(name), view.problems({ limit: 100 }), await view.events({ limit: 100 })]);
}

async function enrol(hub, { name, clusterId, credential = "new", labels }) {
  const { token } = await hub.backend.tokens.create({ role: "join", ttlMs: 0, labels });
  await hub.backend.agentWrites.enrol({ name, clusterId, credential, joinToken: token, offlineAt: hub.now + HOUR });
}

function connect(hub, { name, clusterId, credential = "ours", labels = {} }) {
  const hello = { type: "hello", protocol: 1, name, clusterId, instance: "second", labels };
  return hub.backend.agentWrites.acquire("ours", { hello, credentialHashes: [hashSecret(credential)] });
}

/** Resolves to what the agent is told. The conflict is noted, as the connection manager does. */
async function refused(hub, attempt) {
  const conflict = await attempt.then(
    () => expect.unreachable(),
    (error) => error,
  );
  await hub.backend.agentWrites.noteConflict(conflict, MINUTE);
  return conflict.message;
}

async function ours(hub, labels = { team: "a" }) {
  await hub.enrol("ours", "our-id", { labels });
  const lease = await hub.connect("ours");
  await hub.report(lease, statusOf([node("a")], "our-id"));
  return lease;
}

test.for([
  ["joins with our id", enrol, { name: "theirs", clusterId: "our-id" }],
  ["joins with our name", enrol, { name: "ours", clusterId: "their-id" }],
  ["joins with our credential", enrol, { name: "theirs", clusterId: "their-id", credential: "ours" }],
  ["connects under another name", connect, { name: "theirs", clusterId: "our-id" }],
  ["connects with another id", connect, { name: "ours", clusterId: "their-id" }],
  ["connects with another name and id", connect, { name: "theirs", clusterId: "their-id" }],
])("neither side learns who the other is when an agent %s", async ([, attempt, claim], { hub }) => {
  await ours(hub);
  const told = await refused(hub, attempt(hub, claim));
  expect(told.replaceAll(claim.name, "")).not.toMatch(/ours|our-id/);
  const read = [await allThatIsRead(hub.backend.view, "ours"), JSON.stringify(await notifications(hub))];
  for (const text of read) {
    expect(text).toContain("AgentConflict");
    expect(text).not.toContain("their");
  }

  await enrol(hub, { name: "unrelated", clusterId: "unrelated", credential: "unrelated" });
  expect(hub.assessment("ours")).toBe("Healthy live AgentConflict");
  await enrol(hub, { name: "theirs", clusterId: "their-id" });
  expect(hub.assessment("ours")).toBe("Healthy live");
  expect((await notifications(hub)).filter(({ problem }) => problem.kind === "AgentConflict")).toMatchObject([
    { type: "problem.opened" },
    { type: "problem.resolved" },
  ]);
});

test("an agent that finds a revoked cluster's credential is not told its name", async ({ hub }) => {
  await ours(hub);
  await hub.backend.operatorWrites.revoke("ours", "admin");
  await expect(connect(hub, { name: "theirs", clusterId: "our-id" })).rejects.toMatchObject({
    reason: "Revoked",
    message: expect.not.stringContaining("ours"),
  });
});

test("a conflict lasts for as long as any of its claimants has not joined elsewhere", async ({ hub }) => {
  await ours(hub);
  for (const name of ["first", "second"]) await refused(hub, enrol(hub, { name, clusterId: "our-id" }));
  await hub.pass(HOUR - MINUTE);
  await refused(hub, enrol(hub, { name: "third", clusterId: "our-id" }));
  for (const name of ["first", "third"]) await hub.enrol(name);
  expect(hub.assessment("ours")).toBe("Healthy live AgentConflict");
  await hub.pass(MINUTE);
  expect(hub.assessment("ours")).toBe("Healthy live");
});

test.for([
  'an agent tried to enrol this cluster again, as "theirs"',
  'an agent tried to enrol this credential again, as "theirs"',
  "another cluster, with id their-id, tried to enrol under this name",
  'its credential was used by an agent with the name "theirs", and refused',
  "its credential was used by an agent with the id their-id, and refused",
])("a scoped reader neither sees nor finds the claimant in version 0.1's conflict: %s", async (message, { hub }) => {
  await ours(hub);
  const conflict = { reason: "IdentityMismatch", message, since: hub.now, lastAt: hub.now, shown: true };
  await hub.backend.writer.update("ours", (cluster) => ({ ...cluster, conflict }));
  const opened = { type: "ProblemOpened", severity: "Warning", message: `AgentConflict conflict: ${message}` };
  await recordEvents(hub.backend.engine.db, [{ cluster: "ours", ...opened }], hub.now);
  const problem = { cluster: "ours", kind: "AgentConflict", message };
  await enqueue(hub.backend.engine.db, PAGER.id, [{ id: "1", openingId: "1", type: "problem.opened", at: 0, problem }]);

  const read = await allThatIsRead(await viewOf(hub, "team=a"), "ours");
  expect(read).toContain("AgentConflict");
  const unscoped = [hub.backend.view.problems({ limit: 100 }), await notifications(hub)];
  expect(read + JSON.stringify(unscoped)).not.toContain("their");
  const found = async (view) => (await view.events({ limit: 100, search: "their" })).items.length;
  expect([await found(await viewOf(hub, "team=a")), await found(hub.backend.view)]).toEqual([0, 2]);
});

test("another team's cluster that takes a name gets nothing of the old one, whose team and alerts it leaves", async ({
  hub,
}) => {
  const { operatorWrites, view } = hub.backend;
  await hub.enrol("ours", "our-id", { labels: { customer: "old-customer" } });
  await operatorWrites.label("ours", { team: "a" }, "old-admin");
  const lease = await connect(hub, { name: "ours", clusterId: "our-id", labels: { site: "old-site" } });
  await hub.report(lease, statusOf([node("a"), node("old-node", { conditions: { Ready: "False" } })], "our-id"));
  await refused(hub, enrol(hub, { name: "ours", clusterId: "old-rival" }));
  await hub.pass(1);
  await operatorWrites.silence("ours", { forMs: HOUR, reason: "old-reason" }, "old-admin");
  await hub.pass(MINUTE);

  await hub.enrol("ours", "their-id", { labels: { team: "b" } });
  await hub.report(await hub.connect("ours"), statusOf([node("b")], "their-id"));
  await hub.pass(2 * HOUR);
  const theirs = await viewOf(hub, "team=b");
  expect(await allThatIsRead(theirs, "ours")).not.toMatch(/old-|our-id|Conflict|Silence/);
  expect(await theirs.cluster("ours")).toMatchObject({ enrolled: new Date(hub.now - 2 * HOUR).toISOString() });
  expect(view.require("ours").labels).toEqual({ team: "b" });

  const all = await notifications(hub);
  const old = (type) => all.filter((each) => each.type === type && each.problem.labels.team !== "b");
  expect(old("problem.opened").map(({ problem }) => problem.subject)).toContain("node/old-node");
  expect(
    old("problem.resolved")
      .map(({ openingId }) => openingId)
      .sort(),
  ).toEqual(
    old("problem.opened")
      .map(({ id }) => id)
      .sort(),
  );
});

test.for([
  ["a rebuilt cluster keeps what admins set", "new-id", {}, { team: "a", env: "prod" }],
  ["a token can repeat and add labels", "new-id", { team: "a", site: "x" }, { team: "a", env: "prod", site: "x" }],
  ["a token that changes an operator's label leaves none", "new-id", { team: "b" }, { team: "b" }],
  ["a token that changes a token's label leaves none", "new-id", { env: "dev" }, { env: "dev" }],
  ["the same cluster takes the token's over an operator's", "our-id", { team: "b" }, { team: "b", env: "prod" }],
])("with --replace, %s", async ([, clusterId, labels, expected], { hub }) => {
  await ours(hub, { env: "prod" });
  await hub.backend.operatorWrites.label("ours", { team: "a" }, "admin");
  await hub.backend.operatorWrites.revoke("ours", "admin");
  const { token } = await hub.backend.tokens.create({ role: "join", ttlMs: 0, name: "ours", replace: true, labels });
  await hub.backend.agentWrites.enrol({ name: "ours", clusterId, credential: "new", joinToken: token, offlineAt: 0 });
  expect(hub.backend.view.require("ours").labels).toEqual(expected);
});

test("a team's join token for any name does not move a known cluster into its view", async ({ hub }) => {
  await hub.disconnect(await ours(hub));
  await enrol(hub, { name: "ours", clusterId: "our-id", labels: { team: "b" } });
  expect([(await viewOf(hub, "team=a")).names(), (await viewOf(hub, "team=b")).names()]).toEqual([["ours"], []]);
});

test("a scoped reader gets no event of a cluster that version 0.1 replaced", async ({ hub }) => {
  await ours(hub);
  const log = (type, message) =>
    recordEvents(hub.backend.engine.db, [{ cluster: "ours", type, severity: "Normal", message }], hub.now);
  await log("Silenced", "of the old one");
  await hub.pass(MINUTE);
  await log("Joined", "replaced by a cluster with another id");
  await log("ProblemResolved", "of the old one");
  await hub.pass(1);
  await log("Silenced", "of the new one");
  const messages = async (view) => (await view.events({ limit: 100 })).items.map(({ message }) => message);
  expect(await messages(await viewOf(hub, "team=a"))).toEqual(["of the new one"]);
  expect(await messages(hub.backend.view)).toContain("of the old one");
});
