import {
  type Cluster,
  type IssuedToken,
  joinCommand,
  labelKeyProblem,
  labelValueProblem,
  own,
  plural,
  printable,
  type TokenRequest,
} from "@fleetstat/core";
import type { CreateTokenFlags } from "../commands/admin.ts";
import type { HubFlags } from "../commands/flags.ts";
import { notice, print, printData } from "../output/print.ts";
import { agentChart } from "../places.ts";
import { UsageError } from "../usage.ts";
import { connect } from "./login.ts";

function parseChange(change: string): [key: string, value: string | null] {
  const [, key = "", value = null] = /^([^=]*)(?:=(.*)|-)$/s.exec(change) ?? [];
  const problem = key
    ? (labelKeyProblem(key) ?? labelValueProblem(value ?? ""))
    : `${JSON.stringify(change)} is neither KEY=VALUE nor KEY-`;
  if (problem) throw new UsageError(problem);
  return [key, value];
}

export async function label(name: string, changes: string[], flags: HubFlags): Promise<void> {
  const body = Object.fromEntries(changes.map(parseChange));
  const { labels } = await (await connect(flags)).call<Cluster>(`clusters/${name}/labels`, { method: "PATCH", body });
  for (const [key, value] of Object.entries(body)) {
    if (value === null && own(labels, key) !== undefined)
      notice(`${key}=${labels[key]} stays: the agent or its join token sets it.`);
  }
  print(`cluster/${name} labelled`);
}

export async function createToken(flags: CreateTokenFlags): Promise<void> {
  const { role, ttl: ttlMs, uses, description, output, name, label: labels, replace } = flags;
  if (!role) throw new UsageError("say what the token is for with --role join, viewer or admin");
  if (role !== "join" && (uses ?? name ?? labels) !== undefined)
    throw new UsageError("--uses, --name and --label are only for a join token");
  if (replace && !name) throw new UsageError("--replace needs --name");
  const body: TokenRequest = { role, ttlMs, uses, description, name, labels, replace };
  const client = await connect(flags);
  const issued = await client.call<IssuedToken>("tokens", { method: "POST", body });
  if (output === "json" || output === "yaml") printData(issued, output);
  else print(issued.token);
  const limits = [
    issued.expires ? `expires ${issued.expires}` : "never expires",
    ...(issued.usesLeft ? [`enrols ${plural(issued.usesLeft, "cluster")}`] : []),
  ];
  notice(`Created the ${role} token ${issued.id}, which ${limits.join(" and ")}. It is shown only this once.`);
  if (role === "join")
    notice(
      "",
      `To join a cluster, run this against it${name ? "" : ", with its name for NAME"}:`,
      "",
      ...joinCommand(issued, agentChart(), client.hub.address),
    );
}

export async function remove(what: "cluster" | "token", name: string, flags: HubFlags): Promise<void> {
  if (name.startsWith("fst_"))
    throw new UsageError("give the token's id, from `fleetstat get tokens`, and not the token itself");
  await (await connect(flags)).call(`${what}s/${encodeURIComponent(name)}`, { method: "DELETE" });
  print(`${what}/${printable(name)} deleted`);
}

export async function revoke(name: string, flags: HubFlags): Promise<void> {
  await (await connect(flags)).call(`clusters/${name}/revoke`, { method: "POST" });
  print(`cluster/${name} revoked`);
}
