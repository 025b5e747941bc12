/** What to tell someone who has a join token: a command that works as it stands, and what is missing for a better one. */

import { bareHost } from "../model/names.ts";
import type { IssuedToken } from "../protocol/access.ts";
import { AGENT_CHART_PATH } from "../protocol/messages.ts";
import { shellQuoted } from "./text.ts";

const CA_FILE = "fleetstat-hub-ca.crt";
const THIS_MACHINE = /^(?:(?:.+\.)?localhost\.?|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|\[::ffff:7f.+\])$/;
const INSIDE_A_CLUSTER = /\.svc(?:\.cluster\.local)?\.?$/;

/** How whoever asked for the token reaches the hub. */
export interface Way {
  address: string;
  /** The private CA that they trust it by: a file and its text, or a pin. */
  caFile?: string;
  ca?: string;
  caPin?: string;
}

export interface Joining {
  /** Why no agent can be installed in the cluster yet, each with its remedy. */
  missing: string[];
  /** Leads up to the command. */
  lead: string;
  command: string[];
  /** What else the command depends on. */
  notes: string[];
}

export function joining(issued: IssuedToken, way: Way): Joining {
  const { agentImage } = issued.join ?? {};
  const missing = whatIsMissing(issued, way);
  const naming = issued.name ? "" : ", with the cluster's name for NAME";
  if (!agentImage || missing.length > 0) {
    const lead = `Until then, run its agent on this machine, for kubectl's current context or another${naming}:`;
    return { missing, lead, command: agentCommand(issued, way), notes: [] };
  }
  return {
    missing,
    lead: `To join a cluster, run this against it${naming}:`,
    command: helmCommand(issued, agentImage, way),
    notes: caveats(issued, agentImage, way),
  };
}

function whatIsMissing(issued: IssuedToken, way: Way): string[] {
  const { url = way.address, agentImage, hosts } = issued.join ?? {};
  const missing: string[] = [];
  const chart = new URL(chartSource(issued, way));
  if (THIS_MACHINE.test(new URL(url).hostname)) {
    missing.push(
      `No pod can reach the hub at ${url}. Give the hub an address that they can, with --public-url (publicUrl in its chart).`,
    );
  } else if (chart.protocol === "https:" && hosts && !hosts.includes(bareHost(chart.hostname))) {
    missing.push(
      `The hub's certificate is not for ${chart.hostname}, so Helm would refuse its chart. Start the hub with --public-url ${chart.origin} (publicUrl in its chart).`,
    );
  } else if (!hosts && way.caPin && !way.ca && chart.origin === new URL(way.address).origin) {
    missing.push("Helm cannot trust the hub by a pin. Give fleetstat --ca-file instead of --ca-pin.");
  }
  if (!agentImage)
    missing.push(
      "The hub does not know the agent's image. Push one, and start the hub with --agent-image (agentImage in its chart).",
    );
  return missing;
}

function caveats({ join }: IssuedToken, image: string, way: Way): string[] {
  const url = join?.url ?? way.address;
  const notes: string[] = [];
  if (!image.includes("/")) notes.push(`The image ${image} names no registry, so the nodes must hold it already.`);
  if (url.startsWith("https:") && !join?.caPin && !caFor(url, join, way))
    notes.push("If the hub's certificate is from a private CA, add --ca-file FILE --set-file hub.ca=FILE.");
  return notes;
}

function caFor(address: string, join: IssuedToken["join"], way: Way): string | undefined {
  if (!address.startsWith("https:")) return undefined;
  return join?.ca ?? (new URL(address).origin === new URL(way.address).origin ? way.ca : undefined);
}

/** Helm runs outside the cluster, where a Service's name means nothing. */
function chartSource({ join }: IssuedToken, way: Way): string {
  return join?.url && !INSIDE_A_CLUSTER.test(new URL(join.url).hostname) ? join.url : way.address;
}

function helmCommand(issued: IssuedToken, image: string, way: Way): string[] {
  const { token, join, name = "NAME" } = issued;
  const url = join?.url ?? way.address;
  const source = chartSource(issued, way);
  const pin = url.startsWith("https:") ? join?.caPin : undefined;
  // The chart joins the two with a colon again, so a digest may be cut anywhere.
  const [, repository = image, tag = "latest"] = /^(.+):([^:/]+)$/.exec(image) ?? [];
  const values = {
    "image.repository": repository,
    // Helm keeps a tag that was set through every upgrade, where the chart's own moves on.
    ...(tag !== join?.chartVersion && { "image.tag": tag }),
    "hub.url": url,
    ...(pin && { "hub.caPin": pin }),
    clusterName: name,
    joinToken: token,
  };
  const helmCa = caFor(source, join, way);
  const agentCa = pin ? undefined : caFor(url, join, way);
  const ca = helmCa ?? agentCa;
  return [
    ...(ca ? [`cat >${CA_FILE} <<'END_OF_CA'`, ...certificateLines(ca), "END_OF_CA"] : []),
    ...continued([
      `helm upgrade --install fleetstat-agent ${shellQuoted(`${source}/${AGENT_CHART_PATH}`)}`,
      ...(helmCa ? [`--ca-file ${CA_FILE}`] : []),
      "--namespace fleetstat --create-namespace",
      ...Object.entries(values).map(
        ([key, value]) => `--set-string ${shellQuoted(`${key}=${value.replaceAll(",", "\\,")}`)}`,
      ),
      ...(agentCa ? [`--set-file hub.ca=${CA_FILE}`] : []),
      ...(url.startsWith("http:") ? ["--set hub.plainHttp=true"] : []),
    ]),
  ];
}

function agentCommand({ token, join, name = "NAME" }: IssuedToken, way: Way): string[] {
  const { address, caFile, caPin = join?.caPin } = way;
  const { protocol, hostname } = new URL(address);
  const trust = caFile ? [`--ca-file ${shellQuoted(caFile)}`] : caPin ? [`--ca-pin ${shellQuoted(caPin)}`] : [];
  return continued([
    `FLEETSTAT_TOKEN=${shellQuoted(token)} fleetstat agent`,
    `--context "$(kubectl config current-context)" --name ${shellQuoted(name)}`,
    `--hub ${shellQuoted(address)}${protocol === "http:" && !THIS_MACHINE.test(hostname) ? " --plain-http" : ""}`,
    ...(protocol === "https:" ? trust : []),
  ]);
}

/** Nothing else in the file reaches the shell: not a key beside them, nor a line that would end the here-document. */
function certificateLines(pem: string): string[] {
  const certificates = pem.match(/-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----/g) ?? [];
  return certificates.flatMap((certificate) => certificate.split(/\r?\n/));
}

function continued(parts: readonly string[]): string[] {
  return parts.map((part, index) => `${index > 0 ? "  " : ""}${part}${index < parts.length - 1 ? " \\" : ""}`);
}
