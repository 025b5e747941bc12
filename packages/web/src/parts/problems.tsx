import { showUnlisted } from "@fleetstat/core/format";
import type { Problem } from "@fleetstat/core/model";
import type { ReactNode } from "react";
import { Age } from "./marks.tsx";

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
