import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Server } from "./server.ts";

const FILES = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/app.js": ["app.js", "text/javascript; charset=utf-8"],
  "/app.css": ["app.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
} as const;

const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

async function load(file: string): Promise<{ plain: Buffer; packed: Buffer; etag: string }> {
  const plain = await readFile(file);
  return {
    plain,
    packed: await promisify(gzip)(plain),
    etag: `W/"${createHash("sha256").update(plain).digest("base64url")}"`,
  };
}

/** The page's files hold nothing of the fleet, so they need no token. Each is read when it is first asked for. */
export function serveDashboard(server: Server, folder: string): void {
  server.addHook("onRequest", async (_request, reply) => {
    reply.headers({
      "content-security-policy": POLICY,
      "x-content-type-options": "nosniff",
      "referrer-policy": "same-origin",
      "cache-control": "no-store",
    });
  });
  for (const [path, [name, type]] of Object.entries(FILES)) {
    let loading: ReturnType<typeof load> | undefined;
    server.get(path, { schema: { hide: true } }, async ({ headers }, reply) => {
      loading ??= load(join(folder, name));
      const { plain, packed, etag } = await loading;
      reply.type(type).headers({ etag, "cache-control": "no-cache", vary: "accept-encoding" });
      if (headers["if-none-match"] === etag) return reply.code(304).send();
      return headers["accept-encoding"]?.includes("gzip")
        ? reply.header("content-encoding", "gzip").send(packed)
        : reply.send(plain);
    });
  }
}
