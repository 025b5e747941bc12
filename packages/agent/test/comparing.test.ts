import { diff, finish } from "@fleetstat/core/model";
import fc from "fast-check";
import { expect, test } from "vitest";
import { patchBetween } from "../src/report/comparing.ts";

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
