/** The ways into the list of workloads. */

import { isWorkloadName } from "@fleetstat/core/model";
import type { ReactNode } from "react";
import { linkTo, useParam } from "../data/location.ts";

/** The parameters that narrow the list to what a link was about. */
export const NARROWINGS = ["cluster", "namespace", "name"] as const;

type Narrowing = Partial<Record<(typeof NARROWINGS)[number], string>>;

export function WorkloadsLink({ to, title, children }: { to: Narrowing; title: string; children: string }): ReactNode {
  const [selector] = useParam("l");
  return (
    <a href={linkTo("/workloads", { ...to, l: selector })} title={title}>
      {children.split(/(?<=\/)/).flatMap((part, place) => (place === 0 ? part : [<wbr key={place} />, part]))}
    </a>
  );
}

/** A link where the subject is a workload, and otherwise text. */
export function SubjectLink({ cluster, subject }: { cluster: string; subject: string }): ReactNode {
  if (!isWorkloadName(subject)) return subject;
  return (
    <WorkloadsLink to={{ cluster, name: subject }} title="Show this workload">
      {subject}
    </WorkloadsLink>
  );
}
