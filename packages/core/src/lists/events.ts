import * as z from "zod";
import { inWords } from "../format/index.ts";
import { EVENT_SEVERITIES, EVENT_TYPES, oneOf, ROUTINE_EVENT_TYPES } from "../model/index.ts";
import { type FleetEvent, FleetEventSchema, listOf } from "../protocol/api.ts";
import { NamespacedScopeSchema, parsedWith, SinceSchema } from "../protocol/queries.ts";
import { ageColumn, clusterColumn, textColumn } from "./cells.ts";
import { type Column, onPage, type Tone, wide } from "./column.ts";
import { type Browsable, browsing, NamespaceFilterSchema } from "./list.ts";

const BROWSING: Browsable<FleetEvent> = {
  words: ({ cluster, type, message, problem, folded = [] }) => [
    cluster,
    type,
    inWords(type),
    problem && inWords(problem.kind),
    message,
    ...folded,
  ],
  sortKeys: { time: ({ time }) => Date.parse(time), cluster: ({ cluster }) => cluster, type: ({ type }) => type },
};

function toneOf({ type, severity }: FleetEvent): Tone {
  if (severity === "Warning") return "warn";
  return [...ROUTINE_EVENT_TYPES, "ProblemOpened"].includes(type) ? "idle" : "good";
}

const columns: Column<FleetEvent>[] = [
  {
    ...onPage(
      ageColumn<FleetEvent>("AGE", ({ time }) => time),
      "When",
      "-time",
    ),
    fields: {},
  },
  ...wide<FleetEvent>(textColumn("TIME", ({ time }) => time)),
  // An event is never stale.
  { ...clusterColumn(), fields: undefined },
  {
    ...textColumn("SEVERITY", ({ severity }) => severity),
    tone: ({ severity }) => (severity === "Warning" ? "warn" : undefined),
  },
  {
    ...textColumn<FleetEvent>("TYPE", ({ type }) => type),
    page: { title: "Event", sortBy: "type" },
    marks: (event) => [{ kind: "badge", tone: toneOf(event), text: inWords(event.type) }],
  },
  onPage(
    textColumn("MESSAGE", ({ message }) => message),
    "Details",
    undefined,
    "text",
  ),
];

export const EVENTS = {
  path: "events",
  summary: "What has changed, newest first",
  query: NamespacedScopeSchema.extend({
    since: SinceSchema.describe("How far back, such as 2h."),
    severity: parsedWith((text) => oneOf(EVENT_SEVERITIES, text))
      .optional()
      .describe("Only normal or warning events; or critical, for the warnings that tell of something Critical."),
    type: parsedWith((text) => text.split(",").map((type) => oneOf(EVENT_TYPES, type)))
      .optional()
      .describe("Only these types, with commas between them."),
    namespace: NamespaceFilterSchema,
    merge: z
      .stringbool()
      .optional()
      .describe("Folds events that tell one story, such as a rack's nodes failing, into one."),
    ...browsing(BROWSING),
    continue: z.string().regex(/^\w*$/).optional(),
  }),
  answer: listOf(FleetEventSchema),
  ...BROWSING,
  keyOf: ({ id }: FleetEvent): string => id,
  columns,
};
