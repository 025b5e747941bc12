/** What a person's groups entitle them to. Pure. */

import { type Grant, READING_ROLES } from "@fleetstat/core/protocol";
import type { GroupGrant } from "../config/schema.ts";
import type { TokenRow } from "../db/tables.ts";
import { scopesOf, whyNeverInScope } from "./scope.ts";

/** As the provider described them when they last signed in. */
export interface Person {
  issuer: string;
  subject: string;
  name: string;
  groups: string[];
}

/** Grants add up, so one that another takes in is left out. Empty when none applies. */
export function grantsOf(groups: readonly string[], grants: readonly GroupGrant[]): Grant[] {
  const held = grants
    .filter(({ group }) => groups.includes(group))
    .map(({ group: _group, ...grant }) => grant)
    .sort((a, b) => rankOf(b) - rankOf(a) || widthOf(b) - widthOf(a));
  return held.filter((grant, place) => !held.slice(0, place).some((wider) => takesIn(wider, grant)));
}

const SELECTORS = ["selector", "namespaceSelector"] as const;

const rankOf = ({ role }: Grant): number => READING_ROLES.indexOf(role);
const widthOf = (grant: Grant): number => SELECTORS.filter((name) => grant[name] === undefined).length;
const takesIn = (wider: Grant, grant: Grant): boolean =>
  SELECTORS.every((name) => wider[name] === undefined || wider[name] === grant[name]);

/** Some grants as one, for a list of tokens. The first has the highest role. */
export function summarize(grants: readonly Grant[]): Pick<TokenRow, "role" | "selector" | "namespaceSelector"> {
  const anyOf = (name: (typeof SELECTORS)[number]): string | null =>
    (scopesOf(grants) && [...new Set(grants.flatMap((grant) => grant[name] ?? []))].join(" or ")) || null;
  return {
    role: grants[0]?.role ?? "viewer",
    selector: anyOf("selector"),
    namespaceSelector: anyOf("namespaceSelector"),
  };
}

/** A grant that can match no cluster is a problem of the hub. Refusing its file would lock everyone else out too. */
export function grantProblems(grants: readonly GroupGrant[] = []): string[] {
  return grants.flatMap(({ group, selector }) => {
    const whyNever = selector && whyNeverInScope(selector);
    return whyNever ? `has a grant that shows the group ${group} nothing: ${whyNever}` : [];
  });
}
