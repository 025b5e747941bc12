/** A token as it is stored, and as it is shown. Pure. */

import { randomBytes } from "node:crypto";
import { Refusal, type Role, type Token } from "@fleetstat/core/protocol";
import type { TokenRow } from "../db/tables.ts";
import type { Person } from "./grants.ts";
import { hashSecret } from "./secrets.ts";

const timeText = (ms: number | null): string | undefined => (ms === null ? undefined : new Date(ms).toISOString());

/** With no limits of any kind. */
export function newTokenRow(role: Role, secret: string, now: number): TokenRow {
  return {
    id: randomBytes(5).toString("hex"),
    hash: hashSecret(secret),
    role,
    description: null,
    selector: null,
    namespaceSelector: null,
    createdAt: now,
    createdBy: null,
    expiresAt: null,
    lastUsedAt: null,
    lastRefusal: null,
    usesLeft: null,
    clusterName: null,
    labels: "{}",
    replaces: 0,
    forgetAfterMs: null,
    personId: null,
    person: null,
  };
}

export function personOf({ person }: TokenRow): Person | undefined {
  return person ? JSON.parse(person) : undefined;
}

export function describeToken(row: TokenRow): Token {
  return {
    id: row.id,
    role: row.role,
    description: row.description ?? undefined,
    person: personOf(row)?.name,
    selector: row.selector ?? undefined,
    namespaceSelector: row.namespaceSelector ?? undefined,
    created: new Date(row.createdAt).toISOString(),
    createdBy: row.createdBy ?? undefined,
    expires: timeText(row.expiresAt),
    lastUsed: timeText(row.lastUsedAt),
    lastRefusal: row.lastRefusal ?? undefined,
    usesLeft: row.usesLeft ?? undefined,
    name: row.clusterName ?? undefined,
    labels: row.labels === "{}" ? undefined : JSON.parse(row.labels),
    replace: row.replaces === 1 || undefined,
    forgetAfterMs: row.forgetAfterMs ?? undefined,
  };
}

export function checkNotExpired({ role, expiresAt, person }: TokenRow, now: number): void {
  if (expiresAt === null || expiresAt > now) return;
  throw new Refusal(
    "TokenExpired",
    person
      ? "your session has expired; sign in again, which in a terminal is `fleetstat login --sso`"
      : `the ${role} token has expired; make a new one with \`fleetstat create token --role ${role}\``,
  );
}
