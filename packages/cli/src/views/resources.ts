import { resourceNames, showAmount, showPercent, UNKNOWN } from "@fleetstat/core/format";
import { own, percentOf, toUnits } from "@fleetstat/core/model";
import type { Resources } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { fullnessTone, NONE, textColumn, wide } from "./cells.ts";

/** One resource of a cluster or a fleet. */
export interface ResourceRow {
  name: string;
  resources: Resources;
}

export function resourceRows(resources: Resources): ResourceRow[] {
  return resourceNames(resources.capacity, resources.requested, resources.pending).map((name) => ({ name, resources }));
}

function figureColumn(figure: keyof Resources, missing: string, shareOf?: keyof Resources): Column<ResourceRow> {
  const quantity = ({ name, resources }: ResourceRow): string | undefined => own(resources[figure], name);
  const percent = (row: ResourceRow): number | undefined =>
    shareOf && percentOf(quantity(row), own(row.resources[shareOf], row.name));
  return {
    header: figure.toUpperCase(),
    text: (row) => {
      const amount = quantity(row) === undefined ? missing : showAmount(row.name, quantity(row));
      return percent(row) === undefined ? amount : `${amount} (${showPercent(percent(row))})`;
    },
    tone: (row) => (figure === "limits" ? undefined : fullnessTone(percent(row))),
    fields: { [figure]: (row) => toUnits(quantity(row)) },
  };
}

export const resourceColumns: Column<ResourceRow>[] = [
  textColumn("RESOURCE", ({ name }) => name),
  ...wide(figureColumn("capacity", "0")),
  figureColumn("allocatable", "0"),
  figureColumn("requested", "0", "allocatable"),
  figureColumn("used", UNKNOWN, "measured"),
  figureColumn("available", "0"),
  figureColumn("pending", "0"),
  figureColumn("limits", NONE, "allocatable"),
];
