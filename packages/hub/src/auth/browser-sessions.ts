import { DAY, HOUR } from "@fleetstat/core/model";
import { Refusal, type Token } from "@fleetstat/core/protocol";
import type { Database, SessionRow } from "../db/tables.ts";
import { hashSecret, newSecret } from "./secrets.ts";
import { validToken } from "./tokens.ts";

export const SESSION_LIFE_MS = { cookie: 7 * DAY, code: HOUR };

/** Secrets that stand for a token in a browser: a cookie, or a code that can be exchanged for one once. They end with the token. */
export class BrowserSessions {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async create(kind: SessionRow["kind"], tokenId: string): Promise<string> {
    const secret = newSecret();
    const { hash: tokenHash } = await this.#db
      .selectFrom("tokens")
      .select("hash")
      .where("id", "=", tokenId)
      .executeTakeFirstOrThrow();
    await this.#db.deleteFrom("sessions").where("expiresAt", "<", Date.now()).execute();
    await this.#db
      .insertInto("sessions")
      .values({ hash: hashSecret(secret), kind, tokenHash, expiresAt: Date.now() + SESSION_LIFE_MS[kind] })
      .execute();
    return secret;
  }

  async authenticate(kind: SessionRow["kind"], secret: string): Promise<Token> {
    const row = await this.#db
      .selectFrom("sessions")
      .innerJoin("tokens", "tokens.hash", "sessions.tokenHash")
      .selectAll("tokens")
      .where("sessions.hash", "=", hashSecret(secret))
      .where("kind", "=", kind)
      .where("sessions.expiresAt", ">", Date.now())
      .executeTakeFirst();
    if (row && (kind === "cookie" || (await this.end(secret)))) return validToken(row, Date.now());
    throw new Refusal(
      "Unauthorized",
      kind === "code"
        ? "this link has been used, or has expired; sign in with a token"
        : "the session has ended: it was signed out or expired, or its token was deleted; sign in again",
    );
  }

  /** Resolves to whether it was still there. */
  async end(secret: string): Promise<boolean> {
    return (
      (await this.#db.deleteFrom("sessions").where("hash", "=", hashSecret(secret)).executeTakeFirstOrThrow())
        .numDeletedRows > 0n
    );
  }
}
