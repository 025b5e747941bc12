import { codeOf, messageOf } from "@fleetstat/core/model";

const CAUSES: Record<string, string> = {
  ENOENT: "no such file",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
};

/** Why a file could not be read, in plain words and without its path. */
export function whyUnreadable(error: unknown): string {
  const code = codeOf(error) ?? "";
  return CAUSES[code] ?? (/^E[A-Z]+$/.test(code) ? code : messageOf(error));
}
