import { HOUR } from "@fleetstat/core/model";
import type { Grant } from "@fleetstat/core/protocol";
import type { Database } from "../db/tables.ts";
import { type Person, summarize } from "./grants.ts";
import { hashSecret, newSecret } from "./secrets.ts";
import { newTokenRow } from "./token-row.ts";

const SESSION_LIFE_MS = 8 * HOUR;

const idOf = ({ issuer, subject }: Person): string => hashSecret(JSON.stringify([issuer, subject]));

/** The sessions of those who sign in at the provider. Each is a token that expires, so every replica knows it. */
export class People {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Their other sessions take on the groups that they have now. Resolves to the id of the new one's token. */
  async startSession(person: Person, grants: readonly Grant[]): Promise<string> {
    const now = Date.now();
    const personId = idOf(person);
    const current = { person: JSON.stringify(person), ...summarize(grants) };
    await this.#db.updateTable("tokens").set(current).where("personId", "=", personId).execute();
    const row = {
      ...newTokenRow(current.role, newSecret(), now),
      ...current,
      personId,
      expiresAt: now + SESSION_LIFE_MS,
    };
    await this.#db.insertInto("tokens").values(row).execute();
    return row.id;
  }

  /** Nobody has a session's secret until this makes one, for a terminal. */
  async secretFor(tokenId: string): Promise<string> {
    const secret = newSecret();
    await this.#db
      .updateTable("tokens")
      .set({ hash: hashSecret(secret) })
      .where("id", "=", tokenId)
      .execute();
    return secret;
  }

  /** Leaves a token that is not a session alone. */
  async endSession(tokenHash: string): Promise<void> {
    await this.#db.deleteFrom("tokens").where("hash", "=", tokenHash).where("personId", "is not", null).execute();
  }

  async endAllSessions(person: Person): Promise<void> {
    await this.#db.deleteFrom("tokens").where("personId", "=", idOf(person)).execute();
  }
}
