/** Messages between replicas, cut to the size that NOTIFY carries. */

export const CHANNEL = "fleetstat";
/** Takes the payloads as an array. Those of one transaction arrive together, in order, and only if it commits. */
export const NOTIFY = `select pg_notify('${CHANNEL}', payload) from unnest($1::text[]) payload`;

const PART_LENGTH = 7800;

export function notifications(sender: string, messages: readonly object[]): string[] {
  // In ASCII, so that a character is a byte and a cut cannot fall inside one.
  const text = JSON.stringify(messages).replace(
    /[^ -~]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  const count = Math.ceil(text.length / PART_LENGTH);
  return Array.from(
    { length: count },
    (_, index) => `${sender} ${count - index - 1} ${text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH)}`,
  );
}

/** Puts the parts together again. */
export class NotificationReader {
  #text = "";

  /** Absent until the last part has come. */
  read(payload: string): { sender: string; messages: unknown } | undefined {
    const [, sender = "", partsLeft = "0", part = ""] = /^(\S+) (\d+) (.*)$/s.exec(payload) ?? [];
    const text = this.#text + part;
    this.#text = partsLeft === "0" ? "" : text;
    return partsLeft === "0" ? { sender, messages: JSON.parse(text) } : undefined;
  }
}
