/** The label of namespaces that a page totals by. */

import { showGroupName } from "@fleetstat/core/format";
import { NAMESPACES } from "@fleetstat/core/lists";
import { labelKeyError } from "@fleetstat/core/model";
import type { NamespaceGroup } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { linkTo, useParam } from "../data/location.ts";
import { useLive } from "../data/queries.ts";
import { useSelector, useSettled } from "./controls.tsx";
import { firstPage } from "./hub-table.tsx";
import { Unknown } from "./marks.tsx";

/** Labels are suggested from this many namespaces. Any other can be typed. */
const NAMESPACES_SAMPLED = 200;

/** Empty while what is typed is no label's key. */
export function useGroupLabel(): string {
  const typed = useSettled(useParam("by")[0].trim());
  return labelKeyError(typed) ? "" : typed;
}

export function GroupInput(): ReactNode {
  const [text, setText] = useParam("by");
  const labelSelector = useSelector();
  const sample = useLive(["namespace labels", labelSelector], (hub) =>
    firstPage(hub.list(NAMESPACES, { labelSelector, limit: NAMESPACES_SAMPLED })),
  );
  const keys = new Set(sample.data?.items.flatMap(({ labels = {} }) => Object.keys(labels)));
  const error = text.trim() ? labelKeyError(text.trim()) : undefined;
  return (
    <span className="checked">
      <input
        list="namespace-labels"
        aria-label="Group by label"
        placeholder="Group by label, such as team"
        spellCheck={false}
        autoCapitalize="off"
        aria-invalid={error !== undefined}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <datalist id="namespace-labels">
        {[...keys].sort().map((key) => (
          <option key={key} value={key} />
        ))}
      </datalist>
      {error && <small role="status">Not applied: {error}</small>}
    </span>
  );
}

interface GroupLinkProps {
  to: string;
  by: string;
  row: Pick<NamespaceGroup, "group" | "labelUnknown">;
  params?: Record<string, string>;
}

/** Leads from a group to the namespaces that it is made of. */
export function GroupLink({ to, by, row, params }: GroupLinkProps): ReactNode {
  const [l, ns] = [useSelector(), useSelector("ns")];
  if (row.labelUnknown) return <Unknown>Labels not known</Unknown>;
  const selector = [ns, row.group === undefined ? `!${by}` : `${by}=${row.group}`].filter(Boolean).join();
  return (
    <a href={linkTo(to, { ...params, l, ns: selector })} title="Show its namespaces">
      {row.group === undefined ? "Without the label" : showGroupName(row)}
    </a>
  );
}
