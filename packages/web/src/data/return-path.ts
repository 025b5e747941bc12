/** Where a tab was when it left for the provider, so that a link from a notification still arrives after signing in. */

const KEY = "fleetstat.returnTo";

export function rememberPlace(): void {
  sessionStorage.setItem(KEY, location.hash);
}

export function takeRememberedPlace(): string {
  const place = sessionStorage.getItem(KEY);
  sessionStorage.removeItem(KEY);
  return place?.startsWith("#/") ? place : "#/";
}
