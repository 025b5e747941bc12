import { type Command, Option } from "commander";
import { FORMATS, LIST_FORMATS, type ListOutputFlags } from "../output/formats.ts";
import { parser } from "./parsers.ts";

function withFormats(command: Command, shape: (option: Option) => Option): Command {
  return command
    .addOption(shape(new Option("-o, --output <format>", "how to print")))
    .option("--no-headers", "leave out the line of column names");
}

export function withOutputFlags(command: Command): Command {
  return withFormats(command, (option) => option.choices(FORMATS));
}

const parseListFormat = parser<ListOutputFlags["output"]>((text) => {
  const format = LIST_FORMATS.find((each) => (each.endsWith("=") ? `${text}=`.startsWith(each) : text === each));
  if (!format) throw new Error(`Allowed choices are ${LIST_FORMATS.join(", ")}`);
  const argument = text.slice(format.length);
  if (format.endsWith("=") && !argument) throw new Error(`Say what to print after ${format}`);
  return { format, argument };
});

export function withListOutputFlags(command: Command): Command {
  return withFormats(command, (option) => option.choices(LIST_FORMATS).argParser(parseListFormat));
}
