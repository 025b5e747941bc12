/** What blocks a cluster's move to a minor version: its kubelets' skew, and its pools' drains. Pure. */

import { plural } from "@fleetstat/core/format";
import { allowedSkewOf, compareText, groupedBy, minorsBehind } from "@fleetstat/core/model";
import { type Blocker, MAX_BLOCKERS, type UpgradePlan } from "@fleetstat/core/protocol";
import type { NodeRecord } from "../observe/node.ts";

/** More nodes of one version are one blocker. */
const MOST_APART = 3;

export function skewBlockers(nodes: Iterable<NodeRecord>, to: string): Blocker[] {
  const real = [...nodes].filter(({ virtual }) => !virtual).sort((a, b) => compareText(a.name, b.name));
  return [...groupedBy(real, ({ software }) => software.kubeletVersion)].flatMap(([version, alike]): Blocker[] => {
    const behind = minorsBehind(version ?? "", to);
    const allowed = allowedSkewOf(version ?? "");
    if (behind !== undefined && behind <= allowed) return [];
    const verdict = behind === undefined ? "maybe" : "no";
    const why =
      behind === undefined
        ? "the kubelet's version is not known"
        : `the kubelet ${version} would be ${behind} minor versions behind ${to}, and ${allowed} are supported; upgrade it first`;
    const names = alike.map(({ name }) => name);
    if (names.length <= MOST_APART) return names.map((name) => ({ subject: `node/${name}`, message: why, verdict }));
    return [
      {
        subject: `node/${names[0]}`,
        message: `${why}; the same goes for ${plural(names.length - 1, "more node")}`,
        verdict,
      },
    ];
  });
}

/** The sure ones first, and as many as an answer has room for. */
export function withBlockers({ blockers: others, warnings }: UpgradePlan, first: readonly Blocker[]): UpgradePlan {
  const all = [...first, ...others].sort((a, b) => Number(b.verdict === "no") - Number(a.verdict === "no"));
  if (all.length <= MAX_BLOCKERS) return { blockers: all, warnings };
  const rest = all.splice(MAX_BLOCKERS - 1);
  const message = `${plural(rest.length, "more blocker")}, which \`whatif drain pool\` lists`;
  return { blockers: [...all, { subject: "others", message, verdict: rest[0]?.verdict ?? "maybe" }], warnings };
}
