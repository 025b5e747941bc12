/** Reads a person out of a provider's claims. Pure. */

import { clipped, printable } from "@fleetstat/core/format";
import { isObject, type JsonObject, own } from "@fleetstat/core/model";

/** The claim may be nested, as Keycloak's `realm_access.roles` is, or have dots in its name. Absent if it is not there. */
export function groupsIn(claims: JsonObject, claim: string): string[] | undefined {
  const nested = claim
    .split(".")
    .reduce<unknown>((value, key) => (isObject(value) ? own(value, key) : undefined), claims);
  const value = own(claims, claim) ?? nested;
  if (typeof value === "string") return [value];
  return Array.isArray(value) ? value.filter((group) => typeof group === "string") : undefined;
}

/** Whether the provider says that the groups are to be had elsewhere, as Entra does for more than 200. */
export function areGroupsLeftOut(claims: JsonObject, claim: string): boolean {
  return claims.hasgroups === true || (isObject(claims._claim_names) && claim in claims._claim_names);
}

/** An address that the provider has not verified could be anyone's. */
export function nameIn({ email, email_verified: isVerified, preferred_username, name, sub }: JsonObject): string {
  const names = [String(isVerified) === "false" ? undefined : email, preferred_username, name, sub];
  return clipped(printable(String(names.find((each) => typeof each === "string" && each.trim()))), 200);
}
