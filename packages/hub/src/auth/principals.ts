import { type Grant, Refusal, type Token } from "@fleetstat/core/protocol";
import type { LiveConfig } from "../config/live.ts";
import type { SessionRow, TokenRow } from "../db/tables.ts";
import type { BrowserSessions } from "./browser-sessions.ts";
import { grantsOf, summarize } from "./grants.ts";
import { type AccessScope, scopesOf } from "./scope.ts";
import { checkNotExpired, describeToken, personOf } from "./token-row.ts";
import type { Tokens } from "./tokens.ts";

/** What a caller showed to say who they are. */
export type Proof = { kind: "token" | SessionRow["kind"]; secret: string };

export interface Caller {
  /** With the role and the selectors that it has now. */
  token: Token;
  /** Who they are, for other people to read. */
  name: string;
  grants: Grant[];
  /** What any of them reaches can be seen. Absent: everything can. */
  scopes?: AccessScope[];
}

/** Tells who is calling. Whoever it lets in may read the fleet, as far as their scope goes. */
export class Principals {
  readonly #tokens: Tokens;
  readonly #sessions: BrowserSessions;
  readonly #config: Pick<LiveConfig, "current">;

  constructor(tokens: Tokens, sessions: BrowserSessions, config: Pick<LiveConfig, "current">) {
    this.#tokens = tokens;
    this.#sessions = sessions;
    this.#config = config;
  }

  async identify({ kind, secret }: Proof): Promise<Caller> {
    const row = await (kind === "token" ? this.#tokens.find(secret) : this.#sessions.find(kind, secret));
    checkNotExpired(row, Date.now());
    const grants = this.#grantsOf(row);
    const now = Date.now();
    await this.#tokens.noteUse(row, now);
    const token = describeToken({ ...row, ...summarize(grants), lastUsedAt: now });
    return { token, name: nameOf(token), grants, scopes: scopesOf(grants) };
  }

  /** A person's goes by the grants as they are now, so a change of the file holds at once. */
  #grantsOf(row: TokenRow): Grant[] {
    const { role, selector, namespaceSelector } = describeToken(row);
    if (role === "join") throw new Refusal("Forbidden", "a join token only enrols agents; use a viewer or admin token");
    const person = personOf(row);
    if (!person) return [{ role, selector, namespaceSelector }];
    const { signIn } = this.#config.current;
    const grants = signIn?.issuer === person.issuer ? grantsOf(person.groups, signIn.grants) : [];
    if (grants.length === 0)
      throw new Refusal("Unauthorized", "none of your groups has a grant any more; sign in again");
    return grants;
  }
}

/** The descriptions of the tokens that the hub made itself say nothing of who has them. */
function nameOf({ id, person, description, createdBy }: Token): string {
  return person ?? (description && createdBy ? `${description} (token ${id})` : `token ${id}`);
}

/** The fields of a log line that say who acted. */
export function byWhom({ token }: Caller): { by: string; person?: string } {
  return { by: token.id, person: token.person };
}

export function checkRole({ token: { role, person } }: Caller, needed: "oncall" | "admin"): void {
  if (role === "admin" || role === needed) return;
  const who = needed === "admin" ? "an admin" : "an admin or oncall";
  throw new Refusal(
    "Forbidden",
    person
      ? `this needs ${who}, and your groups make you ${role === "viewer" ? "a viewer" : role}`
      : `this needs ${who} token, and yours is ${role === "viewer" ? "a viewer's" : "for oncall"}`,
  );
}
