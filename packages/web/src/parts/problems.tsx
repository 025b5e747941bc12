import { inWords, showUnlisted } from "@fleetstat/core/format";
import { type Problem, SEVERITIES } from "@fleetstat/core/model";
import type { ReactNode } from "react";
import { Age, Badge, SEVERITY_TONES, Unknown } from "./marks.tsx";
import type { Column } from "./table.tsx";

export const problemColumns: Column<Problem>[] = [
  {
    title: "Severity",
    cell: ({ severity }) => <Badge tone={SEVERITY_TONES[severity]}>{severity}</Badge>,
    sort: ({ severity }) => -SEVERITIES.indexOf(severity),
  },
  {
    title: "Problem",
    kind: "text",
    cell: ({ kind, subject, message }) => (
      <>
        <span className="own-line">
          <b title={kind}>{inWords(kind)}</b> <code>{subject}</code>
        </span>
        {message}
      </>
    ),
    sort: ({ kind, subject }) => `${kind} ${subject}`,
  },
  {
    title: "Since",
    kind: "minor",
    cell: ({ since }) => (since ? <Age time={since} /> : <Unknown />),
    sort: ({ since }) => (since ? Date.parse(since) : undefined),
  },
];

export function Unlisted({ count }: { count: number | undefined }): ReactNode {
  return count ? <p className="note">{showUnlisted(count)}</p> : undefined;
}
