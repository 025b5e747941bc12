export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b, c and 4 more` */
export function showSome(names: readonly string[], most = 3): string {
  return showFirstOf(names.slice(0, most), names.length);
}

/** The same, where only the first few of `count` names are known. */
export function showFirstOf(names: readonly string[], count: number): string {
  return count > names.length ? `${names.join(", ")} and ${count - names.length} more` : names.join(", ");
}

/** Spells out the characters that could move a terminal's cursor, change its colours or reorder its text. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** `PodsUnschedulable` as `Pods unschedulable`. */
export function inWords(name: string): string {
  return name.replace(/\B[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}

/** Cuts text from outside to a length that a message has room for. */
export function clipped(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** One word of a command, as a shell needs it. */
export function shellQuoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
