import type { SelectQueryBuilder } from "kysely";
import type { Database, Tables } from "./tables.ts";

/** The little in which databases differ. Every query is written once, against this. */
export interface Engine {
  db: Database;
  /** For reads outside a transaction. They see what is committed, and never wait for a write. */
  reader: Database;
  /** Names the database in an error, without any secret. */
  place: string;
  /** The column type for text that sorts by byte, as the hub's paging expects. */
  keyType: string;
  bytesType: string;
  /** Keeps other writers off the rows that a transaction selects. */
  lock<Table extends keyof Tables, Row>(
    query: SelectQueryBuilder<Tables, Table, Row>,
  ): SelectQueryBuilder<Tables, Table, Row>;
  /** Runs several reads against one moment of the database. */
  snapshot<Result>(read: (db: Database) => Promise<Result>): Promise<Result>;
  /** Runs a transaction that no other hub runs an exclusive one beside. A long one has no limit of time. */
  exclusively<Result>(work: (db: Database) => Promise<Result>, options?: { isLong?: boolean }): Promise<Result>;
  /** Tells other hubs which clusters a transaction changes, if it commits. Absent where there can be no others. */
  announce?(transaction: Database, names: readonly string[]): Promise<void>;
  /** Writes a consistent copy to a new file. Absent where the database has its own tools for that. */
  backUp?(file: string): Promise<void>;
  /** What an operator does, after an upgrade, for a hub that knows no later schema than `version` to start. */
  wayBackTo(version: number): string;
  close(): Promise<void>;
}
