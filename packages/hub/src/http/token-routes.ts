import { sumOf } from "@fleetstat/core/model";
import { IssuedTokenSchema, Refusal, SignInCodeSchema, TokenRequestSchema } from "@fleetstat/core/protocol";
import * as z from "zod";
import { byWhom } from "../auth/principals.ts";
import { scopesOf } from "../auth/scope.ts";
import { ADMIN_ONLY, OPEN_TO_TEAMS, proofOf } from "./access.ts";
import type { ApiContext } from "./context.ts";
import type { Server } from "./server.ts";

export function tokenRoutes(api: Server, { tokens, deleteToken, sessions, join, log }: ApiContext): void {
  api.post(
    "/sign-in-codes",
    {
      config: OPEN_TO_TEAMS,
      schema: {
        summary: "A code that signs a browser in as the caller, once and within an hour: open /#code=CODE",
        response: { 201: SignInCodeSchema },
      },
    },
    async ({ caller, headers }, reply) => {
      // A session that could make its own successor would outlive its expiry, and signing out.
      if (proofOf(headers).kind !== "token")
        throw new Refusal("Forbidden", "a browser's session cannot make a sign-in code; send a token as the bearer");
      return reply.code(201).send({ code: await sessions.create("code", caller.token.id) });
    },
  );

  api.post(
    "/tokens",
    {
      config: ADMIN_ONLY,
      schema: { summary: "Create a token (admin)", body: TokenRequestSchema, response: { 201: IssuedTokenSchema } },
    },
    async ({ body, caller, fleet }, reply) => {
      const issued = await tokens.create(body, { by: caller.name });
      log.info(
        {
          ...byWhom(caller),
          tokenId: issued.id,
          role: issued.role,
          selector: issued.selector,
          namespaceSelector: issued.namespaceSelector,
          name: issued.name,
          replace: issued.replace,
        },
        "token created",
      );
      const scopes = scopesOf([issued]);
      const seen = scopes && (await fleet.within(scopes)).members();
      return reply.code(201).send({
        ...issued,
        clusters: seen?.length,
        namespaces: issued.namespaceSelector ? sumOf(seen ?? [], ({ namespaces }) => namespaces?.size ?? 0) : undefined,
        join: issued.role === "join" ? join : undefined,
      });
    },
  );

  api.delete(
    "/tokens/:id",
    {
      config: ADMIN_ONLY,
      schema: {
        summary: "Delete a token (admin)",
        params: z.object({ id: z.string().regex(/^[\w-]{1,64}$/, "expected a token's id") }),
      },
    },
    async ({ params: { id }, caller }, reply) => {
      await deleteToken(id);
      log.info({ ...byWhom(caller), tokenId: id }, "token deleted");
      return reply.code(204).send();
    },
  );
}
