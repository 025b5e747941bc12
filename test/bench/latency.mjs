// Asks for one URL again and again, and prints how many milliseconds each answer took: latency.mjs URL SECONDS GAP_MS

import { once } from "node:events";
import { get } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const [url, seconds, gapMs] = process.argv.slice(2);
const times = [];
for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(Number(gapMs))) {
  const started = performance.now();
  const [response] = await once(get(url, { headers: { authorization: `Bearer ${process.env.TOKEN}` } }), "response");
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
  await once(response.resume(), "end");
  times.push(performance.now() - started);
}
console.log(JSON.stringify(times));
