/** The problems of nodes, claims and objects that cannot be read. Pure. */

import { clipped, lostClaimProblem, nodeProblem, skewProblem } from "@fleetstat/core/format";
import { eachInSteps, type Problem, type Work } from "@fleetstat/core/model";
import type { ClaimRecord } from "@fleetstat/planner";
import type { NodeRecord } from "../observe/node.ts";
import type { Observation } from "../observe/observation.ts";
import { RESOURCES, type Resource } from "../observe/resources.ts";
import { type Judgement, sinceText } from "./judgement.ts";
import { describeNode } from "./nodes.ts";
import type { Phases } from "./standing.ts";

/** Any other is named by its kind. */
const SUBJECT_KINDS: Partial<Record<Resource, string>> = { resourcequotas: "quota", persistentvolumeclaims: "volume" };

export function* nodeProblems(
  { records, cluster, now }: Observation,
  phases: Phases,
  critical: boolean,
): Work<Problem[]> {
  const problems: Problem[] = [];
  yield* eachInSteps(records.nodes.values(), (node) => {
    const entry = describeNode(node, phases, now);
    const problem = nodeProblem(node.name, entry, critical);
    if (problem) problems.push({ ...problem, since: sinceText(beganAt(node)) });
    const skew = skewProblem(node.name, entry, cluster.version);
    if (skew) problems.push(skew);
  });
  return problems;
}

function beganAt({ faults, startupTaint }: NodeRecord): number | undefined {
  if (faults.Ready) return faults.Ready.since;
  const times = Object.values(faults).map((fault) => fault?.since ?? Number.POSITIVE_INFINITY);
  return times.length > 0 ? Math.min(...times) : startupTaint?.since;
}

export function claimProblems({ records, now }: Observation, { problemAfterMs }: Judgement): Problem[] {
  const problems: Problem[] = [];
  for (const [name, claim] of records.persistentvolumeclaims ?? []) {
    if (claim.phase === "Lost") problems.push(lostClaimProblem(name));
    const since = claim.askedAt ?? claim.createdAt;
    if (claim.phase === "Pending" && now - (since ?? 0) >= problemAfterMs)
      problems.push({
        kind: "ClaimUnbound",
        subject: `volume/${name}`,
        ...whyPending(claim),
        since: sinceText(since),
      });
  }
  return problems;
}

/** The agent does not read storage classes, so it cannot tell one that waits for a pod from one that is missing. */
function whyPending({ storageClass, provisionerAsked }: ClaimRecord): Pick<Problem, "severity" | "message"> {
  if (!storageClass)
    return { severity: "Warning", message: "Pending: it has no storage class, and no volume matches it" };
  if (provisionerAsked)
    return {
      severity: "Warning",
      message: `Pending: the provisioner of the class ${storageClass} has not made its volume`,
    };
  return {
    severity: "Notice",
    message: `Pending: no provisioner has been asked; it waits for its first pod, or the class ${storageClass} does not exist`,
  };
}

export function unreadableProblems({ unreadable }: Observation): Problem[] {
  return unreadable.map(({ resource, key, cause }) => ({
    severity: "Warning",
    kind: "ObjectUnreadable",
    subject: `${SUBJECT_KINDS[resource] ?? RESOURCES[resource].kind.toLowerCase()}/${key}`,
    message: `it is in no figure, because it cannot be read: ${clipped(cause, 300)}`,
  }));
}
