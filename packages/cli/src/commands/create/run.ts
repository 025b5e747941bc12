import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { HubClient } from "@fleetstat/client";
import { joining, plural } from "@fleetstat/core/format";
import { SECOND } from "@fleetstat/core/model";
import type { TokenRequest } from "@fleetstat/core/protocol";
import { connect } from "../../connection/connect.ts";
import { UsageError } from "../../host/usage.ts";
import { notice, print, printData } from "../../output/print.ts";
import type { CreateTokenFlags } from "./flags.ts";

export async function run(_what: string, flags: CreateTokenFlags): Promise<void> {
  const {
    role,
    ttl: ttlMs,
    uses,
    description,
    output,
    name,
    label: labels,
    replace,
    selector,
    namespaceSelector,
    forgetAfter: forgetAfterMs,
  } = flags;
  if (!role) throw new UsageError("say what the token is for with --role join, viewer, oncall or admin");
  if (role !== "join" && (uses ?? name ?? labels ?? forgetAfterMs) !== undefined)
    throw new UsageError("--uses, --name, --label and --forget-after are only for a join token");
  if ((role === "join" || role === "admin") && (selector ?? namespaceSelector))
    throw new UsageError("--selector and --namespace-selector are only for a viewer or oncall token");
  if (forgetAfterMs !== undefined && forgetAfterMs < SECOND)
    throw new UsageError("--forget-after must be a second or more; leave it out to keep the clusters");
  if (replace && !name) throw new UsageError("--replace needs --name");
  const body: TokenRequest = {
    role,
    ttlMs,
    uses,
    description,
    name,
    labels,
    replace,
    selector,
    namespaceSelector,
    forgetAfterMs,
  };
  const { client, hub, trust } = await connect(flags);
  const issued = await client.createToken(body);
  if (output === "json" || output === "yaml") printData(issued, output);
  else print(issued.token);
  const limits = [
    issued.expires ? `expires ${issued.expires}` : "never expires",
    ...(issued.usesLeft
      ? [name ? `enrols ${name} ${plural(issued.usesLeft, "time")}` : `enrols ${plural(issued.usesLeft, "cluster")}`]
      : []),
  ];
  notice(`Created the ${role} token ${issued.id}, which ${limits.join(" and ")}. It is shown only this once.`);
  if (issued.clusters !== undefined) {
    const namespaces = issued.namespaces === undefined ? "" : `${plural(issued.namespaces, "namespace")} in `;
    const rule =
      " Each key of its selector must be set on a cluster by `fleetstat label` or a join token; an agent's own labels do not count.";
    notice(`It sees ${namespaces}${plural(issued.clusters, "cluster")} now.${selector ? rule : ""}`);
  }
  if (role !== "join") return;
  if (name && !replace && (await isEnrolled(client, name)))
    notice(
      `A cluster named ${name} exists. If it was revoked or rebuilt, this token will be refused: make one with --replace.`,
    );
  if (replace && labels)
    notice(
      `If this token changes a label that an admin gave ${name}, a rebuilt ${name} gets only the token's labels. Otherwise it keeps the others.`,
    );
  const caFile = trust.caFile && resolve(trust.caFile);
  const ca = caFile && (await readFile(caFile, "utf8"));
  const { missing, lead, command, notes } = joining(issued, { address: hub.address, caFile, ca, caPin: trust.caPin });
  if (missing.length > 0)
    notice("", "The agent cannot be installed in a cluster yet:", ...missing.map((each) => `- ${each}`));
  notice("", ...notes, lead, "", ...command);
}

function isEnrolled(client: HubClient, name: string): Promise<boolean> {
  return client.cluster(name).then(
    () => true,
    () => false,
  );
}
