/** Kubernetes' rules for object names and labels, which clusters' names and labels follow. */

export type Labels = Record<string, string>;

export const MAX_LABELS = 64;

const SUBDOMAIN = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;
const LABEL_WORD = /^[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$/;
const LABEL_RULE = "at most 63 letters, digits, '-', '_' or '.', starting and ending with a letter or digit";

const quoted = (text: string): string => JSON.stringify(text.length > 80 ? `${text.slice(0, 80)}…` : text);

export function nameError(name: string): string | undefined {
  if (name.length <= 253 && SUBDOMAIN.test(name)) return undefined;
  return `${quoted(name)} is not a valid name: use at most 253 lower-case letters, digits, '-' or '.', starting and ending with a letter or digit`;
}

export function labelKeyError(key: string): string | undefined {
  const slash = key.indexOf("/");
  if ((slash < 0 || !nameError(key.slice(0, slash))) && LABEL_WORD.test(key.slice(slash + 1))) return undefined;
  return `${quoted(key)} is not a valid label key: use ${LABEL_RULE}, after an optional DNS prefix and '/'`;
}

export function labelValueError(value: string): string | undefined {
  if (value === "" || LABEL_WORD.test(value)) return undefined;
  return `${quoted(value)} is not a valid label value: use ${LABEL_RULE}`;
}

export function labelsError(labels: Labels): string | undefined {
  const entries = Object.entries(labels);
  if (entries.length > MAX_LABELS) return `${entries.length} labels are over the limit of ${MAX_LABELS}`;
  return entries.map(([key, value]) => labelKeyError(key) ?? labelValueError(value)).find(Boolean);
}

export function splitPair(pair: string): [key: string, value: string] {
  const at = pair.indexOf("=");
  if (at < 0) throw new Error(`${JSON.stringify(pair)} is not KEY=VALUE`);
  return [pair.slice(0, at), pair.slice(at + 1)];
}

/** Refuses a key that has two values, since one of them would be lost. */
export function uniquePairs<Value>(pairs: readonly (readonly [string, Value])[]): Record<string, Value> {
  const record = Object.fromEntries(pairs);
  const [twice] = pairs.find(([key, value]) => record[key] !== value) ?? [];
  if (twice !== undefined) throw new Error(`the label ${quoted(twice)} is given twice, with different values`);
  return record;
}

/** Reads `env=prod,region=eu` beside some earlier labels. */
export function parseLabels(text: string, earlier?: Labels): Labels {
  const labels = uniquePairs([...Object.entries(earlier ?? {}), ...text.split(",").map(splitPair)]);
  const error = labelsError(labels);
  if (error) throw new Error(error);
  return labels;
}

/** The choice that a text names, in any case. */
export function oneOf<Choice extends string>(choices: readonly Choice[], text: string): Choice {
  const choice = choices.find((each) => each.toLowerCase() === text.trim().toLowerCase());
  if (!choice) throw new Error(`${quoted(text)} is none of ${choices.join(", ")}`);
  return choice;
}

/** A URL's host as a certificate or an address list has it: an IPv6 address without its brackets. */
export function bareHost(hostname: string): string {
  return hostname.replace(/^\[|\]$/g, "");
}
