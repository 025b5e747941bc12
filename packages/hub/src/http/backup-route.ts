import type { IncomingHttpHeaders } from "node:http";
import { SECOND } from "@fleetstat/core/model";
import { TimeoutError, within } from "@fleetstat/runtime";
import { byWhom } from "../auth/principals.ts";
import { ADMIN_ONLY } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { gzipWhenReady } from "./patient-gzip.ts";
import type { Server } from "./server.ts";

const CONTENT_TYPE = "application/vnd.sqlite3";
/** Well below the read timeout of any proxy. */
const MAX_SILENCE_MS = SECOND;

export function backupRoute(api: Server, { backups, log }: ApiContext): void {
  api.get(
    "/backup",
    { config: ADMIN_ONLY, schema: { summary: "A consistent copy of the SQLite database (admin)" } },
    async ({ caller, headers, socket }, reply) => {
      const copy = backups.take().then((taken) => {
        log.info({ ...byWhom(caller), bytes: taken.bytes }, "backup taken");
        return taken;
      });
      if (acceptsGzip(headers) && !(await isReadySoon(copy))) {
        const response = reply.hijack().raw.writeHead(200, {
          "content-type": CONTENT_TYPE,
          "content-encoding": "gzip",
          "cache-control": "no-store",
          "x-accel-buffering": "no",
        });
        const content = copy.then((taken) => taken.content);
        await gzipWhenReady(content, response, MAX_SILENCE_MS).catch((err: unknown) =>
          log.error({ err }, "backup not sent"),
        );
        return;
      }
      // Without gzip, nothing can be sent while a large database is being copied.
      socket.setTimeout(0);
      const { content, bytes } = await copy;
      return reply.type(CONTENT_TYPE).header("content-length", bytes).send(content);
    },
  );
}

function acceptsGzip(headers: IncomingHttpHeaders): boolean {
  const codings = String(headers["accept-encoding"]).toLowerCase().replaceAll(" ", "").split(",");
  return codings.some((coding) => /^gzip(;|$)/.test(coding) && !/;q=0(\.0*)?$/.test(coding));
}

/** Rejects if the copy fails at once, which is while the caller can still be given a status and the cause. */
async function isReadySoon(copy: Promise<unknown>): Promise<boolean> {
  try {
    await within(MAX_SILENCE_MS, undefined, copy);
    return true;
  } catch (error) {
    if (error instanceof TimeoutError) return false;
    throw error;
  }
}
