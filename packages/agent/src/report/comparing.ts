/** Tells documents apart, in steps, since one can have tens of thousands of entries. */

import { createHash } from "node:crypto";
import {
  canonicalJson,
  diffValue,
  eachInSteps,
  isObject,
  type JsonObject,
  own,
  type Work,
} from "@fleetstat/core/model";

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

/** What `diff` gives, with a step for each entry down to `depth`. */
export function* patchBetween(before: JsonObject, after: JsonObject, depth = 2): Work<JsonObject | undefined> {
  const changes: [string, unknown][] = [];
  const added = Object.keys(after).filter((key) => !Object.hasOwn(before, key));
  for (const key of Object.keys(before).concat(added)) {
    const [was, is] = [own(before, key), own(after, key)];
    const isMap = depth > 1 && isObject(was) && isObject(is);
    const change = isMap ? yield* patchBetween(was, is, depth - 1) : diffValue(was, is);
    if (change !== undefined) changes.push([key, change]);
    else if (is === undefined && was !== undefined) changes.push([key, null]);
    yield;
  }
  return changes.length > 0 ? Object.fromEntries(changes) : undefined;
}
