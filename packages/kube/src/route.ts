import http, { type IncomingMessage } from "node:http";
import https, { type RequestOptions } from "node:https";
import { isIP } from "node:net";
import { messageOf, SECOND } from "@fleetstat/core/model";
import {
  checkIdentityOf,
  type Exchange,
  isLoopback,
  proxyAddressFor,
  SecureContexts,
  send,
  type TlsMaterial,
  tunnelThrough,
} from "@fleetstat/runtime";
import { SocksProxyAgent } from "socks-proxy-agent";
import { type Access, type ClusterAccess, pemOf } from "./access.ts";

/** The API server closes an idle connection after 90 s, and a load balancer sooner. A request sent on it just then would fail. */
const IDLE_MS = 10 * SECOND;

/** The connections to one API server: direct, or through its `proxy-url` or the environment's proxy. */
export class Route {
  readonly #cluster: ClusterAccess;
  readonly #server: URL;
  readonly #contexts = new SecureContexts();
  #agent: http.Agent;
  /** The direct way, for as long as it is not known whether the environment's proxy leads to this server. */
  #fallback?: http.Agent;

  constructor({ cluster, inCluster }: Access) {
    this.#cluster = cluster;
    this.#server = new URL(cluster.server);
    const { protocol, hostname } = this.#server;
    const direct = new (protocol === "http:" ? http : https).Agent({ keepAlive: true, timeout: IDLE_MS });
    // A pod's proxy is for the way out of its cluster.
    const mayBeProxied = protocol === "https:" && !inCluster && !isLoopback(hostname);
    const ambient = mayBeProxied ? proxyAddressFor(this.#server, process.env) : undefined;
    if (cluster.proxyUrl) {
      this.#agent = proxyAgent(cluster.proxyUrl, `the proxy-url of the cluster "${cluster.name}"`, cluster);
    } else if (ambient) {
      this.#agent = proxyAgent(ambient, "HTTPS_PROXY", cluster);
      this.#fallback = direct;
    } else {
      this.#agent = direct;
    }
  }

  /** kubectl goes by `HTTPS_PROXY`. But people also set it for the hub alone, so the first way that answers is kept. */
  async send(url: URL, exchange: Exchange, material: TlsMaterial): Promise<IncomingMessage> {
    const options = { ...this.#tlsOptions(material), ...exchange };
    const fallback = this.#fallback;
    const sendBy = async (agent: http.Agent): Promise<IncomingMessage> => {
      const response = await send(url, { ...options, agent });
      this.#agent = agent;
      this.#fallback = undefined;
      return response;
    };
    try {
      return await sendBy(this.#agent);
    } catch (byProxy) {
      if (!fallback || exchange.signal?.aborted) throw byProxy;
      return sendBy(fallback).catch((directly: unknown) => {
        throw new Error(`through the proxy: ${messageOf(byProxy)}; directly: ${messageOf(directly)}`);
      });
    }
  }

  close(): void {
    this.#agent.destroy();
    this.#fallback?.destroy();
  }

  #tlsOptions(material: TlsMaterial): RequestOptions {
    if (this.#server.protocol === "http:") return {};
    const { skipTLSVerify, tlsServerName } = this.#cluster;
    const isDirect = this.#agent instanceof https.Agent;
    return {
      ...this.#contexts.optionsFor(material),
      ...(skipTLSVerify && { rejectUnauthorized: false }),
      // TLS has no way to ask for a server by its IP address.
      ...(tlsServerName && !isIP(tlsServerName) && { servername: tlsServerName }),
      ...((tlsServerName || !isDirect) && {
        checkServerIdentity: checkIdentityOf(tlsServerName || this.#server.hostname),
      }),
    };
  }
}

/** `setting` says where the address is from. The address is never shown, because it may hold a password. */
function proxyAgent(address: string, setting: string, { caFile, caData }: ClusterAccess): http.Agent {
  if (!/^(https?|socks(4a?|5h?)?):\/\//.test(address) || !URL.canParse(address))
    throw new Error(`${setting} is not an http, https or socks5 address`);
  // kubectl leaves names to a SOCKS proxy, which is often the only one that can resolve them.
  if (address.startsWith("socks")) return new SocksProxyAgent(address.replace(/^socks5:/, "socks5h:"));
  return tunnelThrough(address, address.startsWith("https:") ? pemOf(caFile, caData) : undefined).on(
    "proxyConnect",
    ({ statusCode }: { statusCode: number }, request: http.ClientRequest) => {
      // Passed on as a response, the proxy's 403 would be taken for the API server's.
      if (statusCode !== 200) request.destroy(new Error(`${setting} refused a tunnel with HTTP ${statusCode}`));
    },
  );
}
