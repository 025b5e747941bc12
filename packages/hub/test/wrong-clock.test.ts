import { DAY, HOUR, MINUTE } from "@fleetstat/core/model";
import { node } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { Recorder } from "../src/history/recorder.ts";
import { currentSubjects, prune } from "../src/housekeeping.ts";
import { test } from "./clocked-hub.ts";

/** A hub that has kept house for two days. */
async function withPast(hub) {
  await hub.join("edge", [node("a")]);
  const recorder = new Recorder(hub.backend.engine.db);
  const after = async (ms) => {
    await hub.pass(ms);
    await recorder.record(currentSubjects(hub.backend, hub.backend.view.names()), hub.now);
    await prune(hub.backend, hub.now);
  };
  for (let hour = 0; hour < 48; hour++) await after(HOUR);
  const points = async (since) => (await hub.backend.view.history({ since })).items.length;
  return { after, points };
}

test("after a moment at which the clock was 30 days ahead, sampling goes on, and that moment is not shown", async ({
  hub,
}) => {
  const { after, points } = await withPast(hub);
  await after(30 * DAY);
  await after(-30 * DAY);
  for (let step = 0; step < 4; step++) await after(15 * MINUTE);
  expect(await points(45 * MINUTE)).toBe(4);
});

test("a clock that is two years ahead deletes no history and no events", async ({ hub }) => {
  const { after, points } = await withPast(hub);
  const before = await points(14 * DAY);
  await after(730 * DAY);
  await after(-730 * DAY);
  expect([before, await points(14 * DAY)]).toEqual([25, 25]);
  expect(await hub.events()).toContain("Joined: enrolled");
});

test("after a real outage of two months, pruning catches up", async ({ hub }) => {
  await withPast(hub);
  await hub.pass(60 * DAY);
  for (let hour = 0; hour < 15 * 24; hour++) await prune(hub.backend, hub.now);
  expect(await hub.events()).toEqual([]);
});

test("a cluster that replaces another has none of its history", async ({ hub }) => {
  const { points } = await withPast(hub);
  await hub.enrol("edge", "another id");
  expect([await points(14 * DAY), hub.verdict("edge")]).toEqual([0, "Pending live NoReport"]);
});
