/** Which page is at which path, and how the navigation lists them. */

import { NAMESPACES, type PlacedList, POOLS, QUOTAS, VOLUMES, WORKLOADS } from "@fleetstat/core/lists";
import { mapValues } from "@fleetstat/core/model";
import type { ReactNode } from "react";
import { linkTo, useParam } from "./data/location.ts";
import { useReader } from "./data/reader.ts";
import { AddClusterPage } from "./pages/add-cluster.tsx";
import { ClusterPage } from "./pages/cluster.tsx";
import { FitPage } from "./pages/fit.tsx";
import { FleetPage } from "./pages/fleet.tsx";
import { EventsPage, PlacedPage } from "./pages/lists.tsx";
import { NamespacesPage } from "./pages/namespaces.tsx";
import { ProblemsPage } from "./pages/problems.tsx";
import { ResiliencePage } from "./pages/resilience.tsx";
import { TeamPage } from "./pages/team.tsx";
import { UpgradesPage } from "./pages/upgrades.tsx";
import { UsagePage } from "./pages/usage.tsx";
import { WorkloadsPage } from "./pages/workloads.tsx";
import { Empty, sentence } from "./parts/states.tsx";

interface Section {
  path: string;
  title: string;
  page: ReactNode;
  /** Absent for a section that everyone has. */
  onlyFor?: "teams" | "fleet";
}

function sectionOf(list: PlacedList<unknown>, page = <PlacedPage list={list} />): Section {
  return { path: `/${list.path}`, title: sentence(list.path), page, onlyFor: list.namespaceOf ? undefined : "fleet" };
}

/** By what people come to do. */
const GROUPS: Record<string, Section[]> = {
  "At a glance": [
    { path: "/", title: "Fleet", page: <FleetPage />, onlyFor: "fleet" },
    { path: "/", title: "Overview", page: <TeamPage />, onlyFor: "teams" },
  ],
  "What is wrong": [
    { path: "/problems", title: "Problems", page: <ProblemsPage /> },
    { path: "/events", title: "Events", page: <EventsPage /> },
  ],
  "What we have": [
    sectionOf(WORKLOADS, <WorkloadsPage />),
    sectionOf(POOLS),
    sectionOf(NAMESPACES, <NamespacesPage />),
    sectionOf(VOLUMES),
    sectionOf(QUOTAS),
    { path: "/usage", title: "Usage", page: <UsagePage /> },
  ],
  "What if": [
    { path: "/fit", title: "Fit", page: <FitPage /> },
    { path: "/resilience", title: "Resilience", page: <ResiliencePage />, onlyFor: "fleet" },
    { path: "/upgrades", title: "Upgrades", page: <UpgradesPage />, onlyFor: "fleet" },
  ],
};

function useGroups(): Record<string, Section[]> {
  const { isTeam } = useReader();
  return mapValues(GROUPS, (sections) => sections.filter(({ onlyFor }) => onlyFor !== (isTeam ? "fleet" : "teams")));
}

/** The selectors go along from one section to the next. */
export function Navigation({ path }: { path: string }): ReactNode {
  const selectors = { l: useParam("l")[0], ns: useParam("ns")[0] };
  const current = path.startsWith("/clusters/") ? "/" : path;
  return (
    <nav aria-label="Sections">
      {Object.entries(useGroups()).map(([purpose, sections]) => (
        <div key={purpose}>
          <small className="purpose">{purpose}</small>
          <span className="links">
            {sections.map(({ path: to, title }) => (
              <a key={to} href={linkTo(to, selectors)} aria-current={to === current ? "page" : undefined}>
                {title}
              </a>
            ))}
          </span>
        </div>
      ))}
    </nav>
  );
}

export function PageAt({ path }: { path: string }): ReactNode {
  const section = Object.values(useGroups())
    .flat()
    .find((each) => each.path === path);
  const cluster = /^\/clusters\/([a-z0-9][a-z0-9.-]*)$/.exec(path)?.[1];
  if (section) return section.page;
  if (cluster) return <ClusterPage name={cluster} />;
  if (path === "/add") return <AddClusterPage />;
  return (
    <Empty title="There is no such page">
      <a href="#/">Go to the start</a>
    </Empty>
  );
}
