import { mkdir, readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { codeOf, type HubInfo, messageOf } from "@fleetstat/core";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod";
import type { HubFlags } from "../commands/flags.ts";
import { addressOf, endpointOf } from "../endpoint.ts";
import { readInput } from "../input.ts";
import { notice } from "../output/print.ts";
import { defaultDataDir, loginFile } from "../places.ts";
import { UsageError } from "../usage.ts";
import { HubClient } from "./client.ts";

const LOCAL_HUB = "http://127.0.0.1:7800";

const LoginSchema = z.object({
  hub: z.string(),
  token: z.string(),
  caFile: z.string().optional(),
  caPin: z.string().optional(),
  plainHttp: z.boolean().optional(),
});
type Login = z.infer<typeof LoginSchema>;

async function readLogin(): Promise<Login | undefined> {
  try {
    return LoginSchema.parse(JSON.parse(await readFile(loginFile(), "utf8")));
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new Error(
      `cannot read the saved login ${loginFile()}: ${codeOf(error) ? messageOf(error) : "it is damaged"}; run \`fleetstat login\` again`,
    );
  }
}

function clientFor(login: Login): HubClient {
  if (!/^[!-~]+$/.test(login.token))
    throw new UsageError("the token holds a space or another character that no token has");
  return new HubClient(endpointOf(login.hub, login), login.token);
}

/** Flags come first. A token that was kept for one hub is never sent to another. */
export async function connect(flags: HubFlags): Promise<HubClient> {
  const saved = await readLogin();
  const address = addressOf(flags.hub ?? saved?.hub ?? LOCAL_HUB);
  const kept = saved?.hub === address ? saved : undefined;
  const token = flags.token ?? kept?.token ?? (address === LOCAL_HUB ? await localAdminToken() : undefined);
  if (!token) throw new UsageError(`there is no token for ${address}; run \`fleetstat login\`, or give --token`);
  const { caFile, caPin } = flags.caFile || flags.caPin ? flags : (kept ?? {});
  return clientFor({ hub: address, token: token.trim(), caFile, caPin, plainHttp: flags.plainHttp ?? kept?.plainHttp });
}

function localAdminToken(): Promise<string | undefined> {
  return readFile(join(process.env.FLEETSTAT_DATA_DIR || defaultDataDir(), "admin-token"), "utf8").catch(
    () => undefined,
  );
}

export async function login(flags: HubFlags): Promise<void> {
  const address = addressOf(flags.hub ?? LOCAL_HUB);
  const piped = flags.token || process.stdin.isTTY ? undefined : (await readInput("-")).bytes.toString();
  const token = (flags.token ?? piped)?.trim();
  if (!token) throw new UsageError("give the token with --token, or on standard input");
  const entry: Login = {
    hub: address,
    token,
    caFile: flags.caFile && resolve(flags.caFile),
    caPin: flags.caPin,
    plainHttp: flags.plainHttp,
  };
  const { token: caller, version } = await clientFor(entry).get<HubInfo>("hub");
  await mkdir(dirname(loginFile()), { recursive: true, mode: 0o700 });
  await writeFileAtomic(loginFile(), `${JSON.stringify(entry, null, 2)}\n`, { mode: 0o600 });
  notice(`Logged in to ${address} (fleetstat ${version}) as ${caller.role}. Saved in ${loginFile()}.`);
}
