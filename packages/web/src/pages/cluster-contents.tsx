import { EVENTS, PAGE_LISTS } from "@fleetstat/core/lists";
import type { ReactNode } from "react";
import { setParams, useParam } from "../data/location.ts";
import { Chip, Choice, Search, useChoice } from "../parts/controls.tsx";
import { HubTable } from "../parts/hub-table.tsx";
import { eventListing, placedListing } from "../parts/lists.tsx";
import { sentence } from "../parts/states.tsx";

export function ClusterContents({ cluster, isPartial }: { cluster: string; isPartial?: boolean }): ReactNode {
  const lists = PAGE_LISTS.filter(({ namespaceOf }) => namespaceOf || !isPartial);
  const titles = Object.fromEntries([...lists, EVENTS].map(({ path }) => [path, sentence(path)]));
  const tab = useChoice("tab", titles);
  const [name] = useParam("only");
  const list = lists.find(({ path }) => path === tab);
  return (
    <section id="contents" className="panel contents" aria-label="Contents">
      <header>
        <Choice param="tab" label="Show" choices={titles} onChoose={() => setParams({ q: "", sort: "", only: "" })} />
        <div className="tools">
          <Chip param="only" title="Show them all" />
          <Search what={tab} />
        </div>
      </header>
      {list ? (
        <HubTable key={tab} list={placedListing(list, cluster)} cluster={cluster} filters={{ name }} />
      ) : (
        <HubTable list={eventListing(cluster)} cluster={cluster} />
      )}
    </section>
  );
}
