import { isLoopback } from "@fleetstat/core";
import type { HubServiceFlags } from "../commands/services.ts";
import { UsageError } from "../usage.ts";

export function checkExposure({ listen, plainHttp }: Pick<HubServiceFlags, "listen" | "plainHttp">): void {
  if (isLoopback(listen.host) || plainHttp) return;
  throw new UsageError(
    `${listen.host} is beyond loopback, where tokens would travel unencrypted; run a hub with --tls auto or --tls-cert, or add --plain-http if an ingress in front adds TLS`,
  );
}
