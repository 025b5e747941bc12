import { Refusal } from "@fleetstat/core/protocol";
import { reportFailure } from "../output/print.ts";

/** Does the same for each name in turn. One that is missing or invalid is reported, and does not stop the rest. */
export async function forEachName<Result>(
  names: readonly string[],
  act: (name: string) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const name of names) {
    try {
      results.push(await act(name));
    } catch (error) {
      if (!(error instanceof Refusal && ["NotFound", "Invalid"].includes(error.reason))) throw error;
      reportFailure(error.message);
    }
  }
  return results;
}
