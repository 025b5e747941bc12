import { isObject, messageOf, validate } from "@fleetstat/core";
import { keyOf } from "@fleetstat/kube";
import * as z from "zod";
import { type FoundObject, type InputFile, readObjects } from "./documents.ts";
import { NamespacedField, TextField } from "./fields.ts";
import { toNodeRecord } from "./node.ts";
import type { Observation } from "./observation.ts";
import { toPodRecord } from "./pod.ts";

const NamedSchema = z.object({ metadata: NamespacedField.extend({ uid: TextField }) });

/** What an agent would have observed of the cluster that these files were saved from. A later copy of an object wins. */
export function observeDump(files: readonly InputFile[], agentVersion: string, now: number): Observation {
  // Other API groups have kinds of the same names, such as Longhorn's Node.
  const objects = files.flatMap(readObjects).filter(({ object }) => (object.apiVersion ?? "v1") === "v1");
  const nodes = recordsOf(objects, "Node", toNodeRecord);
  const pods = recordsOf(objects, "Pod", toPodRecord);
  if (nodes.size + pods.size === 0) {
    const names = files.map(({ name }) => name).join(", ");
    throw new Error(`there is no node or pod in ${names}; save them with \`kubectl get nodes,pods -A -o json\``);
  }
  const ids = recordsOf(objects, "Namespace", ({ metadata }) => (isObject(metadata) ? metadata.uid : undefined));
  const id = ids.get("kube-system");
  return {
    cluster: { id: typeof id === "string" ? id : undefined },
    agent: { version: agentVersion },
    now,
    unreadable: [],
    nodes,
    pods,
  };
}

function recordsOf<Item>(
  objects: FoundObject[],
  kind: string,
  toRecord: (object: FoundObject["object"]) => Item,
): Map<string, Item> {
  const records = new Map<string, Item>();
  for (const { object, where } of objects.filter((found) => found.kind === kind)) {
    try {
      const { metadata } = validate(NamedSchema, object, "object");
      records.set(kind === "Node" || kind === "Namespace" ? metadata.name : keyOf(metadata), toRecord(object));
    } catch (error) {
      throw new Error(`cannot read ${where}: ${messageOf(error).replace(/^[a-z ]+: /, "")}`);
    }
  }
  return records;
}
