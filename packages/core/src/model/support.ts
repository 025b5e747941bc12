/** When standard support for a minor version of Kubernetes ends. */

import { dayOf, parseDay } from "./days.ts";
import { own } from "./json.ts";
import { minorOf } from "./version.ts";

/** A cluster of any other distribution goes by upstream's dates. */
export const PROVIDERS = ["upstream", "eks", "gke", "aks"] as const;
export type Provider = (typeof PROVIDERS)[number];

/** By provider, and then by minor version. */
export type SupportEnds = Partial<Record<Provider, Record<string, string>>>;

export const SUPPORT_TABLE_DATE = "August 2026";
const SUPPORT_ENDING_DAYS = 60;

/** From endoflife.date (MIT licence). GKE's date for 1.34 is two months short of what GKE promises, and so may move. */
const TABLE: Record<string, Partial<Record<Provider, string>>> = {
  "1.28": { upstream: "2024-10-28", eks: "2024-11-26", gke: "2025-02-04", aks: "2025-01-31" },
  "1.29": { upstream: "2025-02-28", eks: "2025-03-23", gke: "2025-04-12", aks: "2025-03-31" },
  "1.30": { upstream: "2025-07-15", eks: "2025-07-23", gke: "2025-09-30", aks: "2025-08-22" },
  "1.31": { upstream: "2025-11-11", eks: "2025-11-26", gke: "2026-01-16", aks: "2025-11-01" },
  "1.32": { upstream: "2026-02-28", eks: "2026-03-23", gke: "2026-04-11", aks: "2026-03-31" },
  "1.33": { upstream: "2026-06-28", eks: "2026-07-29", gke: "2026-08-03", aks: "2026-07-31" },
  "1.34": { upstream: "2026-10-27", eks: "2026-12-02", gke: "2026-10-01", aks: "2026-11-30" },
  "1.35": { upstream: "2027-02-28", eks: "2027-03-27", gke: "2027-04-11", aks: "2027-03-31" },
  "1.36": { upstream: "2027-06-28", eks: "2027-08-02", gke: "2027-08-09", aks: "2027-06-30" },
  "1.37": { upstream: "2027-10-28" },
};

export interface Support {
  provider: Provider;
  /** Its last day. Absent for a version that is in no table. */
  supportEnds?: string;
}

/** EKS and GKE show in the version, and AKS only in the labels of nodes, which the agent reads. */
export function supportOf(cluster: { version?: string; provider?: string }, overrides: SupportEnds = {}): Support {
  const { version = "" } = cluster;
  const named = /-(eks|gke)[-.]/.exec(version)?.[1] ?? cluster.provider;
  const provider = PROVIDERS.find((each) => each === named) ?? "upstream";
  const minor = minorOf(version) ?? "";
  return { provider, supportEnds: own(overrides[provider], minor) ?? own(TABLE, minor)?.[provider] };
}

export function supportStage(supportEnds: string, now: number): "ended" | "ending" | "supported" {
  const daysLeft = parseDay(supportEnds) - dayOf(now);
  if (daysLeft < 0) return "ended";
  return daysLeft <= SUPPORT_ENDING_DAYS ? "ending" : "supported";
}
