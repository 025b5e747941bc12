import type { NamespaceStatus } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { amountColumn, NONE, textColumn, wide } from "./cells.ts";
import { otherResourceFields } from "./other-resources.ts";

export type NamedNamespace = NamespaceStatus & { name: string };

export const namespaceColumns: Column<NamedNamespace>[] = [
  textColumn("NAME", ({ name }) => name),
  {
    ...amountColumn<NamedNamespace>("PODS", "pods", ({ requested }) => requested.pods),
    lastFields: (rows) => otherResourceFields(rows, (namespace) => namespace),
  },
  amountColumn("CPU REQUESTED", "cpu", ({ requested }) => requested.cpu),
  amountColumn("CPU USED", "cpu", ({ used }) => used?.cpu),
  amountColumn("MEMORY REQUESTED", "memory", ({ requested }) => requested.memory),
  amountColumn("MEMORY USED", "memory", ({ used }) => used?.memory),
  amountColumn("PENDING PODS", "pods", ({ pending }) => pending?.pods ?? "0"),
  ...wide<NamedNamespace>(
    amountColumn("CPU LIMITS", "cpu", ({ limits }) => limits.cpu, NONE),
    amountColumn("MEMORY LIMITS", "memory", ({ limits }) => limits.memory, NONE),
    amountColumn("STORAGE REQUESTED", "storage", ({ storage }) => storage?.requested, NONE),
    amountColumn("STORAGE USED", "storage", ({ storage }) => storage?.used),
    amountColumn("EPHEMERAL USED", "storage", ({ storage }) => storage?.ephemeral, NONE),
  ),
];
