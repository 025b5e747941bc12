import * as z from "zod";
import { showRemedy, showSurvives, showWorst, UNKNOWN } from "../format/index.ts";
import { type ClusterResilience, ClusterResilienceSchema, listOf } from "../protocol/api.ts";
import { VERDICTS } from "../protocol/fit.ts";
import { ScopeSchema } from "../protocol/queries.ts";
import { asOfColumn, clusterColumn, NONE, textColumn, VERDICT_TONES } from "./cells.ts";
import type { Column } from "./column.ts";
import { type Browsable, browsing } from "./list.ts";

export const LOSSES = ["node", "zone"] as const;

function lossColumns(loss: (typeof LOSSES)[number]): Column<ClusterResilience>[] {
  const absent = ({ whyUnknown }: ClusterResilience): string => (whyUnknown ? UNKNOWN : NONE);
  return [
    {
      header: `SURVIVES ${loss.toUpperCase()}`,
      text: (row) => (row[loss] ? showSurvives(row[loss]) : absent(row)),
      tone: (row) => row[loss] && VERDICT_TONES[row[loss].verdict],
      weight: (row) => row[loss] && VERDICTS.indexOf(row[loss].verdict),
      fields: {
        [`${loss}_verdict`]: (row) => row[loss]?.verdict,
        [`${loss}_with_scaling`]: (row) => row[loss]?.withScaling,
      },
      page: { title: `Survives a ${loss}`, kind: "text" },
    },
    {
      header: `WORST ${loss.toUpperCase()}`,
      text: (row) => (row[loss] ? showWorst(row[loss]) : absent(row)),
      fields: { [`worst_${loss}`]: (row) => row[loss]?.worst, [`${loss}s_tried`]: (row) => row[loss]?.tried },
    },
  ];
}

/** A cluster that would not survive a node has that to mend first. */
function showWhy({ node, zone, whyUnknown }: ClusterResilience): string | undefined {
  const [worst] = [node, zone].filter((each) => each?.verdict === "no");
  return whyUnknown ?? worst?.reason ?? node?.reason ?? zone?.reason;
}

function remedyOf({ node, zone }: ClusterResilience): string | undefined {
  const remedy = zone?.remedy ?? node?.remedy;
  return remedy && showRemedy(remedy);
}

/** `3m(changed since)` */
function answerAgeColumn(): Column<ClusterResilience> {
  const { page: _page, ...column } = asOfColumn<ClusterResilience>(({ asOf }) => asOf);
  return {
    ...column,
    text: (row) => `${column.text(row)}${row.outdated && !row.stale ? "(changed since)" : ""}`,
    mattersFor: (row) => Boolean(row.outdated || (!row.asOf && !row.whyUnknown) || column.mattersFor?.(row)),
    lastFields: () => ({ outdated: ({ outdated }) => outdated }),
  };
}

const columns: Column<ClusterResilience>[] = [
  clusterColumn(),
  ...LOSSES.flatMap(lossColumns),
  answerAgeColumn(),
  textColumn("WHY", showWhy),
  { ...textColumn<ClusterResilience>("REMEDY", remedyOf), wide: true },
];

const BROWSING: Browsable<ClusterResilience> = {
  words: ({ cluster, node, zone }) => [cluster, node?.worst, node?.reason, zone?.worst, zone?.reason],
  sortKeys: { cluster: ({ cluster }) => cluster },
};

export const RESILIENCE = {
  path: "resilience",
  summary: "Whether each cluster would survive the loss of a node and of a zone, the worst off first",
  query: ScopeSchema.extend({
    problems: z
      .stringbool()
      .optional()
      .describe("Only clusters that may not survive the loss of one of several nodes or zones."),
    ...browsing(BROWSING),
  }),
  answer: listOf(ClusterResilienceSchema),
  ...BROWSING,
  keyOf: ({ cluster }: ClusterResilience): string => cluster,
  columns,
};
