import {
  ApplicationSchema,
  LoadSchema,
  SizeQuestionSchema,
  UpgradeQuestionSchema,
  validate,
  WhatIfSchema,
} from "@fleetstat/core/protocol";
import type { Reporter } from "../report/reporter.ts";
import type { LinkOptions } from "../report/stay-connected.ts";
import type { Plans } from "./plans.ts";
import type { ResilienceController } from "./resilience-controller.ts";

interface Answerers {
  plans: Plans;
  reporter: Pick<Reporter, "checkInNow">;
  resilience: Pick<ResilienceController, "hurry">;
  version: string;
}

/** Hands each of the hub's questions to the part that answers it. */
export function answering({
  plans,
  reporter,
  resilience,
  version,
}: Answerers): Pick<LinkOptions, "answers" | "answer"> {
  return {
    answers: ["planFit", "planWhatIf", "planPeak", "planSize", "planUpgrade"],
    async answer(question, details, signal) {
      switch (question) {
        case "alive":
          return true;
        case "checkIn":
          resilience.hurry();
          return reporter.checkInNow(signal);
        case "planFit":
          return plans.fit(validate(ApplicationSchema, details, "the application"), signal);
        case "planWhatIf":
          return plans.whatIf(validate(WhatIfSchema, details, "the question"), signal);
        case "planPeak":
          return plans.peak(validate(LoadSchema, details, "the question"), signal);
        case "planSize":
          return plans.sizes.ask(validate(SizeQuestionSchema, details, "the question"), signal);
        case "planUpgrade":
          return plans.upgrade(validate(UpgradeQuestionSchema, details, "the question"), signal);
        default:
          throw new Error(`its agent, version ${version}, does not know the question ${question}`);
      }
    },
  };
}
