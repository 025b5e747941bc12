import { node, ownedBy, pod } from "@fleetstat/demo/local";
import { expect, test } from "vitest";
import { OutOfTime, planPoolDrains } from "../src/index.ts";
import { snapshotOf } from "./losses.ts";

test("a pool that the time does not reach may block, and is never taken for ready", async () => {
  const snapshot = snapshotOf([node("a"), pod("shop/web", { node: "a", metadata: ownedBy("Deployment", "web") })]);
  expect((await planPoolDrains(snapshot)).blockers).toEqual([]);
  const { blockers } = await planPoolDrains(snapshot, () => {
    throw new OutOfTime("late");
  });
  expect(blockers).toEqual([
    { subject: "pool/(none)", pool: "(none)", verdict: "maybe", message: expect.stringContaining("time ran out") },
  ]);
});
