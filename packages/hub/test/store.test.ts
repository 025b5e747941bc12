/** One suite for both engines. */

import { diff } from "@fleetstat/core";
import { describe, expect } from "vitest";
import { claim, node, pod, quota } from "../../../test/harness/objects.ts";
import { Dice } from "../../../test/harness/seeded.ts";
import { statusOf } from "../../../test/harness/simulated-agent.ts";
import { test } from "../../../test/harness/testing.ts";
import { openStorage } from "../src/storage.ts";
import { Holdings, OutOfStep } from "../src/store/holdings.ts";
import { scanEntries } from "../src/store/scan.ts";
import { hashSecret } from "../src/store/tokens.ts";

describe.for(["SQLite", "PostgreSQL"])("on %s", (engine) => {
  const it = test.extend({
    store: async ({ sandbox, postgres }, use) => {
      const { store } = await openStorage({
        dataDir: sandbox.path("data"),
        databaseUrl: engine === "PostgreSQL" ? await postgres.database() : undefined,
      });
      await use(store);
      await store.close();
    },
  });
  const enrol = async (store, name, joinToken) =>
    store.enrol({
      name,
      clusterId: name,
      credential: name,
      offlineAt: 0,
      joinToken: joinToken ?? (await store.tokens.create({ role: "join" })).token,
    });
  const hold = (holdings, name) =>
    holdings.claim(name, {
      hello: { name, clusterId: name, instance: "i", labels: {} },
      credentialHashes: [hashSecret(name)],
    });
  const connect = (store, name) => enrol(store, name).then(() => hold(store.holdings, name));
  const whole = (status) => ({ type: "status", digest: "d", status });

  it("a run of patches leaves the document that they describe, and its size", async ({ store }) => {
    const dice = new Dice();
    const holding = await connect(store, "edge");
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
    let base = await store.holdings.report(holding, whole(status));
    const first = await store.clusters.read("edge");
    for (const next of [...dice.list(40, 40, random), first.status]) {
      base = await store.holdings.report(holding, {
        type: "patch",
        digest: "d",
        base,
        patch: diff(status, next) ?? {},
      });
      status = next;
      expect((await store.clusters.read("edge")).status).toEqual(status);
    }
    expect((await store.clusters.read("edge")).cluster).toMatchObject({
      revision: 42,
      entryBytes: first.cluster.entryBytes,
    });
  });

  it("a bad report fails alone among those that share its transaction", async ({ store }) => {
    const holdings = await Promise.all(["a", "b", "c"].map((name) => connect(store, name)));
    const reports = [
      whole(statusOf([node("n")], "a")),
      whole({ nodes: {} }),
      { type: "patch", digest: "d", base: 7, patch: {} },
    ];
    const outcomes = await Promise.allSettled(
      holdings.map((holding, index) => store.holdings.report(holding, reports[index])),
    );
    expect(outcomes).toMatchObject([
      { value: 1 },
      { reason: { reason: "Invalid" } },
      { reason: expect.any(OutOfStep) },
    ]);
  });

  it("a holder that has been replaced can neither write nor release", async ({ store }) => {
    const stale = await connect(store, "edge");
    const other = new Holdings(store.writer, "other hub");
    await other.report(await hold(other, "edge"), whole(statusOf([node("newer")], "edge")));
    await expect(store.holdings.report(stale, whole(statusOf([node("older")], "edge")))).rejects.toMatchObject({
      reason: "Superseded",
    });
    await store.holdings.release(stale, { seenAt: 0, offlineAt: 0 });
    expect(await store.clusters.read("edge")).toMatchObject({
      cluster: { holder: "other hub" },
      status: { nodes: { newer: {} } },
    });
  });

  it("entries come worst first and then in byte order, and go with their own cluster only", async ({ store }) => {
    const nodes = [node("a"), node("a-b"), node("ab"), node("z", { conditions: {} })];
    for (const name of ["e", "e-1"])
      await store.holdings.report(await connect(store, name), whole(statusOf(nodes, name)));
    const ids = async (after) =>
      (await scanEntries(store.engine.db, { kind: "nodes", clusters: ["e", "e-1"], after }).next()).value.map(
        ({ id }) => id.replace(" nodes ", "/"),
      );
    expect(await ids()).toEqual(["e/z", "e-1/z", "e/a", "e/a-b", "e/ab", "e-1/a", "e-1/a-b", "e-1/ab"]);
    expect(await ids({ rank: 0, id: "e-1 nodes a" })).toEqual(["e-1/a-b", "e-1/ab"]);
    await store.clusters.delete("e");
    expect(await ids()).toEqual(["e-1/z", "e-1/a", "e-1/a-b", "e-1/ab"]);
  });

  it("a token's uses hold under a race, and a refusal costs none", async ({ store }) => {
    const { token } = await store.tokens.create({ role: "join", uses: 3 });
    await connect(store, "taken");
    await expect(
      store.enrol({ name: "taken", clusterId: "other", credential: "c", offlineAt: 0, joinToken: token }),
    ).rejects.toMatchObject({ reason: "NameTaken" });
    const outcomes = await Promise.allSettled([..."abcdef"].map((name) => enrol(store, name, token)));
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(3);
  });

  it("the feed tells each committed change in order", async ({ store }) => {
    const told = [];
    store.writer.subscribe((_name, cluster) => told.push(cluster?.labels.operator.n));
    await enrol(store, "edge");
    await Promise.all(["1", "2", "3"].map((n) => store.clusters.label("edge", { n })));
    await store.clusters.delete("edge");
    expect(told).toEqual([undefined, "1", "2", "3", undefined]);
  });
});
