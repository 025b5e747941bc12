import { type Amounts, NANO, readAmounts, writeAmount } from "@fleetstat/core/model";
import type { LimitRange } from "@fleetstat/core/protocol";
import type { ClaimRecord } from "../objects/claim.ts";
import { podResources } from "../objects/pod-resources.ts";
import { containersOf, type PodSpec } from "../objects/pod-shape.ts";
import { filledFrom, NO_REQUIREMENTS, type Requirements } from "./defaults.ts";

interface Limit extends Record<"default" | "defaultRequest" | "min" | "max" | "maxRatio", Amounts> {
  type: string;
  /** Names its LimitRange. */
  source: string;
}

/** The LimitRanges of one namespace. */
export class Limits {
  readonly #limits: Limit[];

  constructor(ranges: readonly LimitRange[]) {
    this.#limits = ranges.flatMap(({ metadata, spec }) =>
      (spec.limits ?? []).map((limit) => {
        const [min, max] = [readAmounts(limit.min), readAmounts(limit.max)];
        // The API server fills these in for a stored LimitRange. One from a manifest lacks them yet.
        const defaults = filledFrom(readAmounts(limit.default), limit.type === "Container" ? max : new Map());
        return {
          type: limit.type,
          source: `LimitRange ${metadata.namespace}/${metadata.name}`,
          default: defaults,
          defaultRequest: filledFrom(filledFrom(readAmounts(limit.defaultRequest), defaults), min),
          min,
          max,
          maxRatio: readAmounts(limit.maxLimitRequestRatio),
        };
      }),
    );
  }

  fillIn(spec: PodSpec): void {
    for (const limit of this.#ofType("Container")) {
      for (const container of containersOf(spec)) {
        const { requests, limits } = container.resources ?? NO_REQUIREMENTS;
        container.resources = {
          requests: filledFrom(requests, limit.defaultRequest),
          limits: filledFrom(limits, limit.default),
        };
      }
    }
  }

  objectionToPod(spec: PodSpec): string | undefined {
    const whole = { requests: podResources("requests", spec), limits: podResources("limits", spec) };
    const containers = containersOf(spec).map(({ resources }) => resources ?? NO_REQUIREMENTS);
    return this.#objection("Container", containers) ?? this.#objection("Pod", [whole]);
  }

  objectionToClaim({ requestedNanos }: ClaimRecord): string | undefined {
    for (const { source, min, max } of this.#ofType("PersistentVolumeClaim")) {
      const [least = 0n, most = requestedNanos] = [min.get("storage"), max.get("storage")];
      if (requestedNanos < least) return `${source}: a claim must be of at least ${writeAmount("storage", least)}`;
      if (requestedNanos > most) return `${source}: a claim may be of at most ${writeAmount("storage", most)}`;
    }
    return undefined;
  }

  #objection(type: string, subjects: Requirements[]): string | undefined {
    for (const limit of this.#ofType(type)) {
      const objection = subjects.map((subject) => objectionTo(subject, limit)).find(Boolean);
      if (objection) return `${limit.source}: ${objection}`;
    }
    return undefined;
  }

  #ofType(type: string): Limit[] {
    return this.#limits.filter((limit) => limit.type === type);
  }
}

function objectionTo({ requests, limits }: Requirements, limit: Limit): string | undefined {
  for (const [name, least] of limit.min) {
    if ((requests.get(name) ?? -1n) < least) return `${name} must be at least ${writeAmount(name, least)}`;
  }
  for (const [name, most] of limit.max) {
    if ((limits.get(name) ?? most + 1n) > most || (requests.get(name) ?? 0n) > most)
      return `${name} needs a limit of at most ${writeAmount(name, most)}`;
  }
  for (const [name, ratio] of limit.maxRatio) {
    const [request, cap] = [requests.get(name), limits.get(name)];
    if (!request || !cap || cap * NANO > request * ratio)
      return `the limit of ${name} may be at most ${writeAmount("", ratio)} times its request`;
  }
  for (const name of limit.default.keys()) {
    if ((requests.get(name) ?? 0n) > (limits.get(name) ?? 0n))
      return `its default limit of ${name} is below the request`;
  }
  return undefined;
}
