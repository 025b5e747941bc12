/** The hub's side of OpenID Connect's code flow, with PKCE. */

import { clipped } from "@fleetstat/core/format";
import { type JsonObject, MINUTE, messageOf, SECOND } from "@fleetstat/core/model";
import { Refusal } from "@fleetstat/core/protocol";
import { isLoopback, Outbound, readText } from "@fleetstat/runtime";
import * as oidc from "openid-client";
import type { SignInConfig } from "../config/schema.ts";
import { areGroupsLeftOut, groupsIn, nameIn } from "./claims.ts";
import type { Person } from "./grants.ts";

const TIMEOUT_MS = 10 * SECOND;
const MAX_ANSWER_BYTES = 1024 * 1024;
const DISCOVERY_KEPT_MS = 10 * MINUTE;
const SCOPES = ["openid", "profile", "email"];

/** What ties the provider's answer to the browser that asked. */
export interface Attempt {
  state: string;
  nonce: string;
  verifier: string;
}

export interface SignedIn {
  person: Person;
  /** Why they have no groups, when the provider gave none. */
  whyNoGroups?: string;
}

export class Provider {
  readonly #outbound = new Outbound();
  #known?: { config: SignInConfig; until: number; client: Promise<oidc.Configuration> };

  /** Resolves to where the browser should go. */
  async begin(config: SignInConfig, redirectUri: string): Promise<{ url: string; attempt: Attempt }> {
    const client = await this.#discover(config);
    const attempt = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
    // Some providers give groups only for this scope, and others refuse a scope that they do not know.
    const offersGroups = client.serverMetadata().scopes_supported?.includes("groups");
    const scopes = config.scopes ?? (offersGroups ? [...SCOPES, "groups"] : SCOPES);
    const url = oidc.buildAuthorizationUrl(client, {
      redirect_uri: redirectUri,
      scope: [...new Set(["openid", ...scopes])].join(" "),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: "S256",
    });
    return { url: url.href, attempt };
  }

  /** `answer` is the address that the provider sent the browser to. */
  async finish(config: SignInConfig, answer: URL, { state, nonce, verifier }: Attempt): Promise<SignedIn> {
    const client = await this.#discover(config);
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const granted = await oidc.authorizationCodeGrant(client, answer, checks).catch(refuse);
    const subject = granted.claims()?.sub ?? "";
    let claims: JsonObject = { ...granted.claims() };
    const isComplete = groupsIn(claims, config.groupsClaim) && nameIn(claims) !== subject;
    if (!isComplete && !areGroupsLeftOut(claims, config.groupsClaim) && client.serverMetadata().userinfo_endpoint)
      claims = { ...(await oidc.fetchUserInfo(client, granted.access_token, subject).catch(refuse)), ...claims };
    const groups = groupsIn(claims, config.groupsClaim);
    return {
      person: { issuer: config.issuer, subject, name: nameIn(claims), groups: groups ?? [] },
      whyNoGroups: groups ? undefined : explainNoGroups(claims, config),
    };
  }

  /** Not at the hub's start, which must not wait for the provider. A failure is not kept. */
  #discover(config: SignInConfig): Promise<oidc.Configuration> {
    if (this.#known?.config !== config || this.#known.until < performance.now()) {
      const client = this.#connect(config).catch((error: unknown) => {
        this.#known = undefined;
        throw new Refusal("Unavailable", `the hub cannot read the provider's configuration: ${causeOf(error)}`);
      });
      this.#known = { config, client, until: performance.now() + DISCOVERY_KEPT_MS };
    }
    return this.#known.client;
  }

  #connect({ issuer, clientId, clientSecret }: SignInConfig): Promise<oidc.Configuration> {
    const url = new URL(issuer);
    const isPlain = url.protocol === "http:" && isLoopback(url.hostname);
    return oidc.discovery(url, clientId, undefined, clientSecret ? withSecret(clientSecret) : oidc.None(), {
      [oidc.customFetch]: this.#fetch,
      execute: [oidc.enableNonRepudiationChecks, ...(isPlain ? [oidc.allowInsecureRequests] : [])],
    });
  }

  /** Node.js's own `fetch` knows neither the environment's proxy nor this machine's CAs. */
  readonly #fetch: oidc.CustomFetch = async (url, { method, headers, body }) => {
    const exchange = { method, headers, body: body ? String(body) : undefined, timeoutMs: TIMEOUT_MS };
    const response = await this.#outbound.send(new URL(url), exchange);
    const text = await readText(response, MAX_ANSWER_BYTES);
    const kept = ["content-type", "www-authenticate"].flatMap((name): [string, string][] =>
      response.headers[name] ? [[name, String(response.headers[name])]] : [],
    );
    return new Response(text || null, { status: response.statusCode, headers: kept });
  };
}

/** In the header, which the standard makes the default, unless the provider takes it only in the body. */
function withSecret(secret: string): oidc.ClientAuth {
  return (server, ...request) => {
    const takesHeader = server.token_endpoint_auth_methods_supported?.includes("client_secret_basic") ?? true;
    (takesHeader ? oidc.ClientSecretBasic : oidc.ClientSecretPost)(secret)(server, ...request);
  };
}

function explainNoGroups(claims: JsonObject, { groupsClaim }: SignInConfig): string {
  return areGroupsLeftOut(claims, groupsClaim)
    ? "the provider left your groups out, as Entra does when there are more than 200; an admin can have it send only those that are assigned to this application"
    : `the provider sent no claim named ${groupsClaim}; if you are in a group, an admin should check groupsClaim and scopes`;
}

function refuse(error: unknown): never {
  throw new Refusal("Unauthorized", `the provider did not sign you in: ${causeOf(error)}`);
}

function causeOf(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError)
    return clipped([error.error, error.error_description].filter(Boolean).join(", "), 300);
  if (error instanceof oidc.WWWAuthenticateChallengeError) return "it refused the hub's client id or secret";
  if (error instanceof oidc.ClientError && error.code === "OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED")
    return "its answer has another issuer than the configuration, or is about somebody else";
  const cause = error instanceof Error ? error.cause : undefined;
  return cause instanceof Response
    ? `it answered HTTP ${cause.status}`
    : messageOf(cause instanceof Error ? cause : error);
}
