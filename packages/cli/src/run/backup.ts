import { createWriteStream, existsSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { HOUR, messageOf, showUnits } from "@fleetstat/core";
import { backUpDataDir } from "@fleetstat/hub";
import type { BackupFlags } from "../commands/admin.ts";
import { connect } from "../operator/login.ts";
import { notice } from "../output/print.ts";
import { isUsageError } from "../usage.ts";

/** The file appears only once it is whole and on disk. */
export async function backup(file: string, flags: BackupFlags): Promise<void> {
  if (existsSync(file)) throw new Error(`${file} exists; choose a new name, so that no backup is lost`);
  const partial = `${file}.${process.pid}.partial`;
  try {
    if (flags.dataDir && !flags.hub) backUpDataDir(flags.dataDir, partial);
    else
      await pipeline(
        await (await connect(flags)).open("backup", { timeoutMs: HOUR }),
        createWriteStream(partial, { mode: 0o600 }),
      );
    const written = await open(partial, "r+");
    const { size } = await written.stat();
    await written.sync().finally(() => written.close());
    await rename(partial, file);
    notice(
      `Wrote ${showUnits("storage", size)} to ${file}. Keep it private: it has the hub's CA key and the whole fleet's status.`,
    );
  } catch (error) {
    await rm(partial, { force: true });
    throw isUsageError(error) ? error : new Error(`no backup was written: ${messageOf(error)}`);
  }
}
