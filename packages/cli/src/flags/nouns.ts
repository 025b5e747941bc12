import { Argument } from "commander";
import { parser } from "./parsers.ts";
import { splitTarget, type Target } from "./targets.ts";

/** Each noun, with its other names. */
type Nouns = Record<string, string[]>;

function lookUp(nouns: Nouns, spelling: string): Target {
  const found = Object.entries(nouns)
    .map(([noun, others]) => ({ noun, spellings: [noun, ...others] }))
    .find(({ spellings }) => spellings.includes(spelling));
  if (!found) throw new Error(`Choose from ${Object.keys(nouns).join(", ")}`);
  return found;
}

/** An argument that is one of some nouns, under any of its names. */
export function nounArgument(nouns: Nouns): Argument {
  return new Argument("<what>")
    .choices(Object.keys(nouns))
    .argParser(parser<string>((text) => lookUp(nouns, text.toLowerCase()).noun));
}

/** The same, or NOUN/NAME. */
export function targetArgument(nouns: Nouns): Argument {
  return nounArgument(nouns).argParser(
    parser<Target>((text) => {
      const [spelling, name] = splitTarget(text);
      return { ...lookUp(nouns, spelling), name };
    }),
  );
}

export const CLUSTER_NOUN = { cluster: ["clusters", "fc"] };
