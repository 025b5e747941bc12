import type { AgentOptions } from "@fleetstat/agent";
import type { MeasuringFlags } from "../commands/flags.ts";
import type { ReportingFlags } from "../commands/services.ts";
import { VERSION } from "../version.ts";

type Measuring = Pick<AgentOptions, "kubelets" | "fullAtPercent" | "version">;

export function measuringOptions(
  { kubelet, kubeletInsecureTls = false, fullAt }: MeasuringFlags,
  intervalMs = 0,
): Measuring {
  return {
    kubelets: { route: kubelet, insecureTls: kubeletInsecureTls, intervalMs },
    fullAtPercent: fullAt,
    version: VERSION,
  };
}

export function reportingOptions(
  flags: ReportingFlags,
): Measuring & Pick<AgentOptions, "initialDelayMs" | "checkInIntervalMs"> {
  return {
    ...measuringOptions(flags, flags.statsInterval),
    initialDelayMs: flags.initialDelay,
    checkInIntervalMs: flags.checkinInterval,
  };
}
