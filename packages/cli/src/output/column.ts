import type { Tone } from "./print.ts";

export type Plain = string | number | boolean | undefined;

/** Declared as a method, so that columns of any kind of row can be handled alike. */
export type Field<Row> = { read(row: Row): Plain }["read"];

export interface Column<Row> {
  header: string;
  text(row: Row): string;
  tone?(row: Row): Tone | undefined;
  /** Shown only with `-o wide`, and in CSV. */
  wide?: boolean;
  /** In no table. */
  csvOnly?: boolean;
  /** For a wide column: whether this row makes it worth showing anyway. */
  mattersFor?(row: Row): boolean;
  /** What `--sort-by` compares, when that is not the text. Larger comes first. */
  weight?(row: Row): number | undefined;
  /** The column's fields in CSV, when the text is no good to a spreadsheet. */
  fields?: Record<string, Field<Row>>;
  /** Fields that not every CSV has. They go after those of all the columns. */
  lastFields?(rows: readonly Row[]): Record<string, Field<Row>>;
}

/** `CPU REQUESTED` as a CSV field or a `--sort-by` value. */
export function fieldName(header: string): string {
  return header.toLowerCase().replace(/[^a-z0-9]+/g, "_");
}
