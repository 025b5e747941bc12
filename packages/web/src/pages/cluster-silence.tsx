/** A cluster's silences: who set each and why, and for those on call the way to set or end one. */

import { collect } from "@fleetstat/client";
import { NAMESPACES } from "@fleetstat/core/lists";
import { DAY, HOUR } from "@fleetstat/core/model";
import type { Cluster, Silence, SilenceRequest } from "@fleetstat/core/protocol";
import { type FormEvent, type ReactNode, useState } from "react";
import { useAction } from "../data/action.ts";
import { client, useLive } from "../data/queries.ts";
import { useReader } from "../data/reader.ts";
import { Moment } from "../parts/marks.tsx";
import { Failure } from "../parts/states.tsx";

const LENGTHS = { "1 hour": HOUR, "2 hours": 2 * HOUR, "8 hours": 8 * HOUR, "1 day": DAY, "1 week": 7 * DAY };

export function ClusterSilence({ cluster }: { cluster: Cluster }): ReactNode {
  const { name, silence, namespaceSilences = {}, partial } = cluster;
  const { canSilence } = useReader();
  const [isAsking, setIsAsking] = useState(false);
  return (
    <>
      {canSilence && !isAsking && (!silence || partial) && (
        <button type="button" className="last" onClick={() => setIsAsking(true)}>
          Silence…
        </button>
      )}
      {isAsking && <SilenceForm cluster={cluster} onClose={() => setIsAsking(false)} />}
      {silence && <Silenced cluster={name} silence={silence} canEnd={canSilence && !partial} />}
      {Object.entries(namespaceSilences).map(([namespace, each]) => (
        <Silenced key={namespace} cluster={name} namespace={namespace} silence={each} canEnd={canSilence} />
      ))}
    </>
  );
}

interface SilencedProps {
  cluster: string;
  namespace?: string;
  silence: Silence;
  canEnd: boolean;
}

function Silenced({ cluster, namespace, silence: { until, by, reason }, canEnd }: SilencedProps): ReactNode {
  const end = useAction(() => client.silence(cluster, { forMs: 0, namespace }));
  return (
    <div className="note silence">
      <p>
        <strong>{namespace ? `The namespace ${namespace} is silenced` : "Silenced"}</strong> until{" "}
        <Moment time={until} />, by {by}
        {reason && `: ${reason}`}
      </p>
      {canEnd && (
        <button type="button" disabled={end.isPending} onClick={() => end.start()}>
          End the silence
        </button>
      )}
      <Failure error={end.error} />
    </div>
  );
}

/** It is made anew each time that it opens, so no error outlives it. */
function SilenceForm({ cluster: { name, partial }, onClose }: { cluster: Cluster; onClose(): void }): ReactNode {
  const namespaces = useLive(
    ["namespace names"],
    (hub) => collect(hub.list(NAMESPACES, { cluster: name, limit: 5000 })),
    name,
  );
  const save = useAction((request: SilenceRequest) => client.silence(name, request).then(onClose));
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const namespace = String(form.get("namespace") ?? "") || undefined;
    save.start({ forMs: Number(form.get("for")), reason: String(form.get("reason")).trim(), namespace });
  };
  return (
    <form className="note silence" aria-label="Silence" onSubmit={submit}>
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
      <select name="namespace" aria-label="Where" required={partial}>
        {!partial && <option value="">in the whole cluster</option>}
        {namespaces.data?.items.map(({ name: namespace }) => (
          <option key={namespace} value={namespace}>
            in {namespace}
          </option>
        ))}
      </select>
      <input name="reason" aria-label="Reason" placeholder="Why" maxLength={200} />
      <button type="submit" className="primary" disabled={save.isPending}>
        Silence
      </button>
      <button type="button" onClick={onClose}>
        Cancel
      </button>
      <Failure error={save.error} />
    </form>
  );
}
