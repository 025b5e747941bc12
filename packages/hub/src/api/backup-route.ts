import { open, rm } from "node:fs/promises";
import { Refusal } from "@fleetstat/core";
import { ADMIN_ONLY } from "./access.ts";
import type { ApiContext } from "./context.ts";
import type { Server } from "./server.ts";

export function backupRoute(api: Server, { store: { engine }, log }: ApiContext): void {
  // Beside the database, since a container may be able to write nowhere else.
  const scratch = `${engine.place}.backup`;
  let copying = false;

  api.get(
    "/backup",
    { config: ADMIN_ONLY, schema: { summary: "A consistent copy of the SQLite database (admin)" } },
    async ({ caller, socket }, reply) => {
      if (!engine.backUp) throw new Refusal("Invalid", "this hub stores in PostgreSQL; back that up with pg_dump");
      if (copying) throw new Refusal("Unavailable", "another backup is under way; try again in a moment");
      copying = true;
      // Nothing is sent while a large database is being copied.
      socket.setTimeout(0);
      try {
        await rm(scratch, { force: true });
        await engine.backUp(scratch);
        const copy = await open(scratch);
        const { size } = await copy.stat();
        log.info({ by: caller.id, bytes: size }, "backup taken");
        reply.type("application/vnd.sqlite3").header("content-length", size);
        return copy.createReadStream();
      } finally {
        // An open file can still be read when it has lost its name.
        await rm(scratch, { force: true });
        copying = false;
      }
    },
  );
}
