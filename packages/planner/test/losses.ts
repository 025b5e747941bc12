import { object, ownedBy, pod, running } from "@fleetstat/demo/local";
import { planResilience, planWhatIf, Snapshot } from "../src/index.ts";
import { known } from "./fitting.ts";

/** The running pods of `KIND NAME` in the default namespace, one on each node named. */
export function pods(title, nodes, cpu = 1, spec = {}) {
  const [kind, name] = title.split(" ");
  return nodes.map((node, index) =>
    pod(`${name}-${index}`, {
      node,
      requests: { cpu: String(cpu) },
      metadata: ownedBy(kind, name),
      spec: typeof spec === "function" ? spec(index) : spec,
      status: running(60_000),
    }),
  );
}

export const budget = (name, app, [currentHealthy, desiredHealthy, expectedPods], spec = {}) =>
  object(
    "PodDisruptionBudget",
    `default/${name}`,
    {
      spec: { selector: { matchLabels: { app } }, ...spec },
      status: {
        currentHealthy,
        desiredHealthy,
        expectedPods,
        disruptionsAllowed: Math.max(0, currentHealthy - desiredHealthy),
      },
    },
    "policy/v1",
  );

export function whatIf(objects, question, surge?) {
  const [action, kind, ...names] = question.split(" ");
  return planWhatIf(new Snapshot(known(objects)), { action, kind, names, surge });
}

export const snapshotOf = (objects) => new Snapshot(known(objects));
export const resilienceOf = (objects) => planResilience(snapshotOf(objects));
