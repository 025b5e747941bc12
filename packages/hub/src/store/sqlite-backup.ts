import { closeSync, existsSync, openSync } from "node:fs";
import Sqlite from "better-sqlite3";

/** A consistent copy in one file, made a few pages at a time while the database is in use. */
export async function copyDatabase(database: Sqlite.Database, target: string): Promise<void> {
  closeSync(openSync(target, "wx", 0o600));
  await database.backup(target);
  const copy = new Sqlite(target);
  copy.pragma("journal_mode = DELETE");
  copy.close();
}

/** The same from outside the hub, whether or not one is running on it. */
export function copyDatabaseFile(file: string, target: string): void {
  if (!existsSync(file)) throw new Error(`there is no database at ${file}`);
  closeSync(openSync(target, "wx", 0o600));
  const database = new Sqlite(file, { readonly: true });
  try {
    database.prepare("vacuum into ?").run(target);
  } finally {
    database.close();
  }
}
