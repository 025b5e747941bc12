import { resolve } from "node:path";
import { printable, showTime } from "@fleetstat/core/format";
import type { Token } from "@fleetstat/core/protocol";
import { clientOf } from "../../connection/client.ts";
import { connectWith, LOCAL_HUB } from "../../connection/connect.ts";
import { addressOf, endpointOf } from "../../connection/endpoint.ts";
import { type Login, readLogin, saveLogin } from "../../connection/saved-login.ts";
import { readInput } from "../../host/input.ts";
import { loginFile } from "../../host/places.ts";
import { UsageError } from "../../host/usage.ts";
import { notice } from "../../output/print.ts";
import type { LoginFlags } from "./flags.ts";
import { signInAtProvider } from "./sso.ts";

export async function run(flags: LoginFlags): Promise<void> {
  const place = await placeOf(flags);
  const token = flags.sso ? await signInAtProvider(clientOf(endpointOf(place.hub, place))) : await givenToken(flags);
  const login: Login = { ...place, token };
  const { token: caller, version } = await connectWith(login).client.hub();
  await saveLogin(login);
  notice(
    `Logged in to ${login.hub} (fleetstat ${version}) as ${printable(showCaller(caller))}. Saved in ${loginFile()}.`,
  );
  if (process.env.FLEETSTAT_TOKEN && process.env.FLEETSTAT_TOKEN.trim() !== token)
    notice("FLEETSTAT_TOKEN is set, and is used instead until you unset it.");
}

/** A session lasts hours, so `login --sso` alone signs in again at the saved hub. */
async function placeOf({ hub, caFile, caPin, plainHttp, sso }: LoginFlags): Promise<Omit<Login, "token">> {
  const saved = sso ? await readLogin().catch(() => undefined) : undefined;
  const address = addressOf(hub ?? saved?.hub ?? LOCAL_HUB);
  const kept = saved?.hub === address ? saved : undefined;
  const trust =
    caFile || caPin ? { caFile: caFile && resolve(caFile), caPin } : { caFile: kept?.caFile, caPin: kept?.caPin };
  return { hub: address, ...trust, plainHttp: plainHttp ?? kept?.plainHttp };
}

async function givenToken(flags: LoginFlags): Promise<string> {
  const piped = flags.token || process.stdin.isTTY ? undefined : (await readInput("-")).bytes.toString();
  const token = (flags.token ?? piped)?.trim();
  if (!token) throw new UsageError("give the token with --token or on standard input, or sign in with --sso");
  return token;
}

function showCaller({ person, role, selector, expires }: Token): string {
  const rights = selector ? `${role} of ${selector}` : role;
  return person && expires ? `${person}, ${rights}, until ${showTime(expires)}` : rights;
}
