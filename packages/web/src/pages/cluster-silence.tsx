/** A cluster's silence: who set it and why, and for an admin the way to set or end one. */

import { DAY, HOUR } from "@fleetstat/core/model";
import type { Cluster, SilenceRequest } from "@fleetstat/core/protocol";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { client } from "../data/queries.ts";
import { Failure } from "../parts/states.tsx";

const LENGTHS = { "1 hour": HOUR, "2 hours": 2 * HOUR, "8 hours": 8 * HOUR, "1 day": DAY, "1 week": 7 * DAY };

export function ClusterSilence({
  cluster: { name, silence },
  isAdmin,
}: {
  cluster: Cluster;
  isAdmin: boolean;
}): ReactNode {
  const [isAsking, setIsAsking] = useState(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: (request: SilenceRequest) => client.silence(name, request),
    onSuccess: () => setIsAsking(false),
  });
  if (silence) {
    const until = new Date(silence.until).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    return (
      <div className="note silence">
        <p>
          <strong>Silenced</strong> until <time dateTime={silence.until}>{until}</time>, by {silence.by}
          {silence.reason && `: ${silence.reason}`}
        </p>
        {isAdmin && (
          <button type="button" disabled={isPending} onClick={() => mutate({ forMs: 0 })}>
            End the silence
          </button>
        )}
        <Failure error={error} />
      </div>
    );
  }
  if (!isAdmin) return undefined;
  if (!isAsking) {
    return (
      <button type="button" className="last" onClick={() => setIsAsking(true)}>
        Silence…
      </button>
    );
  }
  const submit = (form: FormData): void =>
    mutate({ forMs: Number(form.get("for")), reason: String(form.get("reason")).trim() });
  return (
    <form className="note silence" aria-label="Silence" action={submit}>
      <label>
        Announce no new problem for{" "}
        <select name="for" defaultValue={2 * HOUR}>
          {Object.entries(LENGTHS).map(([title, ms]) => (
            <option key={title} value={ms}>
              {title}
            </option>
          ))}
        </select>
      </label>
      <input name="reason" aria-label="Reason" placeholder="Why" maxLength={200} />
      <button type="submit" className="primary" disabled={isPending}>
        Silence
      </button>
      <button type="button" onClick={() => setIsAsking(false)}>
        Cancel
      </button>
      <Failure error={error} />
    </form>
  );
}
