/** What a company has around its hub: a provider to sign in at, and a chat, which here is the terminal. */

import { startIdentityProvider } from "../local/identity-provider.ts";
import { startReceiver } from "../local/receiver.ts";
import type { Sandbox } from "../local/sandbox.ts";

const ACCOUNTS = {
  "platform-admin": { groups: ["platform"] },
  "production-viewer": { groups: ["on-call"] },
  "commerce-on-call": { groups: ["commerce"] },
  "no-grant": { groups: ["sales"] },
};

/** Round figures near a cloud's list prices. */
const PRICES = {
  currency: "USD",
  machines: [
    { type: "m6i.large", hourly: 0.1 },
    { type: "m6i.xlarge", hourly: 0.2 },
    { type: "m6i.2xlarge", hourly: 0.4 },
    { type: "m6i.4xlarge", hourly: 0.8 },
    { type: "g5.2xlarge", hourly: 1.3 },
  ],
};

/** Resolves to the hub's configuration file. */
export async function startCompany(sandbox: Sandbox): Promise<string> {
  const { settings } = await startIdentityProvider(sandbox, ACCOUNTS);
  const url = await startReceiver(sandbox, ({ body }) => {
    const lines = String(JSON.parse(body).text).split("\n");
    console.error(lines.map((line) => `[chat] ${line.replace(/<[^|]*\|([^>]*)>/g, "$1")}`).join("\n"));
    return 200;
  });
  const grants = [
    { group: "platform", role: "admin" },
    { group: "on-call", role: "viewer", selector: "env=prod" },
    { group: "commerce", role: "oncall", namespaceSelector: "team=commerce" },
  ];
  const config = {
    notify: [{ name: "chat", selector: "env=prod", slack: { url } }],
    signIn: { ...settings, grants },
    prices: PRICES,
  };
  return sandbox.file("config.yaml", JSON.stringify(config, null, 2));
}
