import type { IssuedToken } from "./api.ts";

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** The lines of the Helm command that joins a cluster. `hubUrl` serves when the hub has not been told its public one. */
export function joinCommand({ token, join }: IssuedToken, chart: string, hubUrl: string): string[] {
  const values = { "hub.url": join?.url ?? hubUrl, clusterName: "NAME", joinToken: token };
  return [
    `helm upgrade --install fleetstat-agent ${quoted(chart)}`,
    "  --namespace fleetstat --create-namespace",
    ...Object.entries(values).map(([key, value]) => `  --set-string ${quoted(`${key}=${value}`)}`),
  ].map((line, index, lines) => (index < lines.length - 1 ? `${line} \\` : line));
}
