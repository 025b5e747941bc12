import { type Amounts, NANO, validate } from "@fleetstat/core";
import * as z from "zod";
import { NamespacedField, TextField } from "./fields.ts";
import { Interner } from "./interner.ts";
import { isUnlimited, podResources, ResourceSpecSchema, ResourceStatusSchema } from "./pod-resources.ts";

const PodSchema = z.object({
  metadata: NamespacedField,
  spec: ResourceSpecSchema.extend({ nodeName: TextField }),
  status: ResourceStatusSchema.extend({ phase: TextField }).nullish(),
});

/** What replicas of a pod have in common. Equal shapes are one object. */
export interface PodShape {
  namespace: string;
  /** With `pods` as 1, the slot that the pod takes. */
  requests: Amounts;
  limits: Amounts;
  unlimitedCpu: boolean;
  unlimitedMemory: boolean;
}

export interface PodRecord {
  shape: PodShape;
  /** Absent until the pod is scheduled. */
  node?: string;
  /** Succeeded or Failed: it holds no resources. */
  finished: boolean;
}

const shapes = new Interner<PodShape>();
const nodeNames = new Interner<string>();

export function toPodRecord(object: unknown): PodRecord {
  const { metadata, spec, status } = validate(PodSchema, object, "pod");
  const { nodeName } = spec;
  const shape: PodShape = {
    namespace: metadata.namespace,
    requests: podResources("requests", spec, status ?? {}).set("pods", NANO),
    limits: podResources("limits", spec, status ?? {}),
    unlimitedCpu: isUnlimited("cpu", spec),
    unlimitedMemory: isUnlimited("memory", spec),
  };
  return {
    shape: shapes.get(JSON.stringify(shape, writeMaps), () => shape),
    node: nodeName ? nodeNames.get(nodeName, () => nodeName) : undefined,
    finished: status?.phase === "Succeeded" || status?.phase === "Failed",
  };
}

function writeMaps(_key: string, value: unknown): unknown {
  return value instanceof Map ? [...value].join() : value;
}
