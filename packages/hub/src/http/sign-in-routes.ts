/** Signing in at the company's provider. It ends in a one-time code, which the page or the CLI exchanges. */

import { showSome } from "@fleetstat/core/format";
import { SECOND } from "@fleetstat/core/model";
import {
  httpStatusOf,
  IssuedTokenSchema,
  Refusal,
  SignInMethodsSchema,
  TerminalSignInSchema,
  validate,
} from "@fleetstat/core/protocol";
import type { FastifyReply, FastifyRequest } from "fastify";
import { grantsOf } from "../auth/grants.ts";
import { Provider, type SignedIn, WrongGuess } from "../auth/provider.ts";
import { hashSecret } from "../auth/secrets.ts";
import type { SignInConfig } from "../config/schema.ts";
import { asRefusal } from "../db/failure.ts";
import type { ApiContext } from "./context.ts";
import { UNAUTHENTICATED_LIFE_MS } from "./guard.ts";
import type { Server } from "./server.ts";
import { attemptOf, forgetAttempt, type KeptAttempt, keepAttempt, TerminalSchema } from "./sign-in-attempts.ts";
import { refusalPage } from "./sign-in-page.ts";

const START_PATH = "/api/sign-in/start";
const CALLBACK_PATH = "/api/sign-in/callback";
/** The guard closes the socket of a browser that has not signed in, and our page must reach it before that. */
const PROVIDER_WITHIN_MS = UNAUTHENTICATED_LIFE_MS - 2 * SECOND;

type Terminal = KeptAttempt["terminal"];

export function signInRoutes(server: Server, context: ApiContext): void {
  const { config, principals, sessions, people, guard, pageUrl, log } = context;
  const provider = new Provider(PROVIDER_WITHIN_MS);
  const isSecure = (): boolean => pageUrl().startsWith("https:");
  const paramsOf = ({ url }: FastifyRequest): URLSearchParams => new URL(url, pageUrl()).searchParams;

  function settings(): SignInConfig {
    if (!config.current.signIn)
      throw new Refusal("NotFound", "this hub has no signIn in its configuration; use a token");
    return config.current.signIn;
  }

  /** Resolves to the id of the session's token. */
  async function admit({ person, whyNoGroups }: SignedIn): Promise<string> {
    const grants = grantsOf(person.groups, settings().grants);
    if (grants.length === 0) {
      await people.endAllSessions(person);
      const cause =
        whyNoGroups ??
        `none of your groups has a grant. You are in ${showSome(person.groups, 10) || "no group"}; an admin of the hub can add a grant`;
      throw new Refusal("Forbidden", `you are signed in at the provider as ${person.name}, but ${cause}`);
    }
    const tokenId = await people.startSession(person, grants);
    log.info({ by: tokenId, person: person.name, subject: person.subject, grants }, "signed in at the provider");
    return tokenId;
  }

  /** A browser is on its way somewhere, so it gets a page. A terminal that is waiting gets the cause. */
  function turnAway(error: unknown, reply: FastifyReply, terminal: Terminal): FastifyReply {
    const refusal = asRefusal(error, log);
    log.info({ cause: refusal.message }, "sign-in refused");
    if (terminal) return reply.redirect(terminalUrl(terminal.port, { error: refusal.message }));
    return reply.code(httpStatusOf(refusal)).type("text/html; charset=utf-8").send(refusalPage(refusal.message));
  }

  async function sendToProvider(
    reply: FastifyReply,
    terminal: Terminal,
    guess: { guessGroups: boolean },
  ): Promise<FastifyReply> {
    const { url, attempt } = await provider.begin(settings(), pageUrl() + CALLBACK_PATH, guess);
    return reply.header("set-cookie", keepAttempt({ ...attempt, terminal }, isSecure())).redirect(url);
  }

  server.get(
    "/api/sign-in",
    {
      schema: { summary: "The ways to sign in, beside a token", security: [], response: { 200: SignInMethodsSchema } },
    },
    async () => ({ sso: config.current.signIn && pageUrl() + START_PATH }),
  );

  server.get(START_PATH, { schema: { hide: true } }, async (request, reply) => {
    let terminal: Terminal;
    try {
      if (paramsOf(request).has("port")) terminal = validate(TerminalSchema, request.query, "bad request");
      return await sendToProvider(reply, terminal, { guessGroups: true });
    } catch (error) {
      return turnAway(error, reply, terminal);
    }
  });

  server.get(CALLBACK_PATH, { schema: { hide: true } }, async (request, reply) => {
    let terminal: Terminal;
    try {
      const params = paramsOf(request);
      const tokenId = await guard.login(request.socket, async () => {
        const attempt = attemptOf(request.headers, params.get("state") ?? "");
        terminal = attempt.terminal;
        reply.header("set-cookie", forgetAttempt(attempt, isSecure()));
        return admit(await provider.finish(settings(), new URL(`${pageUrl()}${CALLBACK_PATH}?${params}`), attempt));
      });
      if (!terminal) return reply.redirect(`${pageUrl()}/#code=${await sessions.create("code", tokenId)}`);
      const code = await sessions.create("terminalCode", tokenId, terminal.challenge);
      return reply.redirect(terminalUrl(terminal.port, { code }));
    } catch (error) {
      if (!(error instanceof WrongGuess)) return turnAway(error, reply, terminal);
      return sendToProvider(reply, terminal, { guessGroups: false }).catch((again) => turnAway(again, reply, terminal));
    }
  });

  server.post(
    "/api/sign-in/token",
    {
      schema: {
        summary: "Exchange the code of a sign-in that the CLI started for the session's token",
        security: [],
        body: TerminalSignInSchema,
        response: { 200: IssuedTokenSchema },
      },
    },
    async ({ body: { code, verifier }, socket }) => {
      const proof = { kind: "terminalCode", secret: code + hashSecret(verifier) } as const;
      const { token } = await guard.login(socket, () => principals.identify(proof));
      return { ...token, token: await people.secretFor(token.id) };
    },
  );
}

function terminalUrl(port: number, outcome: Record<string, string>): string {
  return `http://127.0.0.1:${port}/?${new URLSearchParams(outcome)}`;
}
