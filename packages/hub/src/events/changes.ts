/** What differs between two states of a cluster, apart from its health. Pure. */

import { plural, showAmount, showTime } from "@fleetstat/core/format";
import { isOlderVersion, muchChangedResource, own, toUnits } from "@fleetstat/core/model";
import type { Silence, StatusSummary } from "@fleetstat/core/protocol";
import { effectiveLabels, type LastEmitted, type StoredCluster } from "../db/tables.ts";
import { showRefusal } from "../liveness/conflicts.ts";
import type { Silences } from "../liveness/silences.ts";
import { type NewEvent, normal, warning } from "./event.ts";

export function identityEvents(before: StoredCluster, after: StoredCluster): NewEvent[] {
  const events: NewEvent[] = [];
  if (after.revokedAt && !before.revokedAt) events.push(warning("Revoked", "its credential was revoked"));
  if (after.conflict?.shown && !(before.conflict?.shown && before.conflict.since === after.conflict.since))
    events.push(warning("Conflict", after.conflict.message));
  if (after.reportError?.kind === "refused" && before.reportError?.kind !== "refused")
    events.push(warning("Conflict", showRefusal(after.reportError)));
  return events;
}

/** The labels that a cluster joins with are a starting point. */
export function labelEvents(before: StoredCluster, after: StoredCluster): NewEvent[] {
  if (before.labels === after.labels || (!before.summary && before.labels.operator === after.labels.operator))
    return [];
  const [was, is] = [effectiveLabels(before.labels), effectiveLabels(after.labels)];
  const changed = Object.keys({ ...was, ...is })
    .filter((key) => own(was, key) !== own(is, key))
    .sort();
  if (changed.length === 0) return [];
  const labels = Object.fromEntries(changed.map((key) => [key, own(is, key) ?? null]));
  const words = Object.entries(labels).map(([key, value]) => (value === null ? `${key} removed` : `${key}=${value}`));
  return [normal("LabelsChanged", words.join(", "), { labels })];
}

export function silenceEvents(told: LastEmitted, { silence, namespaceSilences }: Silences): NewEvent[] {
  const ofNamespaces = Object.keys({ ...told.namespacesSilencedSince, ...namespaceSilences }).flatMap((name) =>
    silenceEvent(own(told.namespacesSilencedSince, name), own(namespaceSilences, name)).map((event) => ({
      ...event,
      subject: `namespace/${name}`,
      message: `namespace/${name}: ${event.message}`,
    })),
  );
  return [...silenceEvent(told.silencedSince, silence), ...ofNamespaces];
}

function silenceEvent(toldSince: string | undefined, silence: Silence | undefined): NewEvent[] {
  if (silence?.since === toldSince) return [];
  if (!silence) return [normal("SilenceEnded", "its problems are announced again")];
  return [normal("Silenced", `until ${showTime(silence.until)}${silence.reason ? `: ${silence.reason}` : ""}`)];
}

export function versionEvents(before: StatusSummary, after: StatusSummary): NewEvent[] {
  const versions = {
    Kubernetes: [before.cluster.version, after.cluster.version],
    "the agent": [before.agent.version, after.agent.version],
  };
  return Object.entries(versions).flatMap(([subject, [from, to]]) =>
    from && to && from !== to
      ? normal("VersionChanged", `${subject} went from ${from} to ${to}`, { subject, from, to })
      : [],
  );
}

export function capacityEvents(before: StatusSummary, after: StatusSummary): NewEvent[] {
  const sizeOf = ({ nodeSummary, resources }: StatusSummary) => ({
    nodes: nodeSummary.total,
    allocatable: resources.allocatable,
  });
  const subject = muchChangedResource(sizeOf(before), sizeOf(after));
  if (!subject) return [];
  const [from = "0", to = "0"] = [before, after].map(({ resources }) => resources.allocatable[subject]);
  const nodes = `${before.nodeSummary.total} to ${plural(after.nodeSummary.total, "node")}`;
  const message = `allocatable ${subject} went from ${showAmount(subject, from)} to ${showAmount(subject, to)} (${nodes})`;
  const facts = { subject, from, to };
  return [
    toUnits(to) < toUnits(from) ? warning("CapacityLost", message, facts) : normal("CapacityGained", message, facts),
  ];
}

/** An upgrade takes many reports. It shows when a newer version comes, or else when the last node of an older one goes. */
export function kubeletUpgrade(before: StoredCluster, after: StoredCluster): NewEvent | undefined {
  const [was, is] = [before, after].map(({ summary }) => summary?.kubeletVersions);
  if (!was || !is) return undefined;
  const oldestFirst = (versions: object): string[] =>
    Object.keys(versions).sort((a, b) => Number(isOlderVersion(b, a)) - Number(isOlderVersion(a, b)));
  const to = oldestFirst(is).findLast((version) => (is[version] ?? 0) > (own(was, version) ?? 0));
  const older = oldestFirst(was).filter((version) => to !== undefined && isOlderVersion(version, to));
  const from = older.length === Object.keys(was).length ? older.at(-1) : older.find((version) => !own(is, version));
  if (!to || !from) return undefined;
  const total = Object.values(is).reduce((sum, count) => sum + count, 0);
  return normal(
    "KubeletsUpgraded",
    `kubelets went from ${from} to ${to}, which ${is[to]} of ${plural(total, "node")} now run`,
    { from, to },
  );
}
