import { own } from "@fleetstat/core/model";
import { type KubeObject, object } from "../local/objects.ts";

/** Nobody has claimed `preview`. */
const TEAMS: Record<string, string> = {
  shop: "commerce",
  search: "commerce",
  data: "platform",
  monitoring: "platform",
  ml: "research",
  batch: "research",
};

/** Adds the namespaces that the objects are in. */
export function withNamespaces(objects: KubeObject[]): KubeObject[] {
  const names = new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []));
  const namespaces = [...names].map((name) => {
    const team = own(TEAMS, name);
    return object("Namespace", name, { metadata: { labels: team ? { team } : {} } });
  });
  return [...namespaces, ...objects];
}
