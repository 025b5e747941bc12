import { showUnlisted } from "@fleetstat/core/format";
import type { Problem } from "@fleetstat/core/model";
import type { ReactNode } from "react";
import { linkTo } from "../data/location.ts";
import { Age } from "./marks.tsx";
import { SubjectLink } from "./workloads.tsx";

/** What a problem is about, as a link where the page can say more. */
export function ProblemSubject({ cluster, problem }: { cluster: string; problem: Problem }): ReactNode {
  if (problem.kind !== "SupportEnding") return <SubjectLink cluster={cluster} subject={problem.subject} />;
  return (
    <a href={linkTo("/upgrades")} title="Show what blocks the upgrade">
      {problem.subject}
    </a>
  );
}

/** Its message, and an age that grows. */
export function ProblemText({ problem: { message, since } }: { problem: Problem }): ReactNode {
  return (
    <>
      {message}
      {since && (
        <span className="muted">
          {" "}
          · began <Age time={since} />
        </span>
      )}
    </>
  );
}

export function Unlisted({ count }: { count: number | undefined }): ReactNode {
  return count ? <p className="pager muted">{showUnlisted(count)}</p> : undefined;
}
