import type { IncomingHttpHeaders } from "node:http";
import { BROWSER_HEADER, Refusal } from "@fleetstat/core/protocol";
import { parse as parseCookies } from "cookie";
import type { FastifyContextConfig, FastifyRequest } from "fastify";
import { type Caller, checkRole, type Proof } from "../auth/principals.ts";
import type { FleetView } from "../fleet/view.ts";
import type { ApiContext } from "./context.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Set on every route under /api/v1. */
    caller: Caller;
    /** The fleet as the caller may see it. Set wherever `caller` is. */
    fleet: FleetView;
  }
  interface FastifyContextConfig {
    /** Absent on a route that a viewer may use. */
    role?: "oncall" | "admin";
    /** The route knows what to leave out for a caller who sees only some of a cluster's namespaces. */
    isOpenToTeams?: boolean;
  }
}

const COOKIE = "fleetstat_session";
export const ADMIN_ONLY: FastifyContextConfig = { role: "admin" };
export const OPEN_TO_TEAMS: FastifyContextConfig = { isOpenToTeams: true };

export function bearerOf({ authorization = "" }: IncomingHttpHeaders): string {
  const secret = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (!secret) throw new Refusal("Unauthorized", "the request has no token; send `Authorization: Bearer TOKEN`");
  return secret;
}

/** A browser keeps one set of cookies for all the ports of a host, so a page says which port is its hub's. */
export function cookieNameOf(headers: IncomingHttpHeaders): string {
  const port = /^port=(\d{1,5})$/.exec(String(headers[BROWSER_HEADER]))?.[1];
  return port ? `${COOKIE}_${port}` : COOKIE;
}

export function sessionSecretOf(headers: IncomingHttpHeaders): string | undefined {
  return parseCookies(headers.cookie ?? "")[cookieNameOf(headers)];
}

/** SameSite alone would let in a page on another port, or on a sibling subdomain. */
export function checkSameOrigin(headers: IncomingHttpHeaders): void {
  if (!headers[BROWSER_HEADER])
    throw new Refusal("Forbidden", `a request that uses the session cookie must have the header ${BROWSER_HEADER}`);
}

export function proofOf(headers: IncomingHttpHeaders): Proof {
  // A proxy in front may add an Authorization header of its own to a browser's requests.
  const hasBearer = /^Bearer /i.test(headers.authorization ?? "");
  const isPage = Boolean(headers[BROWSER_HEADER]);
  if (!hasBearer && headers.cookie?.includes(COOKIE)) checkSameOrigin(headers);
  const secret = isPage ? sessionSecretOf(headers) : undefined;
  if (secret) return { kind: "cookie", secret };
  if (isPage && !hasBearer) throw new Refusal("Unauthorized", "you are signed out; sign in again");
  return { kind: "token", secret: bearerOf(headers) };
}

export async function authorize(request: FastifyRequest, { principals, viewOf }: ApiContext): Promise<void> {
  const caller = await principals.identify(proofOf(request.headers));
  const { role, isOpenToTeams } = request.routeOptions.config;
  if (role) checkRole(caller, role);
  // Any other route is given only the clusters that the caller sees whole.
  const scopes = isOpenToTeams ? caller.scopes : caller.scopes?.filter(({ namespaces }) => !namespaces);
  if (scopes?.length === 0) {
    const route = request.routeOptions.url?.replace("/api/v1/", "");
    const yours = `you see only the namespaces with ${caller.token.namespaceSelector}`;
    throw new Refusal("Forbidden", `${route} is only for those who see whole clusters, and ${yours}`);
  }
  request.caller = caller;
  request.fleet = await viewOf(scopes);
}
