import type { FleetEvent } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { ageColumn, textColumn, wide } from "./cells.ts";

export const eventColumns: Column<FleetEvent>[] = [
  { ...ageColumn<FleetEvent>("AGE", ({ time }) => time), fields: {} },
  ...wide<FleetEvent>(textColumn("TIME", ({ time }) => time)),
  textColumn("CLUSTER", ({ cluster }) => cluster),
  {
    ...textColumn("SEVERITY", ({ severity }) => severity),
    tone: ({ severity }) => (severity === "Warning" ? "yellow" : undefined),
  },
  textColumn("TYPE", ({ type }) => type),
  textColumn("MESSAGE", ({ message }) => message),
];
