import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import writeFileAtomic from "write-file-atomic";
import type { Engine } from "../db/engine.ts";
import { newSecret } from "./secrets.ts";
import { Tokens } from "./tokens.ts";

export interface FirstTokens {
  dataDir: string;
  /** Secrets that are managed outside the hub. Each is valid for as long as the hub is started with it. */
  adminToken?: string;
  joinToken?: string;
  viewerToken?: string;
  log: Logger;
}

/** Makes sure that somebody can get in. Of replicas that start together, the first makes the admin token. */
export function ensureFirstTokens(engine: Engine, options: FirstTokens): Promise<void> {
  return engine.exclusively((db) => ensure(new Tokens(db), options));
}

async function ensure(
  tokens: Tokens,
  { dataDir, adminToken, joinToken, viewerToken, log }: FirstTokens,
): Promise<void> {
  await tokens.configure("admin", adminToken);
  await tokens.configure("join", joinToken);
  await tokens.configure("viewer", viewerToken);
  if ((await tokens.list()).some(({ role, person }) => role === "admin" && !person)) return;
  const file = join(dataDir, "admin-token");
  const secret = newSecret();
  // The file comes first: a token that nobody has would lock everyone out.
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, `${secret}\n`, { mode: 0o600 });
  await tokens.create({ role: "admin", description: "written to admin-token at the first start" }, { secret });
  log.info({ file }, "admin token written");
}
