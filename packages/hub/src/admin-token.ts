import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { Logger } from "pino";
import writeFileAtomic from "write-file-atomic";
import { newSecret, type Tokens } from "./store/tokens.ts";

/** Gives a hub that has no admin token its first one. The file comes first: a token that nobody has would lock all out. */
export async function ensureAdminToken(tokens: Tokens, dataDir: string, log: Logger): Promise<void> {
  if ((await tokens.list()).some(({ role }) => role === "admin")) return;
  const file = join(dataDir, "admin-token");
  const secret = newSecret();
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await writeFileAtomic(file, `${secret}\n`, { mode: 0o600 });
  await tokens.create({ role: "admin", description: "written to admin-token at the first start" }, secret);
  log.info({ file }, "admin token written");
}
