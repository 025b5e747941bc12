import { collectAll } from "@fleetstat/client";
import { joining } from "@fleetstat/core/format";
import { CLUSTERS, TOKENS } from "@fleetstat/core/lists";
import { nameError, parseLabels } from "@fleetstat/core/model";
import type { IssuedToken } from "@fleetstat/core/protocol";
import { useQuery } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useState } from "react";
import { useAction } from "../data/action.ts";
import { kept } from "../data/kept.ts";
import { client, useLive } from "../data/queries.ts";
import { useReader } from "../data/reader.ts";
import { Badge, ClusterName } from "../parts/marks.tsx";
import { Empty, Failure, Panel, sentence, Title } from "../parts/states.tsx";

interface Wanted {
  name: string;
  labels: string;
}

/** A token is shown only once, so its command outlasts Back, and a later attempt that fails. */
const commands = kept<{ last?: { wanted: Wanted; issued: IssuedToken } }>({ last: undefined });

/** A refusal changes no cluster that the page follows. */
const REFUSAL_CHECK_MS = 2000;

async function issue(wanted: Wanted): Promise<void> {
  const { name, labels: text } = wanted;
  const error = nameError(name);
  if (error) throw new Error(error);
  const labels = text ? parseLabels(text) : undefined;
  const [known] = await collectAll(client.list(CLUSTERS, { clusters: name }));
  if (known) {
    const state = known.revoked ? `the cluster ${name} was revoked` : `a cluster named ${name} exists already`;
    const replace = `fleetstat create token --role join --name ${name} --replace`;
    throw new Error(`${state}. Choose another name, or to give this one to a new agent, run: ${replace}`);
  }
  const issued = await client.createToken({ role: "join", name, labels, description: "made in the dashboard" });
  commands.change({ last: { wanted, issued } });
}

export function AddClusterPage(): ReactNode {
  const { isAdmin } = useReader();
  if (isAdmin) return <AddCluster />;
  return (
    <>
      <Title>Add a cluster</Title>
      <div className="panel">
        <Empty title="Only an admin can add a cluster">Ask one for a join token.</Empty>
      </div>
    </>
  );
}

function AddCluster(): ReactNode {
  const { last } = commands.use();
  const { start, error, isPending } = useAction(issue);
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const field = (name: string): string => String(form.get(name)).trim();
    const wanted = { name: field("name"), labels: field("labels").replace(/\s*([,=])\s*/g, "$1") };
    const isMade =
      JSON.stringify(wanted) === JSON.stringify(last?.wanted) && Date.now() < Date.parse(last?.issued.expires ?? "");
    if (!isMade) start(wanted);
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
              <input name="name" defaultValue={last?.wanted.name} placeholder="prod-eu" required />
            </label>
            <label>
              Labels
              <input
                name="labels"
                defaultValue={last?.wanted.labels}
                className="mono"
                placeholder="env=prod,region=eu"
                spellCheck={false}
              />
            </label>
            <Failure error={error} />
            <button type="submit" className="primary" disabled={isPending}>
              Make the join command
            </button>
          </form>
        </Panel>
        {last ? (
          <JoinCommand key={last.issued.id} issued={last.issued} />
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
          <Progress issued={issued} />
        </p>
      </div>
    </Panel>
  );
}

function Progress({ issued: { id, name } }: { issued: IssuedToken }): ReactNode {
  const [cluster] = useLive(["joined"], (hub) => collectAll(hub.list(CLUSTERS, { clusters: name })), name).data ?? [];
  const { data: tokens } = useQuery({
    queryKey: ["join token", id],
    queryFn: () => collectAll(client.list(TOKENS)),
    refetchInterval: REFUSAL_CHECK_MS,
    enabled: !cluster?.connected,
    meta: { isAskedOnce: true },
  });
  if (cluster?.connected) {
    return (
      <>
        <Badge tone="good">Connected</Badge> <ClusterName name={cluster.name} />
      </>
    );
  }
  const token = tokens?.find((each) => each.id === id);
  const hasEnded = tokens && !cluster && !(Date.parse(token?.expires ?? "") > Date.now());
  if (hasEnded) return <Badge tone="bad">Its token has expired or was deleted; reload the page to make another</Badge>;
  const refusal = token?.lastRefusal ?? cluster?.conflict?.message;
  if (!refusal) return <Badge tone="idle">Waiting for its agent…</Badge>;
  return (
    <>
      <Badge tone="bad">Its agent was refused</Badge> {sentence(refusal)}.
    </>
  );
}
