import { type Amounts, NANO, SECOND, validate } from "@fleetstat/core";
import * as z from "zod";
import { NamespacedField, QuantityField, TextField } from "./fields.ts";
import { Interner } from "./interner.ts";
import { isUnlimited, podResources, ResourceSpecSchema, ResourceStatusSchema } from "./pod-resources.ts";
import { type PodScopes, ScopeSpecSchema, scopesOf } from "./pod-scopes.ts";

const VolumeSchema = z.object({
  name: z.string(),
  emptyDir: z.object({ medium: TextField, sizeLimit: QuantityField }).nullish(),
  configMap: z.object({}).nullish(),
  gitRepo: z.object({}).nullish(),
});

const PodSchema = z.object({
  metadata: NamespacedField.extend({ deletionTimestamp: TextField, deletionGracePeriodSeconds: z.number().nullish() }),
  spec: ResourceSpecSchema.extend({
    ...ScopeSpecSchema.shape,
    nodeName: TextField,
    volumes: z.array(VolumeSchema).nullish(),
  }),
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
  scopes: PodScopes;
  /** The volumes that take space on the node's disk. Absent when there are none. */
  ephemeralVolumes?: { name: string; limitBytes?: number }[];
}

export interface PodRecord {
  shape: PodShape;
  /** Absent until the pod is scheduled. */
  node?: string;
  /** Succeeded or Failed: it holds no resources. */
  finished: boolean;
  /** When quotas stop counting a pod that is stuck terminating. Absent for one that is not being deleted. */
  releasedAt?: number;
}

const shapes = new Interner<PodShape>();
const nodeNames = new Interner<string>();

export function toPodRecord(object: unknown): PodRecord {
  const { metadata, spec, status } = validate(PodSchema, object, "pod");
  const { nodeName } = spec;
  const { deletionTimestamp, deletionGracePeriodSeconds: grace } = metadata;
  const ephemeralVolumes = (spec.volumes ?? [])
    .filter(({ emptyDir, configMap, gitRepo }) => (emptyDir ? !emptyDir.medium : configMap || gitRepo))
    .map(({ name, emptyDir }) => ({ name, limitBytes: Number((emptyDir?.sizeLimit ?? 0n) / NANO) || undefined }));
  const shape: PodShape = {
    namespace: metadata.namespace,
    requests: podResources("requests", spec, status ?? {}).set("pods", NANO),
    limits: podResources("limits", spec, status ?? {}),
    unlimitedCpu: isUnlimited("cpu", spec),
    unlimitedMemory: isUnlimited("memory", spec),
    scopes: scopesOf(spec),
    ephemeralVolumes: ephemeralVolumes.length > 0 ? ephemeralVolumes : undefined,
  };
  return {
    shape: shapes.get(JSON.stringify(shape, writeMaps), () => shape),
    node: nodeName ? nodeNames.get(nodeName, () => nodeName) : undefined,
    finished: status?.phase === "Succeeded" || status?.phase === "Failed",
    releasedAt:
      deletionTimestamp && typeof grace === "number" ? Date.parse(deletionTimestamp) + grace * SECOND : undefined,
  };
}

function writeMaps(_key: string, value: unknown): unknown {
  return value instanceof Map ? [...value].join() : value;
}
