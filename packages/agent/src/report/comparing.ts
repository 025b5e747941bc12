/** Tells documents apart, in steps, since one can have tens of thousands of entries. */

import { createHash } from "node:crypto";
import { canonicalJson, diff, eachInSteps, isObject, type JsonObject, type Work } from "@fleetstat/core/model";

/** Equal documents have equal digests, so an agent can tell what the hub holds without being sent it. */
export function* digestOf(status: JsonObject): Work<string> {
  const hash = createHash("sha256");
  for (const field of Object.keys(status).sort()) {
    const value = status[field];
    if (value === undefined) continue;
    hash.update(JSON.stringify(field) + (isObject(value) ? "{" : canonicalJson(value)));
    if (!isObject(value)) continue;
    yield* eachInSteps(Object.keys(value).sort(), (key) => {
      if (value[key] !== undefined) hash.update(canonicalJson([key, value[key]]));
    });
  }
  return hash.digest("base64url").slice(0, 22);
}

/** Absent when they are equal. */
export function* patchBetween(before: JsonObject, after: JsonObject): Work<JsonObject | undefined> {
  let patch: JsonObject | undefined;
  for (const field of Object.keys({ ...before, ...after })) {
    const change = diff({ [field]: before[field] }, { [field]: after[field] });
    if (change) patch = { ...patch, ...change };
    yield;
  }
  return patch;
}
