import * as z from "zod";
import {
  inWords,
  showAutoscaler,
  showMeasuredShare,
  showReadyPods,
  showWorkloadGap,
  UNKNOWN,
} from "../format/index.ts";
import { kindOfWorkload, namesOfWorkload, toUnits, unusedOf, workloadKindNamed } from "../model/index.ts";
import { parsedWith, SinceSchema } from "../protocol/queries.ts";
import { WorkloadGapSchema, type WorkloadStatus, WorkloadStatusSchema } from "../protocol/workloads.ts";
import { ageColumn, amountColumn, asBadge, countColumn, NONE, nameColumn, textColumn } from "./cells.ts";
import { type Column, onPage, type Tone, wide } from "./column.ts";
import { NamespaceFilterSchema } from "./list.ts";
import { withCoverage } from "./load.ts";
import { otherResourceFields } from "./other-resources.ts";
import { entryList, type Named } from "./placed.ts";

type Row = Named<WorkloadStatus>;
type Resource = "cpu" | "memory";

const HAS_PROBLEM = 2;
const TITLES = { cpu: "CPU", memory: "Memory" };

const FiltersSchema = z.object({
  namespace: NamespaceFilterSchema,
  kind: parsedWith(workloadKindNamed).optional().describe("Only those of this kind, such as deployment."),
  image: z.string().min(1).optional().describe("Only those with an image whose name has this text."),
  problems: z.stringbool().optional().describe("Only those that have a problem."),
  changedSince: SinceSchema.describe("Only those that are known to have changed within this time, such as 72h."),
});

function keep(row: Row, { namespace, kind, image, problems, changedSince }: z.infer<typeof FiltersSchema>): boolean {
  if (namespace && row.namespace !== namespace) return false;
  if (kind && kindOfWorkload(row.name) !== kind) return false;
  if (image && !row.images?.some((each) => each.includes(image))) return false;
  if (problems && !row.problem) return false;
  return changedSince === undefined || Date.now() - Date.parse(row.changed ?? "") <= changedSince;
}

/** One that has a problem comes first, and then one that is short of ready pods. */
export function workloadConcern({ problem, ready, desired = 0, runsOnce }: WorkloadStatus): number {
  return problem ? HAS_PROBLEM : Number(ready < desired && !runsOnce);
}

export function workloadTone(workload: WorkloadStatus): Tone | undefined {
  if (!workload.problem) return undefined;
  return workload.ready === 0 ? "bad" : "warn";
}

const readyColumn: Column<Row> = {
  header: "READY",
  text: showReadyPods,
  tone: workloadTone,
  weight: ({ ready }) => ready,
  fields: { ready: ({ ready }) => ready, desired: ({ desired }) => desired },
  page: { title: "Ready", sortBy: "-ready", kind: "number" },
};

const versionColumn: Column<Row> = {
  ...textColumn("VERSION", ({ version }) => version),
  fields: { version: ({ version }) => version },
  page: { title: "Version", sortBy: "version", kind: "name" },
  marks: ({ version, images }) => [version ? { kind: "code", text: version, hint: images?.join("\n") } : NONE],
};

const autoscalerColumn: Column<Row> = {
  ...textColumn("HPA", showAutoscaler),
  weight: ({ autoscaler }) => autoscaler?.max,
  fields: { hpa_min: ({ autoscaler }) => autoscaler?.min, hpa_max: ({ autoscaler }) => autoscaler?.max },
  page: { title: "HPA", sortBy: "-autoscaler", kind: "number minor" },
};

function figureColumns(resource: Resource): Column<Row>[] {
  const title = TITLES[resource];
  const header = title.toUpperCase();
  const requested = amountColumn<Row>(`${header} REQUESTED`, resource, (row) => row.requested[resource]);
  const used = withCoverage(
    amountColumn<Row>(`${header} USED`, resource, (row) => row.used?.[resource]),
    (row) => showMeasuredShare(row.measuredRequests?.[resource], row.requested[resource]),
  );
  const unused = amountColumn<Row>(`${header} UNUSED`, resource, (row) => unusedOf(resource, row));
  return [
    {
      ...onPage(requested, `${title} requested`, `-${resource}`, resource === "cpu" ? "number" : "number minor"),
      marks: (row) => [requested.text(row), row.used && { kind: "note", text: `uses ${used.text(row)}` }],
    },
    used,
    ...wide(unused),
  ];
}

const problemColumn: Column<Row> = asBadge(
  {
    ...textColumn("PROBLEM", ({ problem }) => problem),
    tone: workloadTone,
    wide: true,
    mattersFor: ({ problem }) => problem !== undefined,
    weight: workloadConcern,
    fields: { problem: ({ problem }) => problem },
    page: { title: "Problem", sortBy: "-problem" },
  },
  ({ problem }) => (problem ? inWords(problem) : NONE),
);

const columns: Column<Row>[] = [
  {
    ...nameColumn<Row>("Workload"),
    lastFields: (rows) => otherResourceFields(rows, ({ requested }) => ({ requested })),
  },
  readyColumn,
  ...wide<Row>(countColumn("UP-TO-DATE", ({ updated }) => updated)),
  versionColumn,
  autoscalerColumn,
  ...figureColumns("cpu"),
  ...figureColumns("memory"),
  onPage(
    ageColumn("CHANGED", ({ changed }) => changed, UNKNOWN),
    "Changed",
    "-changed",
    "minor",
  ),
  problemColumn,
  ...wide<Row>(textColumn("IMAGES", ({ images }) => images?.join(","), UNKNOWN)),
];

export const WORKLOADS = entryList({
  collection: "workloads",
  path: "workloads",
  summary: "Workloads, those with a problem first",
  noun: "workload",
  nameForm: "KIND/NAMESPACE/NAME",
  namespaceOf: (name) => name.split("/")[1] ?? "",
  namesOf: namesOfWorkload,
  item: WorkloadStatusSchema,
  extras: z.object({
    gaps: z.array(WorkloadGapSchema).optional().describe("Why the list may lack some. Absent when it is whole."),
  }),
  note: ({ gaps }) => gaps?.map(showWorkloadGap).join(" "),
  concern: workloadConcern,
  minConcern: ({ problems }) => (problems ? HAS_PROBLEM : undefined),
  filters: FiltersSchema,
  keep,
  words: ({ version, images = [], problem, ready }) => [
    ...[version, ...images, problem],
    problem && `${inWords(problem)}, unhealthy`,
    problem && ready === 0 ? "down" : undefined,
  ],
  sortKeys: {
    ready: ({ ready }) => ready,
    version: ({ version }) => version,
    autoscaler: ({ autoscaler }) => autoscaler?.max,
    cpu: ({ requested }) => toUnits(requested.cpu),
    memory: ({ requested }) => toUnits(requested.memory),
    cpuUsed: ({ used }) => toUnits(used?.cpu),
    memoryUsed: ({ used }) => toUnits(used?.memory),
    cpuUnused: (row) => toUnits(unusedOf("cpu", row)),
    memoryUnused: (row) => toUnits(unusedOf("memory", row)),
    changed: ({ changed }) => (changed ? Date.parse(changed) : undefined),
    problem: workloadConcern,
  },
  ownColumns: columns,
  page: { order: "Those with a problem first" },
});
