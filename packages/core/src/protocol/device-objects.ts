/** What the planner reads of the DRA objects that an application can bring along. */

import * as z from "zod";
import { FlagSchema, optional, optionalList } from "./scheduling.ts";
import { CountSchema } from "./validate.ts";

/** Kubernetes' own limits. */
const MAX_ITEMS = 32;
const MAX_EXPRESSION_LENGTH = 10 * 1024;

const TextSchema = optional(z.string());
const NamespacedSchema = z.object({ name: z.string(), namespace: TextSchema });
const few = <Item extends z.ZodType>(item: Item) => optional(z.array(item).max(MAX_ITEMS));

const SelectorsSchema = few(
  z.object({ cel: optional(z.object({ expression: z.string().max(MAX_EXPRESSION_LENGTH) })) }),
);

export const DeviceClassSchema = z.object({
  metadata: z.object({ name: z.string(), creationTimestamp: TextSchema }),
  spec: optional(z.object({ selectors: SelectorsSchema, extendedResourceName: TextSchema })),
});

const ExactRequestSchema = z.object({
  deviceClassName: z.string(),
  selectors: SelectorsSchema,
  allocationMode: TextSchema,
  count: optional(CountSchema),
  adminAccess: optional(FlagSchema),
  capacity: optional(z.object({})),
  tolerations: few(z.object({ key: TextSchema, operator: TextSchema, value: TextSchema, effect: TextSchema })),
});

const DeviceClaimSpecSchema = z.object({
  devices: optional(
    z.object({
      requests: few(z.object({ exactly: optional(ExactRequestSchema) })),
      constraints: optionalList(z.object({})),
    }),
  ),
});

export const ResourceClaimSchema = z.object({ metadata: NamespacedSchema, spec: optional(DeviceClaimSpecSchema) });

export const ResourceClaimTemplateSchema = z.object({
  metadata: NamespacedSchema,
  spec: z.object({ spec: optional(DeviceClaimSpecSchema) }),
});

export type DeviceClass = z.infer<typeof DeviceClassSchema>;
export type ExactDeviceRequest = z.infer<typeof ExactRequestSchema>;
export type DeviceClaimSpec = z.infer<typeof DeviceClaimSpecSchema>;
export type ResourceClaimTemplate = z.infer<typeof ResourceClaimTemplateSchema>;

export const DeviceTaintRuleSchema = z.object({
  spec: z.object({
    deviceSelector: optional(
      z.object({
        driver: TextSchema,
        pool: TextSchema,
        device: TextSchema,
        deviceClassName: TextSchema,
        selectors: SelectorsSchema,
      }),
    ),
    taint: z.object({ key: z.string(), value: TextSchema, effect: z.string() }),
  }),
});
export type DeviceTaintRule = z.infer<typeof DeviceTaintRuleSchema>;
