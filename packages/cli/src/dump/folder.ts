import { createReadStream, type ReadStream } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { whyUnreadable } from "@fleetstat/runtime";
import { DumpError } from "./bytes.ts";
import { isHidden, type Member } from "./member.ts";

/** The files under a folder, in the order of their names. Links are followed, but no folder is entered twice. */
export async function* membersOfFolder(root: string): AsyncGenerator<Member> {
  const entered = new Set<string>();

  async function namesIn(folder: string): Promise<string[]> {
    try {
      const real = await realpath(folder);
      if (entered.has(real)) return [];
      entered.add(real);
      return (await readdir(folder)).sort();
    } catch (error) {
      throw new DumpError(`cannot read ${folder}: ${whyUnreadable(error)}`);
    }
  }

  async function* walk(folder: string, prefix: string): AsyncGenerator<Member> {
    for (const entry of await namesIn(folder)) {
      const name = join(folder, entry);
      const path = `${prefix}/${entry}`;
      const info = await stat(name).catch(() => undefined);
      if (info?.isDirectory() && !isHidden(entry)) {
        yield* walk(name, path);
        continue;
      }
      let stream: ReadStream | undefined;
      const open = (): ReadStream => {
        stream = createReadStream(name);
        return stream;
      };
      try {
        yield { name, path, open: info?.isFile() ? open : undefined };
      } finally {
        stream?.destroy();
      }
    }
  }

  // The folder's own name can say what is in it, as `pods` does. That it is hidden says nothing.
  yield* walk(root, basename(root).replace(/^\.+/, ""));
}
