import fc from "fast-check";
import { expect, test } from "vitest";
import { browse, hasWords, Window } from "../src/fleet/window.ts";

const byValue = (descending) => [{ read: (row) => row.value, descending }];

function pageOf(rows, query, orders) {
  const window = new Window(query, orders);
  for (const row of rows) window.add(row);
  return window.read();
}

test("a page is that slice of the whole sorted list, with ties in their order and the unknown last", () => {
  const values = fc.array(fc.option(fc.integer({ min: 0, max: 9 }), { nil: undefined }), {
    maxLength: 80,
    size: "max",
  });
  fc.assert(
    fc.property(values, fc.nat(30), fc.integer({ min: 1, max: 9 }), fc.boolean(), (all, offset, limit, descending) => {
      const rows = all.map((value, place) => ({ value, place }));
      const known = rows.filter(({ value }) => value !== undefined);
      known.sort((a, b) => (descending ? b.value - a.value : a.value - b.value));
      const sorted = [...known, ...rows.filter(({ value }) => value === undefined)];
      expect(pageOf(rows, { offset, limit }, byValue(descending))).toEqual({
        items: sorted.slice(offset, offset + limit),
        total: rows.length,
        continue: rows.length > offset + limit ? String(offset + limit) : undefined,
      });
    }),
  );
});

test("numbers in text sort by their value", () => {
  const rows = ["v1.10.0", "v1.9.2", "v1.34.3"].map((value) => ({ value }));
  const { items } = pageOf(rows, { limit: 5 }, byValue(false));
  expect(items.map(({ value }) => value)).toEqual(["v1.9.2", "v1.10.0", "v1.34.3"]);
});

test("a long list in its own order is not counted to its end, and says so; a sorted one is", async () => {
  async function* slices() {
    for (let slice = 0; slice < 30; slice++)
      yield Array.from({ length: 1000 }, (_, at) => ({ value: slice * 1000 + at }));
  }
  const read = (orders) => browse(slices(), new Window({ offset: 0, limit: 1 }, orders), new AbortController().signal);
  expect(await read([])).toMatchObject({ items: [{ value: 0 }], total: 21_000, uncounted: true });
  expect(await read(byValue(true))).toMatchObject({ items: [{ value: 29_999 }], total: 30_000, uncounted: undefined });
});

test("a continuation that no list gave is refused", () => {
  expect(() => new Window({ continue: "eu", limit: 5 }, [])).toThrow("not a token that this list gave");
});

test.for([
  ["front", true],
  ["shop storefront", true],
  ["storefront sh", true],
  ["image pull", true],
  ["not pull", true],
  ["not ready", false],
  ["sho storefront", false],
])("the search %j finds a row: %s", ([search, isFound]) => {
  const words = () => ["deployment/shop/storefront", "Notice", "cannot pull an image; it is ready", undefined];
  expect(hasWords({ words }, {}, search)).toBe(isFound);
});
