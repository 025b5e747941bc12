import { DAY, MINUTE } from "@fleetstat/core/model";
import { type IssuedToken, Refusal, type Role, type Token, type TokenRequest } from "@fleetstat/core/protocol";
import type { Engine } from "../db/engine.ts";
import type { Database, TokenRow } from "../db/tables.ts";
import { whyNeverInScope } from "./scope.ts";
import { hashSecret, newSecret } from "./secrets.ts";
import { describeToken, newTokenRow } from "./token-row.ts";

/** Two requests at once must not each delete what the other takes for the last admin token. */
export function deleteToken(engine: Engine, id: string): Promise<void> {
  return engine.exclusively(async (db) => {
    const tokens = await new Tokens(db).list();
    const doomed = tokens.find((token) => token.id === id);
    if (!doomed) throw new Refusal("NotFound", "there is no token with that id; see `fleetstat get tokens`");
    const lasting = tokens.filter(({ role, expires }) => role === "admin" && !expires);
    if (lasting.length === 1 && lasting[0] === doomed) {
      throw new Refusal("Invalid", "that is the last admin token that never expires; create another one first");
    }
    await db.deleteFrom("tokens").where("id", "=", id).execute();
  });
}

/** Forgets the tokens that expired a week ago, and the spent ones of that age. Until then a refusal can say why. */
export async function pruneTokens(db: Database, now: number): Promise<void> {
  const before = now - 7 * DAY;
  await db.deleteFrom("tokens").where("expiresAt", "<", before).execute();
  await db.deleteFrom("tokens").where("usesLeft", "=", 0).where("createdAt", "<", before).execute();
}

const inOneLine = (selector: string | undefined): string | null => selector?.replace(/\s+/g, " ").trim() ?? null;

export class Tokens {
  readonly #db: Database;
  readonly #reader: Database;

  constructor(db: Database, reader = db) {
    this.#db = db;
    this.#reader = reader;
  }

  async create(
    request: TokenRequest,
    { by, secret = newSecret() }: { by?: string; secret?: string } = {},
  ): Promise<IssuedToken> {
    const { role, description, selector, namespaceSelector, ttlMs, uses, name, labels, replace, forgetAfterMs } =
      request;
    const join = role === "join";
    if (!join && (uses ?? name ?? labels ?? forgetAfterMs) !== undefined)
      throw new Refusal("Invalid", "only a join token has uses, a name, labels or a time to forget its clusters after");
    if ((join || role === "admin") && (selector ?? namespaceSelector) !== undefined)
      throw new Refusal("Invalid", "only a viewer or oncall token has a selector");
    const whyNever = selector && whyNeverInScope(selector);
    if (whyNever) throw new Refusal("Invalid", whyNever);
    if (replace && !name) throw new Refusal("Invalid", "a token that replaces a cluster needs that cluster's name");
    const now = Date.now();
    const lifeMs = ttlMs ?? (join ? DAY : 0);
    const row: TokenRow = {
      ...newTokenRow(role, secret, now),
      description: description ?? null,
      selector: inOneLine(selector),
      namespaceSelector: inOneLine(namespaceSelector),
      createdBy: by ?? null,
      expiresAt: lifeMs === 0 ? null : now + lifeMs,
      usesLeft: join ? (uses ?? 1) : null,
      clusterName: name ?? null,
      labels: JSON.stringify(labels ?? {}),
      replaces: replace ? 1 : 0,
      forgetAfterMs: forgetAfterMs ?? null,
    };
    await this.#db.insertInto("tokens").values(row).execute();
    return { ...describeToken(row), token: secret };
  }

  /** Sets the token that the hub was started with for a role, or ends the one from an earlier start. */
  async configure(role: Role, secret: string | undefined): Promise<void> {
    const id = `${role}-flag`;
    if (secret === undefined) {
      await this.#db.deleteFrom("tokens").where("id", "=", id).execute();
      return;
    }
    const hash = hashSecret(secret);
    const twin = await this.#db.selectFrom("tokens").select("id").where("hash", "=", hash).executeTakeFirst();
    // A hub must be able to start on a full disk, so it writes nothing that it need not.
    if (twin?.id === id) return;
    if (twin) throw new Error(`--${role}-token is the same as the token ${twin.id}; give it a secret of its own`);
    const row: TokenRow = { ...newTokenRow(role, secret, Date.now()), id, description: `given with --${role}-token` };
    await this.#db
      .insertInto("tokens")
      .values(row)
      .onConflict((conflict) => conflict.column("id").doUpdateSet({ hash, lastUsedAt: null }))
      .execute();
  }

  /** People's sessions are among them for as long as they last. */
  async list(): Promise<Token[]> {
    const rows = await this.#reader.selectFrom("tokens").selectAll().orderBy("createdAt").orderBy("id").execute();
    return rows.filter(({ person, expiresAt }) => !person || (expiresAt ?? 0) > Date.now()).map(describeToken);
  }

  async find(secret: string): Promise<TokenRow> {
    const row = await this.#reader
      .selectFrom("tokens")
      .selectAll()
      .where("hash", "=", hashSecret(secret))
      .executeTakeFirst();
    if (!row) throw new Refusal("Unauthorized", "the hub does not know this token");
    return row;
  }

  /** Writes at most once a minute. A full disk must not keep anyone from reading, so a failure is passed over. */
  async noteUse({ id, lastUsedAt }: TokenRow, now: number): Promise<void> {
    if (lastUsedAt !== null && Math.abs(now - lastUsedAt) < MINUTE) return;
    const update = this.#db.updateTable("tokens").set({ lastUsedAt: now }).where("id", "=", id);
    await update.execute().catch(() => {});
  }
}
