import { stringify } from "csv-stringify/sync";
import { printable } from "../format/index.ts";
import { type Column, type Field, fieldName, type Plain } from "../lists/index.ts";

export type CsvField<Row> = [name: string, read: Field<Row>];

/** The fields that are always there come first, so that each keeps its place whatever the rows hold. */
export function csvFields<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): CsvField<Row>[] {
  const fixed = columns.map(
    ({ header, text, fields }) =>
      fields ?? { [fieldName(header)]: (row: Row): Plain => text(row).replace(/^<(?:none|unknown)>$/, "") },
  );
  const last = columns.map(({ lastFields }) => lastFields?.(rows) ?? {});
  return [...fixed, ...last].flatMap((fields) => Object.entries(fields));
}

export function renderCsv<Row>(fields: readonly CsvField<Row>[], rows: readonly Row[], headers = true): string[] {
  const records = rows.map((row) => fields.map(([, read]) => read(row)));
  const csv = stringify(headers ? [fields.map(([name]) => name), ...records] : records, {
    escape_formulas: true,
    cast: { string: printable, boolean: String },
  });
  return csv.split("\n").slice(0, -1);
}
