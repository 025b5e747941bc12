import { HubEndpoint } from "@fleetstat/agent";
import { messageOf } from "@fleetstat/core";
import { UsageError } from "./usage.ts";

export function endpointOf({ hub }: { hub: string }): HubEndpoint {
  try {
    return new HubEndpoint(hub);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}
