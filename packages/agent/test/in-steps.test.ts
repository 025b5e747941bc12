import { diff, finish } from "@fleetstat/core/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { patchBetween } from "../src/report/comparing.ts";
import { jsonOf } from "../src/report/frames.ts";

const key = fc.constantFrom("a", "b", "constructor", "__proto__", 'é"😀');
const { document } = fc.letrec((tie) => ({
  document: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
  value: fc.oneof({ maxDepth: 4 }, fc.constantFrom(0, 1, "😀", undefined, [], [1]), tie("document")),
}));

test("a patch that is made in steps is the one that is made at once", () => {
  fc.assert(
    fc.property(document, document, (before, after) => {
      const asSent = (patch) => JSON.parse(JSON.stringify(patch ?? null));
      expect(asSent(finish(patchBetween(before, after)))).toEqual(asSent(diff(before, after)));
    }),
    { numRuns: 1000 },
  );
});

test("a report that is written in steps is its JSON", () => {
  fc.assert(
    fc.property(document, (status) => {
      expect(finish(jsonOf({ type: "status", status })).toString()).toBe(JSON.stringify({ type: "status", status }));
    }),
    { numRuns: 500 },
  );
});

test("a large report takes many steps, and loses nothing between them", () => {
  const nodes = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [index, { zone: "😀".repeat(50) }]));
  const report = { type: "status", status: { nodes } };
  expect([...jsonOf(report)].length).toBeGreaterThan(5);
  expect(finish(jsonOf(report)).toString()).toBe(JSON.stringify(report));
});
