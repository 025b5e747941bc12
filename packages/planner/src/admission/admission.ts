/** What controllers and the API server do to an application before the scheduler sees it. */

import type { Work } from "@fleetstat/core/model";
import {
  type Application,
  hardSpreadOf,
  type NamedWorkload,
  type SchedulingSpec,
  workloadName,
} from "@fleetstat/core/protocol";
import { judgeNodes } from "../filters/node-rules.ts";
import { type Cap, type NewPods, tightest } from "../model/arrival.ts";
import type { Cluster } from "../model/cluster.ts";
import type { Findings } from "../model/findings.ts";
import { packLabels } from "../objects/pod-labels.ts";
import { shapeOf } from "../objects/pod-shape.ts";
import type { KnownCluster } from "../objects/records.ts";
import { Claims } from "./claims.ts";
import { withPriorityClass, withRuntimeClass } from "./classes.ts";
import { labelsOf, pinnedToItsNode, withDefaultTolerations } from "./controllers.ts";
import { podLevelObjection, withDefaults } from "./defaults.ts";
import { deviceUsesOf } from "./device-claims.ts";
import { withDeviceTolerations } from "./devices.ts";
import { Limits } from "./limit-ranges.ts";
import { type Charge, chargeOfClaim, chargeOfCount, chargeOfPod, Quotas } from "./quotas.ts";

export interface AdmittedWorkload {
  pods: NewPods;
  wanted: number;
  /** For a DaemonSet, the nodes that are each to have one. */
  nodes?: readonly number[];
  /** The operating system that its pod says it needs. */
  os?: string;
}

export interface Admitted {
  workloads: AdmittedWorkload[];
  /** Why objects other than pods would be refused. */
  refusals: string[];
}

export function* admit(
  application: Application,
  cluster: Cluster,
  known: KnownCluster,
  findings: Findings,
): Work<Admitted> {
  const admission = new Admission(application, cluster, known, findings);
  const refusals = admission.admitOthers();
  const workloads: AdmittedWorkload[] = [];
  for (const [place, workload] of application.workloads.entries()) {
    workloads.push(admission.admitWorkload(workload, place));
    yield;
  }
  return { workloads, refusals };
}

class Admission {
  readonly #application: Application;
  readonly #cluster: Cluster;
  readonly #findings: Findings;
  readonly #claims: Claims;
  readonly #quotas: Quotas;

  constructor(application: Application, cluster: Cluster, known: KnownCluster, findings: Findings) {
    this.#application = application;
    this.#cluster = cluster;
    this.#findings = findings;
    this.#claims = new Claims(cluster, application, findings);
    this.#quotas = new Quotas(known);
  }

  /** Its claims, Services and the rest. Returns why any is refused. */
  admitOthers(): string[] {
    const refusals: (string | undefined)[] = [];
    const charge = (namespace: string, what: Charge): string | undefined => {
      const { replicas, reason } = tightest(this.#quotas.capsFor(namespace, what));
      if (replicas > 0) this.#quotas.spend(namespace, what, 1);
      return replicas > 0 ? undefined : reason;
    };
    for (const { namespace, key, count } of this.#application.charges ?? [])
      refusals.push(charge(namespace, chargeOfCount(key, count)));
    for (const { namespace, claim } of this.#claims.brought.values())
      if (namespace)
        refusals.push(this.#limitsOf(namespace).objectionToClaim(claim) ?? charge(namespace, chargeOfClaim(claim)));
    return [...new Set(refusals.filter((refusal) => refusal !== undefined))];
  }

  admitWorkload(workload: NamedWorkload, place: number): AdmittedWorkload {
    const { kind, namespace, replicas } = workload;
    const refusals: (string | undefined)[] = [];
    const given = this.#mutated(workload, refusals);
    const limits = this.#limitsOf(namespace);
    const spec = withDefaults(given);
    limits.fillIn(spec);
    // Its resource claims are followed below, so they are no longer among what is not modelled.
    const shape = shapeOf(namespace ?? "default", { ...spec, resourceClaims: undefined });
    const { claims, caps } = this.#claims.usesOf(workload);
    const { devices, caps: deviceCaps } = deviceUsesOf(workload, this.#cluster.records, this.#findings);
    caps.push(...deviceCaps);
    const ownClaims = claims.filter(({ sharing }) => sharing === "own").map(({ claim }) => claim);
    refusals.push(
      limits.objectionToPod(spec),
      podLevelObjection(spec),
      ...ownClaims.map((claim) => limits.objectionToClaim(claim)),
    );
    if (namespace) refusals.push(this.#quotas.objectionTo(spec, shape));
    caps.unshift(...refusals.flatMap((reason): Cap[] => (reason ? [{ replicas: 0, reason }] : [])));

    const nodes = kind === "daemonset" ? judgeNodes(shape.placement.nodeRules, this.#cluster.nodes).open : undefined;
    const wanted = nodes?.length ?? replicas;
    if (namespace) {
      const charge = chargeOfPod(shape, ownClaims);
      caps.push(...this.#quotas.capsFor(namespace, charge));
      this.#quotas.spend(namespace, charge, Math.min(wanted, tightest(caps).replicas));
    }
    for (const field of [...(workload.notModelled ?? []), ...shape.placement.notModelled])
      this.#findings.doubt("fewer", field);
    if (nodes?.length === 0)
      this.#findings.warnings.add(`${workloadName(workload)} selects no node, so it would run nowhere`);
    const pods = {
      workload: workloadName(workload),
      shape,
      labels: packLabels(labelsOf(workload, place)),
      claims,
      devices,
      caps,
    };
    return { pods, wanted, nodes, os: given.os?.name };
  }

  #mutated({ kind, spec: template }: NamedWorkload, refusals: (string | undefined)[]): SchedulingSpec {
    const findings = this.#findings;
    let spec = withDefaultTolerations(kind, pinnedToItsNode(template));
    for (const mutate of [withRuntimeClass, withPriorityClass]) {
      const result = mutate(spec, this.#cluster.records, findings);
      if (typeof result === "string") refusals.push(result);
      else spec = result;
    }
    if (spec.nodeName) findings.doubt("fewer", "nodeName");
    if (kind !== "daemonset") return withDeviceTolerations(spec, this.#cluster, findings);
    // Its controller chooses the nodes from the template, before admission, and ties each pod to one.
    if (hardSpreadOf(spec).length > 0) findings.doubt("fewer", "the topologySpreadConstraints of a DaemonSet");
    if (this.#cluster.records.runtimeclasses?.get(spec.runtimeClassName ?? "")?.scheduling)
      findings.doubt("either", "the scheduling rules of a DaemonSet's RuntimeClass");
    return { ...spec, topologySpreadConstraints: undefined };
  }

  /** Says so, where a namespace's quotas and limits are not known. */
  #limitsOf(namespace: string | undefined): Limits {
    const { namespaces, limitranges, resourcequotas } = this.#cluster.records;
    if (!namespace) return new Limits([]);
    if (!limitranges) this.#findings.doubtUnread("fewer", "LimitRanges");
    if (!resourcequotas) this.#findings.doubtUnread("fewer", "quotas");
    if (namespaces?.size && !namespaces.has(namespace))
      this.#findings.warnings.add(
        `there is no namespace ${namespace} yet, so none of its quotas or LimitRanges was applied`,
      );
    return new Limits([...(limitranges?.values() ?? [])].filter(({ metadata }) => metadata.namespace === namespace));
  }
}
