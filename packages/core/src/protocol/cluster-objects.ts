/** What the planner reads of the objects that a cluster has, and that an application can bring along. */

import * as z from "zod";
import { DeviceClassSchema, ResourceClaimSchema, ResourceClaimTemplateSchema } from "./device-objects.ts";
import {
  AmountsSchema,
  ClaimSpecSchema,
  FlagSchema,
  NodeSelectorSchema,
  optional,
  optionalList,
  PreemptionPolicySchema,
  TextMapSchema,
  TolerationSchema,
} from "./scheduling.ts";

export const DEFAULT_CLASS_ANNOTATIONS = [
  "storageclass.kubernetes.io/is-default-class",
  "storageclass.beta.kubernetes.io/is-default-class",
] as const;
export const CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

const TextSchema = optional(z.string());
const NamedSchema = z.object({ name: z.string() });
const NamespacedSchema = NamedSchema.extend({ namespace: TextSchema });
const LabelledSchema = NamedSchema.extend({ labels: optional(TextMapSchema) });

export const NamespaceSchema = z.object({
  metadata: LabelledSchema.extend({
    creationTimestamp: TextSchema,
    // Those that change its pods.
    annotations: optional(
      z.object({
        "scheduler.alpha.kubernetes.io/node-selector": TextSchema,
        "scheduler.alpha.kubernetes.io/defaultTolerations": TextSchema,
        "scheduler.alpha.kubernetes.io/tolerationsWhitelist": TextSchema,
        "openshift.io/node-selector": TextSchema,
        "linkerd.io/inject": TextSchema,
      }),
    ),
  }),
});

export const PriorityClassSchema = z.object({
  metadata: NamedSchema,
  value: z.int().default(0),
  globalDefault: optional(FlagSchema),
  preemptionPolicy: PreemptionPolicySchema,
});

export const RuntimeClassSchema = z.object({
  metadata: NamedSchema,
  overhead: optional(z.object({ podFixed: optional(AmountsSchema) })),
  scheduling: optional(
    z.object({ nodeSelector: optional(TextMapSchema), tolerations: optionalList(TolerationSchema) }),
  ),
});

const LimitSchema = z.object({
  type: z.string(),
  default: optional(AmountsSchema),
  defaultRequest: optional(AmountsSchema),
  min: optional(AmountsSchema),
  max: optional(AmountsSchema),
  maxLimitRequestRatio: optional(AmountsSchema),
});

export const LimitRangeSchema = z.object({
  metadata: NamespacedSchema,
  spec: z.object({ limits: optionalList(LimitSchema) }),
});

export const StorageClassSchema = z.object({
  metadata: NamedSchema.extend({
    creationTimestamp: TextSchema,
    annotations: optional(
      z.object({ [DEFAULT_CLASS_ANNOTATIONS[0]]: TextSchema, [DEFAULT_CLASS_ANNOTATIONS[1]]: TextSchema }),
    ),
  }),
  provisioner: TextSchema,
  volumeBindingMode: TextSchema,
  allowedTopologies: optionalList(
    z.object({ matchLabelExpressions: optionalList(z.object({ key: z.string(), values: z.array(z.string()) })) }),
  ),
});

const SourceSchema = optional(z.object({}));

export const PersistentVolumeSchema = z.object({
  metadata: LabelledSchema.extend({ deletionTimestamp: TextSchema }),
  spec: z.object({
    capacity: optional(AmountsSchema),
    accessModes: optionalList(z.string()),
    storageClassName: TextSchema,
    volumeAttributesClassName: TextSchema,
    volumeMode: TextSchema,
    claimRef: optional(z.object({ name: TextSchema, namespace: TextSchema })),
    nodeAffinity: optional(z.object({ required: optional(NodeSelectorSchema) })),
    csi: optional(z.object({ driver: z.string() })),
    awsElasticBlockStore: SourceSchema,
    gcePersistentDisk: SourceSchema,
    azureDisk: SourceSchema,
    cinder: SourceSchema,
  }),
  status: optional(z.object({ phase: TextSchema })),
});

export const NewClaimSchema = z.object({
  metadata: NamespacedSchema.extend({ annotations: optional(z.object({ [CLASS_ANNOTATION]: TextSchema })) }),
  spec: ClaimSpecSchema,
});

/** By their names in the API. */
export const COMPANION_SCHEMAS = {
  namespaces: NamespaceSchema,
  priorityclasses: PriorityClassSchema,
  runtimeclasses: RuntimeClassSchema,
  limitranges: LimitRangeSchema,
  storageclasses: StorageClassSchema,
  persistentvolumes: PersistentVolumeSchema,
  persistentvolumeclaims: NewClaimSchema,
  deviceclasses: DeviceClassSchema,
  resourceclaims: ResourceClaimSchema,
  resourceclaimtemplates: ResourceClaimTemplateSchema,
};

export type Namespace = z.infer<typeof NamespaceSchema>;
export type PriorityClass = z.infer<typeof PriorityClassSchema>;
export type RuntimeClass = z.infer<typeof RuntimeClassSchema>;
export type LimitRange = z.infer<typeof LimitRangeSchema>;
export type StorageClass = z.infer<typeof StorageClassSchema>;
export type NewClaim = z.infer<typeof NewClaimSchema>;
