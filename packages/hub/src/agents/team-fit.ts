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

const HIDDEN = "<another team>";
const REPEATS = new RegExp(`(${HIDDEN}, )+(?=${HIDDEN})`, "g");
/** A planner writes whatever is in a namespace as KIND/NAMESPACE/NAME or NAMESPACE/NAME. */
const PATH = /[\w.-]+(?:\/[\w.-]*)+…?/g;
/** What else has a slash: keys of labels, taints and quotas, and resources. No namespace has a dot in its name. */
const QUALIFIED_KEY = /^(?:[\w-]+\.[\w.-]+\/[\w.-]*|count\/[a-z.]+)$/;

export interface Asked {
  members: Member[];
  /** By name, why each is not asked although it has some of the application's namespaces. A release may go there too. */
  passedOver: Record<string, string>;
}

/** The clusters in which the application names only namespaces that the caller sees. */
export function clustersToAsk(members: Member[], application: Application): Asked {
  if (!members.some(({ isPartial }) => isPartial)) return { members, passedOver: {} };
  const named = namespacesNamedBy(application);
  const namesNodes = Boolean(application.addNodes?.length || application.without?.length);
  const unseenIn = ({ isPartial, namespaces }: Member): string[] =>
    named.filter((name) => isPartial && !namespaces?.has(name));
  const whyNot = (member: Member): string | undefined => {
    if (member.isPartial && namesNodes) return "only someone who sees a whole cluster can add or remove its nodes";
    const unseen = unseenIn(member);
    if (unseen.includes("")) return "you can fit only into your own namespaces, so give a namespace";
    return unseen.length > 0
      ? `you can fit only into your own namespaces, and have no ${showSome(unseen)} in ${member.name}`
      : undefined;
  };
  const allowed = members.filter((member) => !whyNot(member));
  const near = members.filter((member) => whyNot(member) && unseenIn(member).length < named.length);
  const [nearest] = [...near, ...members];
  if (allowed.length === 0 && nearest) throw new Refusal("Forbidden", whyNot(nearest) ?? "");
  return {
    members: allowed,
    passedOver: Object.fromEntries(near.map((member) => [member.name, whyNot(member) ?? ""])),
  };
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
export function withoutOtherTeams(fit: Fit, { members, passedOver }: Asked): Fit {
  const partial = new Map(members.filter(({ isPartial }) => isPartial).map((member) => [member.name, member]));
  const shown = <Value>(cluster: string, value: Value): Value => {
    const member = partial.get(cluster);
    return member ? (hideIn(value, member) as Value) : value;
  };
  const clusters = fit.clusters.map((answer) => {
    if (!partial.has(answer.name)) return answer;
    const { addedNodes: _addedNodes, remedy, ...rest } = answer;
    return shown(answer.name, { ...rest, remedy: remedy && withoutNodes(remedy) });
  });
  const whyUnanswered = { ...mapValues(fit.whyUnanswered, (why, cluster) => shown(cluster, why)), ...passedOver };
  return { ...fit, clusters, unanswered: Object.keys(whyUnanswered).sort(), whyUnanswered };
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
