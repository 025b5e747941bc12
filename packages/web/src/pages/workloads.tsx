import { WORKLOADS } from "@fleetstat/core/lists";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { Chip, Choice, Switch } from "../parts/controls.tsx";
import { placedListing } from "../parts/lists.tsx";
import { NARROWINGS } from "../parts/workloads.tsx";
import { ListPage } from "./lists.tsx";

const CHANGED = { "": "Any time", "24h": "Changed in a day", "72h": "3 days", "168h": "A week" };

export function WorkloadsPage(): ReactNode {
  const filters = {
    cluster: useParam("cluster")[0],
    namespace: useParam("namespace")[0],
    name: useParam("name")[0],
    changedSince: useParam("changed")[0],
    problems: useParam("problems")[0] && "true",
  };
  const tools = (
    <>
      {NARROWINGS.map((param) => (
        <Chip key={param} param={param} />
      ))}
      <Choice param="changed" label="Changed" choices={CHANGED} />
      <Switch param="problems">Problems only</Switch>
    </>
  );
  return <ListPage list={placedListing(WORKLOADS)} order={WORKLOADS.page?.order} filters={filters} tools={tools} />;
}
