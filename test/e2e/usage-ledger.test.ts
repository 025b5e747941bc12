/** Usage adds up, on both engines, whatever happens to the hubs that record it. */

import { DAY, dayOf, HOUR, MINUTE, parseSelector, showDay, sumOf } from "@fleetstat/core/model";
import { node, object, pod, statusOf } from "@fleetstat/demo/local";
import { openBackend } from "@fleetstat/hub";
import { describe, expect } from "vitest";
import { hashSecret } from "../../packages/hub/src/auth/secrets.ts";
import { clusterNames } from "../../packages/hub/src/db/cluster-rows.ts";
import { pruneUsage } from "../../packages/hub/src/usage/ledger.ts";
import { UsageRecorder } from "../../packages/hub/src/usage/recorder.ts";
import { Dice } from "../harness/seeded.ts";
import { test } from "../harness/testing.ts";

const MACHINES = {
  small: { cpu: 4, memory: 16 },
  large: { cpu: 16, memory: 32 },
  card: { cpu: 8, memory: 32, gpu: 2 },
};
const MEASURES = ["cpuHours", "memoryGiBHours", "gpuHours", "cost"];
const START = Date.parse("2030-01-30T00:00:00Z");
const SLOT = 15 * MINUTE;

function randomCluster(dice) {
  return {
    types: dice.list(1, 3, () => dice.pick(Object.keys(MACHINES))),
    namespaces: dice.list(0, 4, (index) => ({
      name: `ns${index}`,
      team: dice.pick(["a", "b", undefined]),
      // Together they can ask for more than there is.
      cpu: dice.int(0, 4000) / 1000,
      memory: dice.int(0, 12),
      gpu: dice.pick([0, 0, 1]),
    })),
  };
}

function documentOf(id, { types, namespaces }) {
  const listOf = ({ cpu, memory, gpu }) => ({
    cpu: `${cpu}`,
    memory: `${memory}Gi`,
    ...(gpu && { "nvidia.com/gpu": `${gpu}` }),
  });
  return statusOf(
    [
      ...types.map((type, index) =>
        node(`n${index}`, { labels: { "node.kubernetes.io/instance-type": type }, resources: listOf(MACHINES[type]) }),
      ),
      ...namespaces.flatMap(({ name, team, ...requests }) => [
        object("Namespace", name, { metadata: { labels: team ? { team } : {} } }),
        pod(`${name}/p`, { node: "n0", requests: listOf(requests) }),
      ]),
    ],
    id,
  );
}

const pricesOf = (hourly) => ({
  currency: "USD",
  machines: Object.entries(hourly).map(([type, each]) => ({ type, hourly: each })),
});

/** Hubs on one database and one clock. On SQLite there is one at a time. */
class Hubs {
  now = START;
  #all = [];

  constructor(options) {
    this.options = options;
  }

  /** A new process, which remembers nothing. */
  async lead() {
    if (!this.options.databaseUrl || this.#all.length > 1) await this.#all.shift()?.close();
    this.backend = await openBackend(this.options, () => this.now);
    this.#all.push(this.backend);
    this.recorder = new UsageRecorder(this.backend.engine);
    await this.backend.writer.reload(await clusterNames(this.backend.engine.db));
  }

  /** The leader and the one before it, who has not noticed yet, record at once. */
  record(names) {
    const members = this.backend.view.members({ clusters: names });
    const recorders = [this.recorder, new UsageRecorder(this.#all[0].engine)];
    return Promise.all(recorders.map((recorder) => recorder.record(members, this.now)));
  }

  /** It dies with its transaction written and not committed. */
  async dieRecording(names) {
    const { engine, view } = this.backend;
    const exclusively = (work) => engine.exclusively((db) => work(db).then(() => Promise.reject(new Error("killed"))));
    await new UsageRecorder({ ...engine, exclusively })
      .record(view.members({ clusters: names }), this.now)
      .catch(() => {});
    await this.lead();
  }

  async report(name, clusterId, cluster) {
    const { tokens, agentWrites, view, writer } = this.backend;
    if (!view.find(name)) {
      const { token } = await tokens.create({ role: "join", ttlMs: 0, labels: { env: name } });
      await agentWrites.enrol({ name, clusterId, credential: name, offlineAt: START + 999 * DAY, joinToken: token });
    }
    await writer.update(name, (stored) => ({ ...stored, holder: null }));
    const hello = { name, clusterId, instance: "i", labels: {} };
    const lease = await agentWrites.acquire(name, { hello, credentialHashes: [hashSecret(name)] });
    await agentWrites.report(lease, { type: "status", digest: "d", status: documentOf(clusterId, cluster) });
  }

  async usage(query, prices, scopes) {
    const view = await this.backend.view.within(scopes, prices);
    return this.backend.readUsage(
      view,
      { since: { day: dayOf(START) }, by: "team", ...query },
      new AbortController().signal,
    );
  }

  async close() {
    for (const backend of this.#all) await backend.close();
  }
}

const micros = (amount) => Math.round(amount * 1e6);
const rowsOf = ({ items, idle }) => [...items, { ...idle, group: "idle" }];

describe.for(["SQLite", "PostgreSQL"])("on %s", (engine) => {
  const it = test.extend({
    hubs: async ({ sandbox, postgres }, use) => {
      const databaseUrl = engine === "PostgreSQL" ? await postgres.database() : undefined;
      const hubs = new Hubs({ dataDir: sandbox.path("data"), databaseUrl });
      await hubs.lead();
      await use(hubs);
      await hubs.close();
    },
  });

  it("usage adds up through kills, changes of leader, relabelling, deletions and changed prices", async ({ hubs }) => {
    const dice = new Dice();
    const live = new Map();
    /** Each cluster as it was in each slot in which it was recorded, and each one's first and last slot. */
    const [samples, lives] = [[], new Map()];
    for (let step = 0; step < 70; step++) {
      hubs.now += SLOT * dice.pick([1, 1, 1, 2, 30]);
      const name = dice.pick(["eu", "us", "lab"]);
      if (live.has(name) && dice.int(0, 7) === 0) {
        await hubs.backend.operatorWrites.delete(name);
        live.delete(name);
      } else {
        live.set(name, { id: live.get(name)?.id ?? `${name}-${step}`, ...randomCluster(dice) });
        await hubs.report(name, live.get(name).id, live.get(name));
      }
      const names = [...live.keys()];
      if (dice.int(0, 5) === 0) await hubs.dieRecording(names);
      await hubs.record(names);
      if (dice.int(0, 5) === 0) await hubs.lead();
      hubs.now += MINUTE;
      await hubs.record(names);
      hubs.now -= MINUTE;
      for (const [cluster, each] of live) {
        samples.push({ cluster, day: dayOf(hubs.now), ...each });
        lives.set(each.id, { first: lives.get(each.id)?.first ?? hubs.now, last: hubs.now });
      }
    }

    for (const hourly of [
      { small: 0.192, large: 0.7, card: 2.5 },
      { small: 0.1, large: 1.3, card: 0.9 },
    ]) {
      const prices = pricesOf(hourly);
      const whole = await hubs.usage({ daily: true }, prices);
      for (const team of ["a", "b", undefined]) {
        const own = samples.flatMap(({ namespaces }) => namespaces.filter((each) => each.team === team));
        const row = whole.items.find(({ group }) => group === team) ?? { cpuHours: 0, memoryGiBHours: 0, gpuHours: 0 };
        expect(row.cpuHours).toBeCloseTo(sumOf(own, ({ cpu }) => cpu) / 4, 6);
        expect([row.memoryGiBHours, row.gpuHours]).toEqual([
          sumOf(own, ({ memory }) => memory) / 4,
          sumOf(own, ({ gpu }) => gpu) / 4,
        ]);
      }
      expect(whole.total.cost).toBeCloseTo(
        sumOf(
          samples.flatMap(({ types }) => types),
          (type) => hourly[type],
        ) / 4,
        3,
      );
      expect(sumOf(rowsOf(whole), ({ cost }) => micros(cost))).toBe(micros(whole.total.cost));
      expect(micros((await hubs.usage({ by: undefined }, prices)).idle.cost)).toBe(micros(whole.idle.cost));

      const days = [];
      for (let day = dayOf(START); day <= dayOf(hubs.now); day++)
        days.push(await hubs.usage({ since: { day }, until: day }, prices));
      for (const row of rowsOf(whole)) {
        const own = days.flatMap(rowsOf).filter(({ group }) => group === row.group);
        expect(sumOf(own, ({ cost }) => micros(cost))).toBe(micros(row.cost));
        expect(sumOf(row.days, (day) => micros(day?.cost ?? 0))).toBe(micros(row.cost));
        for (const measure of MEASURES) {
          expect(sumOf(own, (each) => each[measure])).toBeCloseTo(row[measure], 6);
          expect(Math.min(0, ...own.map((each) => each[measure]))).toBe(0);
        }
      }
      const ofTeam = await hubs.usage({}, prices, [{ clusters: [], namespaces: parseSelector("team=a") }]);
      expect(ofTeam.items.map(({ group, cost }) => [group, cost])).toEqual(
        whole.items.filter(({ group }) => group === "a").map(({ group, cost }) => [group, cost]),
      );
      expect(ofTeam.idle).toBeUndefined();
    }

    const expected = sumOf([...lives.values()], ({ first, last }) => (last - first) / SLOT + 1);
    const firstAt = Math.min(...[...lives.values()].map(({ first }) => first));
    const sinceFirst = (hubs.now + SLOT - firstAt) / (hubs.now + SLOT - START);
    expect((await hubs.usage({})).coverage).toBeCloseTo((samples.length / expected) * sinceFirst, 9);
    const inEurope = await hubs.usage({ labelSelector: parseSelector("env=eu"), by: undefined });
    const requested = samples.filter(({ cluster }) => cluster === "eu").flatMap(({ namespaces }) => namespaces);
    expect(sumOf(inEurope.items, ({ cpuHours }) => cpuHours)).toBeCloseTo(sumOf(requested, ({ cpu }) => cpu) / 4, 6);
  });

  it("a node's price is shared out as OpenCost does, no price is not free, and 13 months are kept", async ({
    hubs,
  }) => {
    await hubs.report("eu", "eu", { types: ["small"], namespaces: [{ name: "shop", team: "a", cpu: 1, memory: 0 }] });
    for (; hubs.now < START + HOUR; hubs.now += SLOT) await hubs.record(["eu"]);
    const { items, idle } = await hubs.usage({}, pricesOf({ small: 0.192 }));
    expect([items[0].cpuHours, items[0].cost, idle.cpuHours, idle.cost]).toEqual([1, 0.031247, 3, 0.160753]);
    const byResource = { ...pricesOf({}), otherwise: { cpu: 0.05, memoryGiB: 0.001 } };
    expect((await hubs.usage({}, byResource)).items[0].cost).toBe(0.05);
    const unpriced = await hubs.usage({}, pricesOf({ large: 1 }));
    expect([unpriced.items[0].cost, unpriced.total.cost, unpriced.unpriced]).toEqual([undefined, undefined, ["small"]]);

    const keptAt = async (date) => {
      await pruneUsage(hubs.backend.engine.db, Date.parse(date));
      return (await hubs.usage({ until: dayOf(START) })).items.length;
    };
    expect([showDay(dayOf(START)), await keptAt("2031-02-28"), await keptAt("2031-03-01")]).toEqual([
      "2030-01-30",
      1,
      0,
    ]);
  });
});
