import { showSilence } from "@fleetstat/core/format";
import type { Silence } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { NONE } from "./cells.ts";

export function silenceColumn<Row extends { silence?: Silence }>(): Column<Row> {
  return {
    header: "SILENCED",
    text: ({ silence }) => (silence ? showSilence(silence, Date.now()) : NONE),
    wide: true,
    fields: {
      silenced_until: ({ silence }) => silence?.until,
      silenced_by: ({ silence }) => silence?.by,
      silence_reason: ({ silence }) => silence?.reason,
    },
  };
}
