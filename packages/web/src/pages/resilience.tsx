/** What each cluster would survive, and the way to its node map for any other question. */

import { RESILIENCE } from "@fleetstat/core/lists";
import type { ClusterResilience } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { linkTo, useParam } from "../data/location.ts";
import { Switch } from "../parts/controls.tsx";
import { type Listing, listingOf } from "../parts/hub-table.tsx";
import { RESILIENCE_COLUMNS } from "../parts/resilience.tsx";
import { ListPage } from "./lists.tsx";
import { MODES } from "./whatif-question.tsx";

const ASKED = ["lose", "drain", "peak", "size"] as const;

function Questions({ cluster }: { cluster: string }): ReactNode {
  return (
    <span className="links">
      {ASKED.map((whatif) => (
        <a key={whatif} href={linkTo(`/clusters/${cluster}`, { whatif })}>
          {MODES[whatif]}
        </a>
      ))}
    </span>
  );
}

const LISTING: Listing<ClusterResilience> = {
  ...listingOf(RESILIENCE),
  columns: [...RESILIENCE_COLUMNS, { title: "Play it out", cell: ({ cluster }) => <Questions cluster={cluster} /> }],
};

export function ResiliencePage(): ReactNode {
  const filters = { problems: useParam("problems")[0] && "true" };
  const tools = <Switch param="problems">In doubt only</Switch>;
  return <ListPage list={LISTING} order="Worst off first" filters={filters} tools={tools} isOfClusters />;
}
