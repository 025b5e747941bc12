import type { IncomingHttpHeaders } from "node:http";
import { Refusal, type Token } from "@fleetstat/core";
import type { FastifyRequest } from "fastify";
import type { Tokens } from "../store/tokens.ts";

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

export const ADMIN_ONLY = { adminOnly: true };

export function bearerOf({ authorization = "" }: IncomingHttpHeaders): string {
  const secret = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (!secret) throw new Refusal("Unauthorized", "the request has no token; send `Authorization: Bearer TOKEN`");
  return secret;
}

export async function authorize(request: FastifyRequest, tokens: Tokens): Promise<void> {
  const token = await tokens.authenticate(bearerOf(request.headers));
  if (token.role === "join")
    throw new Refusal("Forbidden", "a join token only enrols agents; use a viewer or admin token");
  if (request.routeOptions.config.adminOnly && token.role !== "admin") {
    throw new Refusal("Forbidden", "this needs an admin token, and yours is a viewer's");
  }
  request.caller = token;
}
