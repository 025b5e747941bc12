import { collectAll } from "@fleetstat/client";
import { joining } from "@fleetstat/core/format";
import { CLUSTERS } from "@fleetstat/core/lists";
import { nameError, parseLabels } from "@fleetstat/core/model";
import type { IssuedToken } from "@fleetstat/core/protocol";
import { useMutation } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useRef, useState } from "react";
import { client, useLive } from "../data/queries.ts";
import { useReader } from "../data/reader.ts";
import { Badge, ClusterName } from "../parts/marks.tsx";
import { Empty, Failure, Panel, Title } from "../parts/states.tsx";

interface Wanted {
  name: string;
  labels: string;
}

async function issue({ name, labels: text }: Wanted): Promise<IssuedToken> {
  const error = nameError(name);
  if (error) throw new Error(error);
  const labels = text ? parseLabels(text) : undefined;
  const [known] = await collectAll(client.list(CLUSTERS, { clusters: name }));
  if (known) {
    const state = known.revoked ? `the cluster ${name} was revoked` : `a cluster named ${name} exists already`;
    const replace = `fleetstat create token --role join --name ${name} --replace`;
    throw new Error(`${state}. Choose another name, or to give this one to a new agent, run: ${replace}`);
  }
  return client.createToken({ role: "join", name, labels, description: "made in the dashboard" });
}

export function AddClusterPage(): ReactNode {
  const { isAdmin } = useReader();
  if (isAdmin) return <AddCluster />;
  return (
    <>
      <Title>Add a cluster</Title>
      <div className="panel">
        <Empty title="Only an admin can add a cluster">You are signed in as a viewer.</Empty>
      </div>
    </>
  );
}

function AddCluster(): ReactNode {
  /** What a token has been asked for, so that a second click makes no second one. */
  const asked = useRef<string>(undefined);
  const forget = (): void => {
    asked.current = undefined;
  };
  const { mutate, data, error, isPending } = useMutation({ mutationFn: issue, onError: forget });
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const field = (name: string): string => String(form.get(name)).trim();
    const wanted = { name: field("name"), labels: field("labels").replace(/\s*([,=])\s*/g, "$1") };
    if (asked.current === JSON.stringify(wanted)) return;
    asked.current = JSON.stringify(wanted);
    mutate(wanted);
  };
  return (
    <>
      <div className="heading">
        <Title>Add a cluster</Title>
        <p className="muted">Its agent only reads, and dials out to this hub.</p>
      </div>
      <div className="aside-first">
        <Panel title="Cluster">
          <form className="form" onSubmit={submit}>
            <label>
              Name
              <input name="name" placeholder="prod-eu" required />
            </label>
            <label>
              Labels
              <input name="labels" className="mono" placeholder="env=prod,region=eu" spellCheck={false} />
            </label>
            <Failure error={error} />
            <button type="submit" className="primary" disabled={isPending}>
              Make the join command
            </button>
          </form>
        </Panel>
        {data ? (
          <JoinCommand key={data.id} issued={data} />
        ) : (
          <Panel title="Join command">
            <Empty title="Name the cluster first" />
          </Panel>
        )}
      </div>
    </>
  );
}

function JoinCommand({ issued }: { issued: IssuedToken }): ReactNode {
  const [copied, setCopied] = useState(false);
  const address = new URL(".", location.href).href.replace(/\/$/, "");
  const { missing, lead, command: lines, notes } = joining(issued, { address });
  const command = lines.join("\n");
  const named = useLive(["joined"], (hub) => collectAll(hub.list(CLUSTERS, { clusters: issued.name })), issued.name);
  const joined = named.data?.find(({ connected }) => connected);
  // Browsers offer the clipboard only over HTTPS and on loopback.
  const copy = navigator.clipboard && (
    <button type="button" onClick={() => navigator.clipboard.writeText(command).then(() => setCopied(true))}>
      {copied ? "Copied" : "Copy"}
    </button>
  );
  return (
    <Panel title="Join command" tools={copy}>
      <div className="form">
        {missing.length > 0 && (
          <div>
            <Badge tone="warn">The agent cannot be installed in a cluster yet</Badge>
            <ul>
              {missing.map((each) => (
                <li key={each}>{each}</li>
              ))}
            </ul>
          </div>
        )}
        <p>{[...notes, lead].join(" ")}</p>
        {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it sideways */}
        <pre tabIndex={0}>{command}</pre>
        <p className="muted">The token works once, for 24 hours, and is shown only here.</p>
        <p role="status">
          {joined ? (
            <>
              <Badge tone="good">Connected</Badge> <ClusterName name={joined.name} />
            </>
          ) : (
            <Badge tone="idle">Waiting for its agent…</Badge>
          )}
        </p>
      </div>
    </Panel>
  );
}
