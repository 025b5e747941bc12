import { createHash, randomBytes } from "node:crypto";
import { DAY, type IssuedToken, Refusal, type Token, type TokenRequest } from "@fleetstat/core";
import type { Database, TokenRow } from "./tables.ts";

/** Secrets are 256 random bits, so a fast hash without a salt is enough. */
export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("base64url");
}

export function newSecret(): string {
  return `fst_${randomBytes(32).toString("base64url")}`;
}

function describe({ id, role, description, createdAt, expiresAt, usesLeft }: TokenRow): Token {
  return {
    id,
    role,
    description: description ?? undefined,
    created: new Date(createdAt).toISOString(),
    expires: expiresAt === null ? undefined : new Date(expiresAt).toISOString(),
    usesLeft: usesLeft ?? undefined,
  };
}

export function checkNotExpired({ role, expiresAt }: TokenRow): void {
  if (expiresAt === null || expiresAt > Date.now()) return;
  throw new Refusal(
    "TokenExpired",
    `the ${role} token has expired; make a new one with \`fleetstat create token --role ${role}\``,
  );
}

export class Tokens {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async create({ role, description, ttlMs, uses }: TokenRequest, secret = newSecret()): Promise<IssuedToken> {
    const join = role === "join";
    if (!join && uses !== undefined) throw new Refusal("Invalid", "only a join token has a number of uses");
    const createdAt = Date.now();
    const lifeMs = ttlMs ?? (join ? DAY : 0);
    const row: TokenRow = {
      id: randomBytes(5).toString("hex"),
      hash: hashSecret(secret),
      role,
      description: description ?? null,
      createdAt,
      expiresAt: lifeMs === 0 ? null : createdAt + lifeMs,
      usesLeft: join ? (uses ?? 1) : null,
    };
    await this.#db.insertInto("tokens").values(row).execute();
    return { ...describe(row), token: secret };
  }

  async list(): Promise<Token[]> {
    return (await this.#db.selectFrom("tokens").selectAll().orderBy("createdAt").orderBy("id").execute()).map(describe);
  }

  async delete(id: string): Promise<void> {
    const tokens = await this.list();
    const doomed = tokens.find((token) => token.id === id);
    if (!doomed) throw new Refusal("NotFound", "there is no token with that id; see `fleetstat get tokens`");
    if (
      doomed.role === "admin" &&
      !tokens.some((other) => other !== doomed && other.role === "admin" && !other.expires)
    ) {
      if (!doomed.expires)
        throw new Refusal("Invalid", "that is the last admin token that never expires; create another one first");
    }
    await this.#db.deleteFrom("tokens").where("id", "=", id).execute();
  }

  /** The token that a secret stands for, if it is still good. */
  async authenticate(secret: string): Promise<Token> {
    const row = await this.#db
      .selectFrom("tokens")
      .selectAll()
      .where("hash", "=", hashSecret(secret))
      .executeTakeFirst();
    if (!row) throw new Refusal("Unauthorized", "the hub does not know this token");
    checkNotExpired(row);
    return describe(row);
  }
}
