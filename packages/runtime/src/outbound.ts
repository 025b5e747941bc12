import type { IncomingMessage } from "node:http";
import { type Exchange, send } from "./http.ts";
import { proxyFor } from "./proxy.ts";
import { checkIdentityOf, SecureContexts } from "./secure-context.ts";

/** Requests to servers that are not ours, through the environment's proxy and with the CAs that this machine trusts. */
export class Outbound {
  readonly #contexts = new SecureContexts();

  async send(url: URL, exchange: Exchange): Promise<IncomingMessage> {
    const tls = url.protocol === "https:" && {
      ...this.#contexts.optionsFor({}),
      checkServerIdentity: checkIdentityOf(url.hostname),
    };
    return send(url, { ...tls, agent: proxyFor(url, process.env), ...exchange });
  }
}
