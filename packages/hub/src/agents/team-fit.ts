/** `fit` for a caller who sees only some namespaces of a cluster. Pure. */

import { clipped, plural, showSome } from "@fleetstat/core/format";
import { isObject, mapValues } from "@fleetstat/core/model";
import {
  type Application,
  countNodes,
  type Fit,
  flagsOf,
  MAX_REMARK_LENGTH,
  Refusal,
  type Remedy,
} from "@fleetstat/core/protocol";
import type { Member } from "../fleet/member.ts";

const HIDDEN = "<another team's>";
const REPEATS = new RegExp(`(${HIDDEN}, )+(?=${HIDDEN})`, "g");
/** A planner writes whatever is in a namespace as KIND/NAMESPACE/NAME or NAMESPACE/NAME. */
const PATH = /[\w.-]+(?:\/[\w.-]*)+…?/g;
/** What else has a slash: keys of labels, taints and quotas, and resources. No namespace has a dot in its name. */
const QUALIFIED_KEY = /^(?:[\w-]+\.[\w.-]+\/[\w.-]*|count\/[a-z.]+)$/;

/** The clusters in which the application names only namespaces that the caller sees. */
export function clustersToAsk(members: readonly Member[], application: Application): Member[] {
  if (!members.some(({ isPartial }) => isPartial)) return [...members];
  const named = namespacesNamedBy(application);
  const namesNodes = Boolean(application.addNodes?.length || application.without?.length);
  const isOwn = ({ namespaces }: Member): boolean => !namesNodes && named.every((name) => namespaces?.has(name));
  const allowed = members.filter((member) => !member.isPartial || isOwn(member));
  if (allowed.length > 0) return allowed;
  if (namesNodes) throw new Refusal("Forbidden", "only someone who sees a whole cluster can add or remove its nodes");
  const cause = named.includes("")
    ? "this names none; give a namespace"
    : `none of your clusters shows you ${showSome(named)}`;
  throw new Refusal("Forbidden", `you can fit only into your own namespaces, and ${cause}`);
}

/** A workload with no namespace has the empty one. */
function namespacesNamedBy(application: Application): string[] {
  const { workloads, objects = {}, charges = [], ownQuotas = [], quotas = [], scale = {} } = application;
  const companions = Object.values<{ metadata: object }[] | undefined>(objects).flatMap((list) => list ?? []);
  const names = [
    ...workloads.map(({ namespace = "" }) => namespace),
    ...companions.flatMap(({ metadata }) =>
      "namespace" in metadata && metadata.namespace ? `${metadata.namespace}` : [],
    ),
    ...charges.map(({ namespace }) => namespace),
    ...[...[...ownQuotas, ...quotas].map(({ quota }) => quota), ...Object.keys(scale)].map(
      (subject) => subject.split("/")[1] ?? "",
    ),
  ];
  return [...new Set(names)];
}

/** Every name in a namespace that is not known to be the caller's is hidden, so a new remark leaks none. */
export function withoutOtherTeams(fit: Fit, asked: readonly Member[]): Fit {
  const partial = new Map(asked.filter(({ isPartial }) => isPartial).map((member) => [member.name, member]));
  const shown = <Value>(cluster: string, value: Value): Value => {
    const member = partial.get(cluster);
    return member ? (hideIn(value, member) as Value) : value;
  };
  const clusters = fit.clusters.map((answer) => {
    if (!partial.has(answer.name)) return answer;
    const { addedNodes: _addedNodes, scalingNotes: _scalingNotes, remedy, ...rest } = answer;
    return shown(answer.name, { ...rest, remedy: remedy && withoutNodes(remedy) });
  });
  return { ...fit, clusters, whyUnanswered: mapValues(fit.whyUnanswered, (why, cluster) => shown(cluster, why)) };
}

function withoutNodes({ nodes, quotas, other }: Remedy): Remedy {
  const ask = nodes.length > 0 ? [`ask the cluster's operators for ${plural(countNodes(nodes), "more node")}`] : [];
  return { nodes: [], quotas, other: [...ask, ...other], notes: [], flags: ask.length > 0 ? [] : flagsOf({ quotas }) };
}

function hideIn(value: unknown, member: Member): unknown {
  if (Array.isArray(value)) return [...new Set(value.map((each) => hideIn(each, member)))];
  if (isObject(value)) return mapValues(value, (each) => hideIn(each, member));
  if (typeof value !== "string") return value;
  const hidden = value.replace(PATH, (path) => (isShown(path, member) ? path : HIDDEN));
  return clipped(hidden.replace(REPEATS, ""), MAX_REMARK_LENGTH);
}

function isShown(path: string, { namespaces }: Member): boolean {
  const [first = "", second = "", third] = path.split("/");
  return QUALIFIED_KEY.test(path) || Boolean(namespaces?.has(third === undefined ? first : second));
}
