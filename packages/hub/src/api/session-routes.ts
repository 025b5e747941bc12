import { SECOND } from "@fleetstat/core";
import type { FastifyRequest } from "fastify";
import * as z from "zod";
import { SESSION_LIFE_MS } from "../store/sessions.ts";
import { COOKIE, checkCanRead, checkSameOrigin, cookieOf } from "./access.ts";
import type { ApiContext } from "./context.ts";
import type { Server } from "./server.ts";

const SignInSchema = z.union([z.strictObject({ token: z.string() }), z.strictObject({ code: z.string() })]);

/** With no Path, a browser scopes it to the folder of this route, which is right under any prefix. */
function cookie({ protocol, headers }: FastifyRequest, secret: string, lifeMs: number): string {
  const secure = protocol === "https" || headers.origin?.startsWith("https:");
  return `${COOKIE}=${secret}; Max-Age=${lifeMs / SECOND}; HttpOnly; SameSite=Strict${secure ? "; Secure" : ""}`;
}

export function sessionRoutes(server: Server, { store: { tokens, sessions }, guard, log }: ApiContext): void {
  server.post(
    "/api/session",
    {
      schema: {
        summary: "Exchange a token or a one-time code for a browser's cookie",
        security: [],
        body: SignInSchema,
      },
    },
    async (request, reply) => {
      const { body, headers, socket } = request;
      checkSameOrigin(headers);
      const token = await guard.login(socket, () =>
        "code" in body ? sessions.authenticate("code", body.code) : tokens.authenticate(body.token),
      );
      checkCanRead(token);
      log.info({ by: token.id }, "signed in");
      return reply
        .header("set-cookie", cookie(request, await sessions.create("cookie", token.id), SESSION_LIFE_MS.cookie))
        .code(204)
        .send();
    },
  );

  server.delete("/api/session", { schema: { summary: "Sign out", security: [] } }, async (request, reply) => {
    checkSameOrigin(request.headers);
    await sessions.end(cookieOf(request.headers) ?? "");
    return reply
      .header("set-cookie", cookie(request, "", 0))
      .code(204)
      .send();
  });
}
