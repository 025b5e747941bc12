import { own } from "@fleetstat/core/model";
import type { ReactNode } from "react";
import { setParams, useParam } from "../data/location.ts";
import { Choice, Search } from "../parts/controls.tsx";
import { HubTable } from "../parts/hub-table.tsx";
import { EVENTS, NAMESPACES, NODES, QUOTAS, VOLUMES } from "../parts/lists.ts";
import { POOLS } from "../parts/pools.tsx";

const TITLES = {
  nodes: "Nodes",
  pools: "Pools",
  namespaces: "Namespaces",
  quotas: "Quotas",
  volumes: "Volumes",
  events: "Events",
};

export function ClusterContents({ cluster }: { cluster: string }): ReactNode {
  const [tab] = useParam("tab", "nodes");
  const tables: Record<keyof typeof TITLES, ReactNode> = {
    nodes: <HubTable key={tab} list={NODES} cluster={cluster} />,
    pools: <HubTable key={tab} list={POOLS} cluster={cluster} />,
    namespaces: <HubTable key={tab} list={NAMESPACES} cluster={cluster} />,
    quotas: <HubTable key={tab} list={QUOTAS} cluster={cluster} />,
    volumes: <HubTable key={tab} list={VOLUMES} cluster={cluster} />,
    events: <HubTable key={tab} list={EVENTS} cluster={cluster} />,
  };
  return (
    <section id="contents" className="panel contents" aria-label="Contents">
      <header>
        <Choice param="tab" label="Show" choices={TITLES} onChoose={() => setParams({ q: "", sort: "" })} />
        <div className="tools">
          <Search what={tab} />
        </div>
      </header>
      {own(tables, tab)}
    </section>
  );
}
