/** Prints any list in any format. */

import { type CsvField, csvFields, renderCsv } from "@fleetstat/core/csv";
import { printable } from "@fleetstat/core/format";
import type { Column } from "@fleetstat/core/lists";
import { isObject } from "@fleetstat/core/model";
import type { OutputFlags } from "./formats.ts";
import { renderTemplate } from "./jsonpath/template.ts";
import type { ListFormat } from "./list-format.ts";
import { type Metadata, withMetadata } from "./metadata.ts";
import { print, printData } from "./print.ts";
import { renderTable } from "./table.ts";

/** How one kind of row is shown. */
export interface ListView<Row> {
  /** Tells a row from the others. */
  key(row: Row): string;
  /** `-o name` prints KIND/KEY. Absent for rows that no command can be given. */
  kind?: string;
  columns: Column<Row>[];
  metadata?(row: Row): Metadata;
  /** For what is not a table. */
  render?(rows: Row[], flags: OutputFlags): string[];
  /** Folds rows together for a table. Other formats have them all. */
  fold?(rows: Row[]): Row[];
  /** JSON and YAML then show the one row itself, rather than `{ items }`. */
  single?: boolean;
  /** One name was asked for, though several clusters may have it. */
  named?: boolean;
}

interface PrintOptions {
  format: ListFormat;
  headers?: boolean;
  watch?: boolean;
}

/** A row as a path sees it. */
export function objectOf<Row extends object>(view: ListView<Row>, row: Row): object {
  return withMetadata(row, view.metadata?.(row) ?? {});
}

/** The rows of later calls line up under the first, with no header of their own. */
export class ListPrinter<Row extends object> {
  readonly #view: ListView<Row>;
  readonly #options: PrintOptions;
  readonly #widths: number[] = [];
  #csvFields?: CsvField<Row>[];
  #first = true;

  constructor(view: ListView<Row>, options: PrintOptions) {
    this.#view = view;
    this.#options = options;
  }

  print(rows: Row[]): void {
    const view = this.#view;
    const { format, watch } = this.#options;
    const headers = this.#first && this.#options.headers;
    const whole = (items: object[]): unknown => (view.single ? items[0] : { items });
    const objects = (): object[] => rows.map((row) => objectOf(view, row));
    switch (format.kind) {
      case "json":
      case "yaml":
        if (format.kind === "yaml" && !this.#first) print(["---"]);
        printData(whole(rows), format.kind);
        break;
      case "name":
        print(rows.map((row) => printable(`${view.kind}/${view.key(row)}`)));
        break;
      case "jsonpath": {
        // kubectl gives a template the object itself in a watch, and for one name.
        const roots = (watch || view.named) && !/\bitems\b/.test(format.source) ? objects() : [whole(objects())];
        const texts = roots.map((root) => renderTemplate(format.template, root));
        // A name that several clusters have must not run their values together.
        const separator = watch || texts.every((text) => /\s$/.test(text)) ? "" : " ";
        process.stdout.write(texts.join(separator));
        break;
      }
      case "columns":
        print(renderTable(format.columns, itemsOf(whole(objects())), { headers }, this.#widths));
        break;
      default:
        print(this.#lines(rows, { output: format.kind === "table" ? undefined : format.kind, headers }));
    }
    this.#first = false;
  }

  #lines(rows: Row[], flags: OutputFlags): string[] {
    const { columns, render, fold } = this.#view;
    const { headers, watch } = this.#options;
    if (render) return [...(this.#first ? [] : [""]), ...render(rows, { ...flags, headers })];
    // A watch cannot add a column later.
    if (flags.output === "csv") {
      this.#csvFields ??= csvFields(columns, rows);
      return renderCsv(this.#csvFields, rows, flags.headers);
    }
    const matters = ({ mattersFor }: Column<Row>): boolean => Boolean(mattersFor && (watch || rows.some(mattersFor)));
    const visible = columns.map((column) => (matters(column) ? { ...column, wide: false } : column));
    return renderTable(visible, fold ? fold(rows) : rows, flags, this.#widths);
  }
}

/** A history is one answer, and still has a row for each of its items. */
function itemsOf(whole: unknown): unknown[] {
  return isObject(whole) && Array.isArray(whole.items) ? whole.items : [whole];
}
