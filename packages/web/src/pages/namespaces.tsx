/** The fleet's namespaces, one by one or totalled by a label. */

import { showGroupName, showOmittedNamespaces } from "@fleetstat/core/format";
import { labelKeyProblem } from "@fleetstat/core/model";
import type { NamespaceGroup, NamespaceGroupsPage } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { useLive } from "../data/queries.ts";
import { clusterColumn } from "../parts/columns.tsx";
import { useSelector, useSettled } from "../parts/controls.tsx";
import { firstPage, HubTable, type List } from "../parts/hub-table.tsx";
import { NAMESPACES } from "../parts/lists.ts";
import { namespaceGroupColumns } from "../parts/namespace-columns.tsx";
import { ListFrame } from "./lists.tsx";

/** Labels are suggested from this many namespaces. Any other can be typed. */
const NAMESPACES_SAMPLED = 200;

const ACROSS_THE_FLEET: typeof NAMESPACES = {
  ...NAMESPACES,
  columns: [clusterColumn("namespaces"), ...NAMESPACES.columns],
};

function groupsBy(by: string): List<NamespaceGroup, NamespaceGroupsPage> {
  return {
    what: "namespaces",
    columns: namespaceGroupColumns(by),
    keyOf: showGroupName,
    read: (hub, query) => firstPage(hub.namespaceGroups(query)),
    sortBy: "-cpu",
    footer: ({ omitted }) => omitted && <footer className="pager muted">{showOmittedNamespaces(omitted)}</footer>,
  };
}

export function NamespacesPage(): ReactNode {
  const typed = useSettled(useParam("by")[0].trim());
  const by = labelKeyProblem(typed) ? "" : typed;
  const labelSelector = useSelector();
  // The keys keep a table from showing the rows of the last one while its own are on their way.
  return (
    <ListFrame what="namespaces" order="Most CPU requested first" tools={<GroupInput />}>
      {by ? (
        <HubTable key={by} list={groupsBy(by)} filters={{ by, labelSelector }} />
      ) : (
        <HubTable key="" list={ACROSS_THE_FLEET} filters={{ labelSelector }} />
      )}
    </ListFrame>
  );
}

function GroupInput(): ReactNode {
  const [text, setText] = useParam("by");
  const labelSelector = useSelector();
  const sample = useLive(["namespace labels", labelSelector], (hub) =>
    firstPage(hub.namespaces({ labelSelector, limit: NAMESPACES_SAMPLED })),
  );
  const keys = new Set(sample.data?.items.flatMap(({ labels = {} }) => Object.keys(labels)));
  const problem = text.trim() ? labelKeyProblem(text.trim()) : undefined;
  return (
    <span className="checked">
      <input
        list="namespace-labels"
        aria-label="Group by label"
        placeholder="Group by label, such as team"
        spellCheck={false}
        autoCapitalize="off"
        aria-invalid={problem !== undefined}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      <datalist id="namespace-labels">
        {[...keys].sort().map((key) => (
          <option key={key} value={key} />
        ))}
      </datalist>
      {problem && <small role="status">Not applied: {problem}</small>}
    </span>
  );
}
