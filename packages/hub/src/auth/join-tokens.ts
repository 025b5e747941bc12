/** The use of a join token, inside the transaction that enrols a cluster. */

import { Refusal } from "@fleetstat/core/protocol";
import type { Engine } from "../db/engine.ts";
import type { Database, TokenRow } from "../db/tables.ts";
import { hashSecret } from "./secrets.ts";
import { checkNotExpired } from "./token-row.ts";

/** Locks the token until the transaction ends, so that two enrolments cannot spend one use. */
export async function lockJoinToken(db: Database, lock: Engine["lock"], secret: string): Promise<TokenRow> {
  const token = await lock(
    db.selectFrom("tokens").selectAll().where("hash", "=", hashSecret(secret)),
  ).executeTakeFirst();
  if (token?.role === "join") return token;
  throw new Refusal(
    "Unauthorized",
    "the hub knows no such join token; make one with `fleetstat create token --role join`",
  );
}

export async function spendUse(db: Database, token: TokenRow, name: string, now: number): Promise<void> {
  checkNotExpired(token, now);
  if (token.clusterName && token.clusterName !== name) {
    throw new Refusal("Forbidden", `the join token is only for a cluster named "${token.clusterName}"`);
  }
  if (token.usesLeft === 0) {
    throw new Refusal(
      "TokenUsedUp",
      "the join token has no uses left; make a new one with `fleetstat create token --role join --uses N`",
    );
  }
  await db
    .updateTable("tokens")
    .set({ usesLeft: token.usesLeft && token.usesLeft - 1, lastUsedAt: now, lastRefusal: null })
    .where("id", "=", token.id)
    .execute();
}

/** So that whoever made the token need not read the agent's log. It runs after the enrolment has been rolled back. */
export async function noteRefusal(db: Database, secret: string, { message }: Refusal): Promise<void> {
  await db
    .updateTable("tokens")
    .set({ lastRefusal: message })
    .where("hash", "=", hashSecret(secret))
    .where("role", "=", "join")
    .where((row) => row.or([row("lastRefusal", "is", null), row("lastRefusal", "!=", message)]))
    .execute();
}
