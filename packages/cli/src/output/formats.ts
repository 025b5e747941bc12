/** What every command with `-o` prints. */
export const FORMATS = ["wide", "json", "yaml", "csv"] as const;

/** What a list can be printed as. Those that end in `=` take an argument. */
export const LIST_FORMATS = [
  ...FORMATS,
  "name",
  "jsonpath=",
  "jsonpath-file=",
  "custom-columns=",
  "custom-columns-file=",
] as const;

export interface OutputFlags {
  output?: (typeof FORMATS)[number];
  headers?: boolean;
}

export interface ListOutputFlags {
  output?: { format: (typeof LIST_FORMATS)[number]; argument: string };
  headers?: boolean;
}
