import { expect, test } from "vitest";
import { parseEntryName } from "../src/flags/targets.ts";
import { tidyWords } from "../src/flags/words.ts";
import { createProgram } from "../src/program.ts";

test.for([
  ["--hub URL --plain-http get nodes", "get --hub URL --plain-http nodes"],
  ["--token delete get nodes", "get --token delete nodes"],
  ["-n=shop get quotas -l=env=prod", "get -n shop quotas -l env=prod"],
  ["create token --description -o=json", "create token --description -o=json"],
  ["--version", "--version"],
])("%s is read as %s", ([typed, read]) => {
  expect(tidyWords(createProgram(), typed.split(" "))).toEqual(read.split(" "));
});

test("a claim is named with its cluster, with its namespace, or under -n", () => {
  expect(["eu/db/data", "db/data", "data"].map((text) => parseEntryName(text, 2, "shop"))).toEqual([
    { cluster: "eu", name: "db/data" },
    { name: "db/data" },
    { name: "shop/data" },
  ]);
});
