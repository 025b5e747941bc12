import { plural } from "@fleetstat/core";
import { moveToPostgres } from "@fleetstat/hub";
import type { MigrateFlags } from "../commands/services.ts";
import { notice } from "../output/print.ts";
import { defaultDataDir } from "../places.ts";
import { UsageError } from "../usage.ts";

export async function migrate({ dataDir = defaultDataDir(), databaseUrl }: MigrateFlags): Promise<void> {
  if (!databaseUrl) throw new UsageError("name the PostgreSQL database with --database-url");
  const { clusters = 0, tokens = 0 } = await moveToPostgres({ dataDir, databaseUrl });
  notice(
    `Copied ${plural(clusters, "cluster")} and ${plural(tokens, "token")}, with all their data. Now start the hub with --database-url.`,
  );
}
