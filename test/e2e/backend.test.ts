/** One suite for both engines. */

import { diff } from "@fleetstat/core/model";
import { claim, node, pod, quota, statusOf } from "@fleetstat/demo/local";
import { openBackend } from "@fleetstat/hub";
import { describe, expect } from "vitest";
import { hashSecret } from "../../packages/hub/src/auth/secrets.ts";
import { AgentWrites, OutOfStep } from "../../packages/hub/src/clusters/agent-writes.ts";
import { readDocument } from "../../packages/hub/src/clusters/reading.ts";
import { scanByRank } from "../../packages/hub/src/db/scan.ts";
import { release } from "../../packages/hub/src/liveness/leases.ts";
import { Dice } from "../harness/seeded.ts";
import { test } from "../harness/testing.ts";

describe.for(["SQLite", "PostgreSQL"])("on %s", (engine) => {
  const it = test.extend({
    backend: async ({ sandbox, postgres }, use) => {
      const backend = await openBackend({
        dataDir: sandbox.path("data"),
        databaseUrl: engine === "PostgreSQL" ? await postgres.database() : undefined,
      });
      await use(backend);
      await backend.close();
    },
  });
  const enrol = async (backend, name, joinToken) =>
    backend.agentWrites.enrol({
      name,
      clusterId: name,
      credential: name,
      offlineAt: 0,
      joinToken: joinToken ?? (await backend.tokens.create({ role: "join" })).token,
    });
  const hold = (writes, name) =>
    writes.acquire(name, {
      hello: { name, clusterId: name, instance: "i", labels: {} },
      credentialHashes: [hashSecret(name)],
    });
  const connect = (backend, name) => enrol(backend, name).then(() => hold(backend.agentWrites, name));
  const whole = (status) => ({ type: "status", digest: "d", status });

  it("a run of patches leaves the document that they describe, and its size", async ({ backend }) => {
    const dice = new Dice();
    const lease = await connect(backend, "edge");
    const random = () =>
      statusOf(
        [
          ...dice.list(1, 4, (index) =>
            node(`n${index}`, { conditions: { Ready: dice.pick(["True", ["False", "nul \0 and lone \ud800"]]) } }),
          ),
          ...dice.list(0, 4, (index) => pod(`ns${dice.int(1, 3)}/p${index}`, { node: "n0" })),
          ...dice.list(0, 2, (index) => claim(`ns1/c${index}`, "1Gi")),
          ...dice.list(0, 2, (index) => quota(`ns1/q${index}`, { pods: "3" })),
        ],
        "edge",
      );
    let status = random();
    let base = await backend.agentWrites.report(lease, whole(status));
    const first = await readDocument(backend.engine.db, "edge");
    for (const next of [...dice.list(40, 40, random), first.status]) {
      base = await backend.agentWrites.report(lease, {
        type: "patch",
        digest: "d",
        base,
        patch: diff(status, next) ?? {},
      });
      status = next;
      expect((await readDocument(backend.engine.db, "edge")).status).toEqual(status);
    }
    expect((await readDocument(backend.engine.db, "edge")).cluster).toMatchObject({
      revision: 42,
      entryBytes: first.cluster.entryBytes,
    });
  });

  it("a bad report fails alone among those that share its transaction", async ({ backend }) => {
    const leases = await Promise.all(["a", "b", "c"].map((name) => connect(backend, name)));
    const reports = [
      whole(statusOf([node("n")], "a")),
      whole({ nodes: {} }),
      { type: "patch", digest: "d", base: 7, patch: {} },
    ];
    const outcomes = await Promise.allSettled(
      leases.map((lease, index) => backend.agentWrites.report(lease, reports[index])),
    );
    expect(outcomes).toMatchObject([
      { value: 1 },
      { reason: { reason: "Invalid" } },
      { reason: expect.any(OutOfStep) },
    ]);
  });

  it("a holder that has been replaced can neither write nor release", async ({ backend }) => {
    const stale = await connect(backend, "edge");
    const other = new AgentWrites(backend.engine, backend.writer, "other hub");
    await other.report(await hold(other, "edge"), whole(statusOf([node("newer")], "edge")));
    await expect(backend.agentWrites.report(stale, whole(statusOf([node("older")], "edge")))).rejects.toMatchObject({
      reason: "Superseded",
    });
    await backend.agentWrites.update(stale, (cluster) => release(cluster, { seenAt: 0, offlineAt: 0 }));
    expect(await readDocument(backend.engine.db, "edge")).toMatchObject({
      cluster: { holder: "other hub" },
      status: { nodes: { newer: {} } },
    });
  });

  it("entries come worst first and then in byte order, and go with their own cluster only", async ({ backend }) => {
    const nodes = [node("a"), node("a-b"), node("ab"), node("z", { conditions: {} })];
    for (const name of ["e", "e-1"])
      await backend.agentWrites.report(await connect(backend, name), whole(statusOf(nodes, name)));
    const scan = { kind: "nodes", clusters: ["e", "e-1"], covers: () => true };
    const ids = async (after) =>
      (await scanByRank(backend.engine.db, scan, after).next()).value.rows.map(({ id }) => id.replace(" nodes ", "/"));
    expect(await ids()).toEqual(["e/z", "e-1/z", "e/a", "e/a-b", "e/ab", "e-1/a", "e-1/a-b", "e-1/ab"]);
    expect(await ids({ rank: 0, id: "e-1 nodes a" })).toEqual(["e-1/a-b", "e-1/ab"]);
    await backend.operatorWrites.delete("e");
    expect(await ids()).toEqual(["e-1/z", "e-1/a", "e-1/a-b", "e-1/ab"]);
  });

  it("a token's uses hold under a race, and a refusal costs none", async ({ backend }) => {
    const { token } = await backend.tokens.create({ role: "join", uses: 3 });
    await connect(backend, "taken");
    await expect(
      backend.agentWrites.enrol({ name: "taken", clusterId: "other", credential: "c", offlineAt: 0, joinToken: token }),
    ).rejects.toMatchObject({ reason: "NameTaken" });
    const outcomes = await Promise.allSettled([..."abcdef"].map((name) => enrol(backend, name, token)));
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(3);
  });

  it("the feed tells each committed change in order", async ({ backend }) => {
    const told = [];
    backend.writer.subscribe((_name, cluster) => told.push(cluster?.labels.operator.n));
    await enrol(backend, "edge");
    await Promise.all(["1", "2", "3"].map((n) => backend.operatorWrites.label("edge", { n }, "an admin")));
    await backend.operatorWrites.delete("edge");
    expect(told).toEqual([undefined, "1", "2", "3", undefined]);
  });
});
