import { parseSelector, type Selector } from "@fleetstat/core/model";
import { Refusal, type Token } from "@fleetstat/core/protocol";
import type { LiveConfig } from "../config/live.ts";
import type { SessionRow, TokenRow } from "../db/tables.ts";
import type { BrowserSessions } from "./browser-sessions.ts";
import { type Access, accessOf, showSelectors } from "./grants.ts";
import { checkNotExpired, describeToken, personOf } from "./token-row.ts";
import type { Tokens } from "./tokens.ts";

/** What a caller showed to say who they are. */
export type Proof = { kind: "token" | SessionRow["kind"]; secret: string };

export interface Caller {
  /** With the role and the selector that it has now. */
  token: Token;
  /** Who they are, for other people to read. */
  name: string;
  /** A cluster that matches any of these can be seen. Absent: every cluster can. */
  scope?: Selector[];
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
    const access = this.#accessOf(row);
    const now = Date.now();
    await this.#tokens.noteUse(row, now);
    const token = { ...describeToken({ ...row, lastUsedAt: now }), role: access.role, selector: showSelectors(access) };
    return { token, name: nameOf(token), scope: access.selectors?.map(parseSelector) };
  }

  /** A person's goes by the grants as they are now, so a change of the file holds at once. */
  #accessOf(row: TokenRow): Access {
    const { role, selector } = row;
    if (role === "join") throw new Refusal("Forbidden", "a join token only enrols agents; use a viewer or admin token");
    const person = personOf(row);
    if (!person) return { role, selectors: selector === null ? undefined : [selector] };
    const { signIn } = this.#config.current;
    const access = signIn?.issuer === person.issuer && accessOf(person.groups, signIn.grants);
    if (!access) throw new Refusal("Unauthorized", "none of your groups has a grant any more; sign in again");
    return access;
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

export function checkAdmin({ token: { role, person } }: Caller): void {
  if (role === "admin") return;
  throw new Refusal(
    "Forbidden",
    person
      ? "this needs an admin, and your groups make you a viewer"
      : "this needs an admin token, and yours is a viewer's",
  );
}
