import { showDays, showVolumeNote } from "@fleetstat/core/format";
import { volumePercents } from "@fleetstat/core/model";
import type { EphemeralVolumeStatus, VolumeStatus } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { amountColumn, fullnessColumn, NONE, percentColumn, textColumn, wide } from "./cells.ts";

export type NamedVolume = VolumeStatus & { name: string; daysUntilFull?: number };
export type NamedEphemeralVolume = EphemeralVolumeStatus & { name: string };

export const volumeColumns: Column<NamedVolume>[] = [
  textColumn("NAME", ({ name }) => name),
  fullnessColumn(),
  amountColumn("USED", "storage", ({ used }) => used),
  amountColumn("CAPACITY", "storage", ({ capacity }) => capacity),
  amountColumn("REQUESTED", "storage", ({ requested }) => requested),
  percentColumn("INODES", (volume) => volumePercents(volume).inodes),
  {
    header: "FULL IN",
    text: ({ daysUntilFull }) => (daysUntilFull === undefined ? NONE : showDays(daysUntilFull)),
    weight: ({ daysUntilFull }) => (daysUntilFull === undefined ? undefined : -daysUntilFull),
    fields: { days_until_full: ({ daysUntilFull }) => daysUntilFull },
  },
  ...wide<NamedVolume>(
    amountColumn("AVAILABLE", "storage", ({ available }) => available),
    textColumn("CLASS", ({ storageClass }) => storageClass),
  ),
  textColumn("NOTE", showVolumeNote),
];

export const ephemeralVolumeColumns: Column<NamedEphemeralVolume>[] = [
  textColumn("NAME", ({ name }) => name),
  fullnessColumn(NONE),
  amountColumn("USED", "storage", ({ used }) => used),
  amountColumn("LIMIT", "storage", ({ limit }) => limit, NONE),
];
