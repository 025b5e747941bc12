/** Namespaces totalled by one of their labels. */

import * as z from "zod";
import { listOf } from "./api.ts";
import { NamespaceStatusSchema } from "./status.ts";
import { CountSchema } from "./validate.ts";

export const NamespaceFiguresSchema = NamespaceStatusSchema.pick({
  requested: true,
  limits: true,
  pending: true,
  used: true,
  unused: true,
  measuredRequests: true,
});

const NamespaceTotalsSchema = z.object({
  namespaces: CountSchema,
  clusters: CountSchema.describe("How many clusters those are in."),
  ...NamespaceFiguresSchema.shape,
});

export const NamespaceGroupSchema = z.object({
  group: z.string().optional().describe("The label's value. Absent for those that lack it, and with `labelUnknown`."),
  labelUnknown: z.boolean().optional().describe("It is not known whether these namespaces have the label."),
  ...NamespaceTotalsSchema.shape,
  stale: NamespaceTotalsSchema.describe("The last known figures in stale clusters, which are not in the others."),
});

export const NamespaceGroupsPageSchema = listOf(NamespaceGroupSchema).extend({
  omitted: CountSchema.optional().describe("Namespaces that agents left out of their reports, and so of every group."),
});

export type NamespaceFigures = z.infer<typeof NamespaceFiguresSchema>;
export type NamespaceTotals = z.infer<typeof NamespaceTotalsSchema>;
export type NamespaceGroup = z.infer<typeof NamespaceGroupSchema>;
export type NamespaceGroupsPage = z.infer<typeof NamespaceGroupsPageSchema>;
