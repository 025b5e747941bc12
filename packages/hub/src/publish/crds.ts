import type { JsonObject } from "@fleetstat/core/model";
import * as z from "zod";
import { FleetClusterResourceSchema, FleetResourceSchema, GROUP, VERSION } from "./schemas.ts";

/** Kubernetes takes only a structural subset of OpenAPI. */
function structural(schema: z.ZodType): JsonObject {
  return z.toJSONSchema(schema, {
    target: "openapi-3.0",
    io: "input",
    override: ({ jsonSchema }) => {
      delete jsonSchema.propertyNames;
      if (jsonSchema.format === "date-time") delete jsonSchema.pattern;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
}

const column = (name: string, jsonPath: string, type = "string", priority?: number): JsonObject => ({
  name,
  type,
  jsonPath,
  priority,
});

const FIGURE_COLUMNS = [
  column("Nodes", ".status.display.nodes"),
  column("CPU", ".status.display.cpu"),
  column("Memory", ".status.display.memory"),
];
const AGE_COLUMN = column("Age", ".metadata.creationTimestamp", "date");

function definition(
  kind: string,
  shortNames: string[] | undefined,
  schema: z.ZodType,
  columns: JsonObject[],
): JsonObject {
  const singular = kind.toLowerCase();
  const version = {
    name: VERSION,
    served: true,
    storage: true,
    subresources: { status: {} },
    additionalPrinterColumns: columns,
    schema: { openAPIV3Schema: structural(schema) },
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${singular}s.${GROUP}` },
    spec: {
      group: GROUP,
      scope: "Cluster",
      names: { kind, singular, plural: `${singular}s`, shortNames, categories: ["fleetstat"] },
      versions: [version],
    },
  };
}

export function customResourceDefinitions(): JsonObject[] {
  return [
    definition("FleetCluster", ["fc"], FleetClusterResourceSchema, [
      column("Health", ".status.health"),
      ...FIGURE_COLUMNS,
      column("Version", ".status.version"),
      AGE_COLUMN,
      column("Critical", ".status.problemCounts.critical", "integer", 1),
      column("Warnings", ".status.problemCounts.warning", "integer", 1),
      column("Stale", ".status.stale", "boolean", 1),
      column("Last-Seen", ".status.lastSeen", "date", 1),
      column("Survives-Node", ".status.resilience.node.verdict", "string", 1),
      column("Survives-Zone", ".status.resilience.zone.verdict", "string", 1),
      column("Silenced-Until", ".status.silence.until", "string", 1),
    ]),
    definition("Fleet", undefined, FleetResourceSchema, [
      column("Clusters", ".status.clusters.total", "integer"),
      column("Healthy", ".status.clusters.healthy", "integer"),
      column("Offline", ".status.clusters.offline", "integer"),
      ...FIGURE_COLUMNS,
      column("Checked", ".status.lastChecked", "date"),
      AGE_COLUMN,
    ]),
  ];
}
