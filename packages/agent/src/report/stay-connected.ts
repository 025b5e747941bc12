import { randomUUID } from "node:crypto";
import {
  ENROL_PATH,
  type Enrolment,
  type Hello,
  type Labels,
  PROTOCOL_VERSION,
  Refusal,
  SECOND,
} from "@fleetstat/core";
import { retryForever } from "@fleetstat/kube";
import type { Logger } from "pino";
import { type ConnectionOptions, connect } from "./connection.ts";
import { addCredential, type CredentialStore, loadCredentials } from "./credentials.ts";
import type { HubEndpoint } from "./hub-endpoint.ts";

/** Refusals that pass by themselves. Any other means that the agent was set up wrongly. */
const PASSING = ["Unavailable", "RateLimited", "AlreadyConnected", "Superseded"];
/** A connection that lasted this long was a good one, and the next starts from the shortest backoff. */
const STEADY_AFTER_MS = 10 * SECOND;

export interface LinkOptions extends Pick<ConnectionOptions, "answer" | "serve"> {
  hub: HubEndpoint;
  name: string;
  clusterId: string;
  labels: Labels;
  joinToken?: string;
  store: CredentialStore;
  log: Pick<Logger, "info" | "warn">;
}

/**
 * Enrols if need be, and keeps a connection to the hub. Once the hub has accepted the agent it never gives up.
 * Before that, a refusal that waiting cannot mend ends it, so that a mistake in the set-up shows at once.
 */
export async function stayConnected(options: LinkOptions, signal: AbortSignal): Promise<never> {
  const { hub, name, clusterId, labels, joinToken, store, answer, log } = options;
  const hello: Hello = { type: "hello", protocol: PROTOCOL_VERSION, name, clusterId, instance: randomUUID(), labels };
  let unenrolled = (await loadCredentials(store)).length === 0;
  if (unenrolled) {
    if (!joinToken) throw new Error(`there is no credential in ${store.place}; give a join token with --token`);
    await addCredential(store, []);
  }
  let accepted = false;

  const attempt = async (recovered: () => void): Promise<never> => {
    let credentials = await loadCredentials(store);
    if (credentials.length === 0) credentials = await addCredential(store, []);
    let acceptedAt = Number.POSITIVE_INFINITY;
    const serve: ConnectionOptions["serve"] = (link, life) => {
      accepted = true;
      acceptedAt = performance.now();
      log.info({ hub: hub.address, name }, "connected to the hub");
      return options.serve(link, life);
    };
    const open = (): Promise<never> => connect({ hub, credentials, hello, answer, serve }, signal);
    try {
      if (!unenrolled) {
        await open().catch((error: unknown) => {
          if (!(joinToken && error instanceof Refusal && error.reason === "Unauthorized")) throw error;
        });
      }
      // If the reply is lost, the next attempt finds out by connecting.
      unenrolled = false;
      const body: Enrolment = { name, clusterId, credential: credentials[0] ?? "" };
      (
        await hub.open(ENROL_PATH, { method: "POST", token: joinToken ?? "", body, timeoutMs: 10 * SECOND, signal })
      ).resume();
      log.info({ name }, "enrolled");
      return await open();
    } finally {
      if (performance.now() - acceptedAt > STEADY_AFTER_MS) recovered();
    }
  };

  return retryForever(attempt, {
    signal,
    onFailure: (err, retryInMs) => {
      if (!accepted && err instanceof Refusal && !PASSING.includes(err.reason)) {
        throw new Error(`the hub refused this agent: ${err.message}`);
      }
      log.warn({ err, retryInMs }, "no connection to the hub");
    },
  });
}
