import { finish } from "@fleetstat/core/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonInSteps } from "../src/json-in-steps.ts";

const key = fc.constantFrom("a", "1", "constructor", "__proto__", 'é"😀');
const { document } = fc.letrec((tie) => ({
  document: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(Object.fromEntries),
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(0, "😀", null, undefined),
    tie("document"),
    fc.array(tie("value"), { maxLength: 3 }),
  ),
}));

test("what is written in steps is what JSON.stringify writes", () => {
  fc.assert(
    fc.property(document, fc.nat(4), (value, depth) => {
      expect(finish(jsonInSteps(value, depth)).toString()).toBe(JSON.stringify(value));
    }),
    { numRuns: 1000 },
  );
});

test("a large value takes many steps, and loses nothing between them", () => {
  const value = { nodes: Array.from({ length: 5000 }, () => ({ zone: "😀".repeat(50) })) };
  expect([...jsonInSteps(value, 2)].length).toBeGreaterThan(5);
  expect(finish(jsonInSteps(value, 2)).toString()).toBe(JSON.stringify(value));
});
