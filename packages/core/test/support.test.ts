import { expect, test } from "vitest";
import { parseMinor, supportOf, supportStage } from "../src/model/index.ts";

test.for([
  [{ version: "v1.33.4" }, "upstream", "2026-06-28"],
  [{ version: "v1.33.4+k3s1" }, "upstream", "2026-06-28"],
  [{ version: "v1.33.4-eks-a1b2c3" }, "eks", "2026-07-29"],
  [{ version: "v1.30.2-gke.1587003" }, "gke", "2025-09-30"],
  [{ version: "v1.35.0", provider: "aks" }, "aks", "2027-03-31"],
  [{ version: "v1.37.0-eks-1" }, "eks", undefined],
  [{ version: "v1.3.0" }, "upstream", undefined],
  [{}, "upstream", undefined],
])("%j goes by the dates of %s", ([cluster, provider, supportEnds]) => {
  expect(supportOf(cluster)).toEqual({ provider, supportEnds });
});

test("a date of the hub's file stands in for that provider and version alone", () => {
  const ends = (version) => supportOf({ version }, { eks: { "1.33": "2027-07-29" } }).supportEnds;
  expect(["v1.33.1-eks-1", "v1.34.1-eks-1", "v1.33.1"].map(ends)).toEqual(["2027-07-29", "2026-12-02", "2026-06-28"]);
});

test("support is ending from 60 days before its last day, and has ended after it", () => {
  const days = ["2026-12-29", "2026-12-30", "2027-02-28T23:59:00Z", "2027-03-01"];
  expect(days.map((day) => supportStage("2027-02-28", Date.parse(day)))).toEqual([
    "supported",
    "ending",
    "ending",
    "ended",
  ]);
});

test("a target is a minor version", () => {
  expect(["1.35", "v1.35", " 1.35.2"].map(parseMinor)).toEqual(["1.35", "1.35", "1.35"]);
  for (const text of ["1", "1.3", "latest", "1.35x"]) expect(() => parseMinor(text)).toThrow("such as 1.35");
});
