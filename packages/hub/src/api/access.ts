import type { IncomingHttpHeaders } from "node:http";
import { BROWSER_HEADER, Refusal, type Token } from "@fleetstat/core";
import type { FastifyRequest } from "fastify";
import type { Store } from "../store/store.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** The token that the request came with. Set on every route under /api/v1. */
    caller: Token;
  }
  interface FastifyContextConfig {
    /** Absent on a route that a viewer may use. */
    adminOnly?: boolean;
  }
}

export const COOKIE = "fleetstat_session";
export const ADMIN_ONLY = { adminOnly: true };

export function bearerOf({ authorization = "" }: IncomingHttpHeaders): string {
  const secret = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (!secret) throw new Refusal("Unauthorized", "the request has no token; send `Authorization: Bearer TOKEN`");
  return secret;
}

export function cookieOf({ cookie = "" }: IncomingHttpHeaders): string | undefined {
  return new RegExp(`(?:^|; )${COOKIE}=([\\w-]+)`).exec(cookie)?.[1];
}

/** SameSite alone would let in a page on another port, or on a sibling subdomain. */
export function checkSameOrigin(headers: IncomingHttpHeaders): void {
  if (!headers[BROWSER_HEADER])
    throw new Refusal("Forbidden", `a request that uses the session cookie must have the header ${BROWSER_HEADER}`);
}

export function checkCanRead({ role }: Token): void {
  if (role === "join") throw new Refusal("Forbidden", "a join token only enrols agents; use a viewer or admin token");
}

export async function authorize(request: FastifyRequest, { tokens, sessions }: Store): Promise<void> {
  const { headers } = request;
  // A proxy in front may add an Authorization header of its own to a browser's requests.
  const cookie =
    /^Bearer /i.test(headers.authorization ?? "") && !headers[BROWSER_HEADER] ? undefined : cookieOf(headers);
  if (cookie) checkSameOrigin(headers);
  const token = await (cookie ? sessions.authenticate("cookie", cookie) : tokens.authenticate(bearerOf(headers)));
  checkCanRead(token);
  if (request.routeOptions.config.adminOnly && token.role !== "admin") {
    throw new Refusal("Forbidden", "this needs an admin token, and yours is a viewer's");
  }
  request.caller = token;
}
