import { expect, test } from "vitest";
import { averageCpu } from "../src/observe/cpu-averages.ts";

const SAMPLE = 7;
const at = (seconds) => new Date(seconds * 1000).toISOString();
const cpu = (seconds, coreSeconds) => ({
  time: at(seconds),
  usageNanoCores: SAMPLE * 1e9,
  usageCoreNanoSeconds: coreSeconds * 1e9,
});
const podOf = (name, usage, more = {}) => ({ podRef: { namespace: "a", name, uid: name }, cpu: usage, ...more });

/** The cores of each summary in turn: the node's, then its pods'. */
function coresOf(...summaries) {
  let counts;
  return summaries.map(([node, ...pods]) => {
    const averages = averageCpu({ node: { cpu: node }, pods }, counts);
    counts = averages.counts;
    return [averages.node, ...averages.pods].map((nanoCores) => nanoCores / 1e9);
  });
}

test.for([
  ["averages by the kubelet's times", [cpu(0, 10), cpu(300, 610), cpu(400, 660)], [SAMPLE, 2, 0.5]],
  ["starts afresh when the counter goes back", [cpu(0, 900), cpu(100, 5), cpu(200, 105)], [SAMPLE, SAMPLE, 1]],
  ["starts afresh when the clock goes back", [cpu(900, 5), cpu(100, 10), cpu(200, 110)], [SAMPLE, SAMPLE, 1]],
  ["lets a short span grow", [cpu(0, 1), cpu(60, 61), cpu(60, 61), cpu(80, 200), cpu(100, 221)], [SAMPLE, 1, 1, 1, 4]],
  ["does not believe a counter that stays at zero", [cpu(0, 0), cpu(100, 0)], [SAMPLE, SAMPLE]],
])("CPU use %s", ([, samples, cores]) => {
  const summaries = samples.map((sample) => [sample, podOf("p", sample)]);
  expect(coresOf(...summaries)).toEqual(cores.map((each) => [each, each]));
});

test("pods that come, go or are replaced under the same name do not disturb the others", () => {
  const replaced = podOf("db", cpu(300, 100), { podRef: { namespace: "a", name: "db", uid: "2" }, startTime: at(250) });
  const [, later] = coresOf(
    [cpu(0, 1), podOf("gone", cpu(0, 5000)), podOf("db", cpu(0, 40)), podOf("web", cpu(0, 10))],
    [cpu(300, 901), podOf("web", cpu(300, 310)), replaced, podOf("missed", cpu(300, 9000), { startTime: at(-9000) })],
  );
  expect(later).toEqual([3, 1, 2, SAMPLE]);
});

test("a pod costs 32 bytes between polls", () => {
  const pods = Array.from({ length: 100 }, (_, n) => podOf(`p-${n}`, cpu(0, 1)));
  expect(averageCpu({ node: {}, pods }, undefined).counts.byteLength).toBe(3200);
});
