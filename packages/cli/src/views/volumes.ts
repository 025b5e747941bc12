import { type EphemeralVolumeStatus, showVolumeNote, type VolumeStatus, volumePercents } from "@fleetstat/core";
import type { Column } from "../output/table.ts";
import { amountColumn, fullnessColumn, NONE, percentColumn, textColumn, wide } from "./cells.ts";

export type NamedVolume = VolumeStatus & { name: string };
export type NamedEphemeralVolume = EphemeralVolumeStatus & { name: string };

export const volumeColumns: Column<NamedVolume>[] = [
  textColumn("NAME", ({ name }) => name),
  fullnessColumn(),
  amountColumn("USED", "storage", ({ used }) => used),
  amountColumn("CAPACITY", "storage", ({ capacity }) => capacity),
  amountColumn("REQUESTED", "storage", ({ requested }) => requested),
  percentColumn("INODES", (volume) => volumePercents(volume).inodes),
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
