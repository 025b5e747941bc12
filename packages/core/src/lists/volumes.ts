import * as z from "zod";
import { showAmount, showDays, showVolumeNote } from "../format/index.ts";
import { FILLING_DAYS, FILLING_SOON_DAYS, NEARLY_FULL_PERCENT, toUnits, volumePercents } from "../model/index.ts";
import { DaysSchema } from "../protocol/api.ts";
import { ENTRY_SCHEMAS, type EphemeralVolumeStatus } from "../protocol/status.ts";
import { amountColumn, NONE, nameColumn, percentColumn, textColumn } from "./cells.ts";
import { type Column, onPage, wide } from "./column.ts";
import { FULLEST_FIRST, FullnessFiltersSchema, fullnessColumn, isIn, isNearlyFull } from "./fullness.ts";
import { entryList, firstPart, type Named } from "./placed.ts";

const VolumeSchema = ENTRY_SCHEMAS.volumes.extend({ daysUntilFull: DaysSchema });

type Row = Named<z.infer<typeof VolumeSchema>>;

function isPressing(volume: Row): boolean {
  const { readOnly, daysUntilFull = Number.POSITIVE_INFINITY } = volume;
  return (isNearlyFull(volume) && !readOnly) || daysUntilFull <= FILLING_DAYS;
}

const fullInColumn: Column<Row> = {
  header: "FULL IN",
  text: ({ daysUntilFull: days }) => (days === undefined ? NONE : showDays(days)),
  weight: ({ daysUntilFull: days }) => (days === undefined ? undefined : -days),
  fields: { days_until_full: ({ daysUntilFull: days }) => days },
  page: { title: "Full in", sortBy: "daysUntilFull" },
  marks: ({ daysUntilFull: days }) => [
    days === undefined
      ? NONE
      : { kind: "badge", tone: days <= FILLING_SOON_DAYS ? "warn" : "idle", text: showDays(days) },
  ],
};

const columns: Column<Row>[] = [
  nameColumn("Volume"),
  fullnessColumn(),
  onPage(
    amountColumn("USED", "storage", ({ used }) => used),
    "Used",
    "-used",
    "number",
  ),
  {
    ...amountColumn<Row>("CAPACITY", "storage", ({ capacity }) => capacity),
    page: { title: "Size", sortBy: "-size", kind: "number" },
    marks: ({ capacity, requested }) => [showAmount("storage", capacity ?? requested)],
  },
  amountColumn("REQUESTED", "storage", ({ requested }) => requested),
  onPage(
    percentColumn("INODES", (volume) => volumePercents(volume).inodes),
    "Inodes",
    "-inodes",
    "number minor",
  ),
  fullInColumn,
  ...wide<Row>(
    amountColumn("AVAILABLE", "storage", ({ available }) => available),
    onPage(
      textColumn("CLASS", ({ storageClass }) => storageClass),
      "Class",
      "storageClass",
      "minor",
    ),
  ),
  onPage(textColumn<Row>("NOTE", showVolumeNote), "Note", "note", "name"),
];

export const VOLUMES = entryList({
  collection: "volumes",
  path: "volumes",
  summary: "Persistent volume claims, fullest first",
  noun: "volume",
  nameForm: "NAMESPACE/NAME",
  namespaceOf: firstPart,
  item: VolumeSchema,
  ...FULLEST_FIRST,
  filters: FullnessFiltersSchema.extend({
    problems: z.stringbool().optional().describe("Only those that are nearly full, or soon will be."),
  }),
  keep: (volume, { namespace, problems }) => isIn(namespace, volume) && (!problems || isPressing(volume)),
  words: (volume) => [volume.storageClass, showVolumeNote(volume)],
  sortKeys: {
    percent: ({ percent }) => percent,
    daysUntilFull: ({ daysUntilFull }) => daysUntilFull,
    used: ({ used }) => toUnits(used),
    size: ({ capacity, requested }) => toUnits(capacity ?? requested),
    inodes: (volume) => volumePercents(volume).inodes,
    storageClass: ({ storageClass }) => storageClass,
    note: showVolumeNote,
  },
  ownColumns: columns,
  page: { order: "Fullest first", problems: `Over ${NEARLY_FULL_PERCENT}% or filling` },
});

const ephemeralColumns: Column<Named<EphemeralVolumeStatus>>[] = [
  nameColumn("Volume"),
  fullnessColumn(NONE),
  amountColumn("USED", "storage", ({ used }) => used),
  amountColumn("LIMIT", "storage", ({ limit }) => limit, NONE),
];

export const EPHEMERAL_VOLUMES = entryList({
  collection: "ephemeralVolumes",
  path: "ephemeral-volumes",
  summary: "Each cluster's largest ephemeral volumes, fullest first",
  noun: "volume",
  nameForm: "NAMESPACE/POD/VOLUME",
  namespaceOf: firstPart,
  item: ENTRY_SCHEMAS.ephemeralVolumes,
  ...FULLEST_FIRST,
  filters: FullnessFiltersSchema,
  keep: (volume, { namespace }) => isIn(namespace, volume),
  words: () => [],
  sortKeys: { percent: ({ percent }) => percent, used: ({ used }) => toUnits(used) },
  ownColumns: ephemeralColumns,
});
