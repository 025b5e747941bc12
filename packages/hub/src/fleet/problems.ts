import { PROBLEMS, type QueryOf } from "@fleetstat/core/lists";
import { countAtLeast, HEALTHS, isAtLeast, namespaceOf, SEVERITIES } from "@fleetstat/core/model";
import type { ProblemsPage } from "@fleetstat/core/protocol";
import { silenceOver } from "../liveness/silences.ts";
import type { Member } from "./member.ts";
import { hasWords, isNumbered, ordersOf, Window } from "./window.ts";

/** The fleet's problems, worst first. Among those of one severity, the clusters that are worst off come first. */
export function pageOfProblems(members: readonly Member[], query: QueryOf<typeof PROBLEMS>): ProblemsPage {
  const { severity: least = "Notice", namespace, search } = query;
  const troubled = members
    .filter(({ problems }) => problems.items.length > 0)
    .sort((a, b) => HEALTHS.indexOf(a.health) - HEALTHS.indexOf(b.health));
  const window = new Window(query, ordersOf(PROBLEMS, query.sortBy));
  for (const severity of SEVERITIES.filter((each) => isAtLeast(each, least))) {
    for (const member of troubled) {
      const { name: cluster, problems } = member;
      for (const problem of problems.items) {
        if (problem.severity !== severity || (namespace && namespaceOf(problem) !== namespace)) continue;
        // The cluster comes first for readers, and again last so that no field from an agent can stand in for it.
        const placed = Object.assign({ cluster }, problem, { cluster, silence: silenceOver(problem, member) });
        if (hasWords(PROBLEMS, placed, search)) window.add(placed);
      }
    }
  }
  const omitted = troubled.reduce((sum, { problems }) => sum + countAtLeast(problems.omitted, least), 0);
  const { total, ...page } = window.read();
  // The problem that says so is the cluster's, and so not among those of some namespaces.
  const uncertain = members.filter(
    ({ namespaces, stale, stored }) => namespaces?.size && (stale || stored.summary?.omitted?.problems),
  );
  return {
    ...page,
    total: isNumbered(query) ? total : undefined,
    omitted: omitted || undefined,
    uncertainIn: uncertain.length > 0 ? uncertain.map(({ name }) => name) : undefined,
  };
}
