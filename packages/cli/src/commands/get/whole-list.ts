import { collect, type HubClient, type Params } from "@fleetstat/client";
import { type List, notesOf } from "@fleetstat/core/lists";
import type { Page } from "@fleetstat/core/protocol";
import { notice } from "../../output/print.ts";

const PAGE_SIZE = 2000;

/** Returns the way to read all the rows of a list. It tells the list's note once, though a watch reads again and again. */
export function wholeList<Query extends { limit: number }, Answer extends Page<unknown>>(
  list: List<Query, Answer> & { concern?(item: Answer["items"][number]): number },
): (client: HubClient, query: Params<Query>) => Promise<Answer["items"]> {
  let isNoted = false;
  return async (client, query) => {
    const read = (stable?: true, most?: number): Promise<Answer> =>
      collect(client.list(list, { ...query, stable, limit: PAGE_SIZE }), most);
    const { concern } = list;
    let answer = await read(undefined, concern && 0);
    // Pages in the order of concern would miss a row that gets worse between two of them.
    if (concern && answer.continue) {
      answer = await read(true);
      answer.items.sort((a, b) => concern(b) - concern(a));
    }
    const note = notesOf(list, answer);
    if (note && !isNoted) notice(note);
    isNoted ||= note !== undefined;
    return answer.items;
  };
}
