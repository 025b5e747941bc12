import { HubClient } from "@fleetstat/client";
import { type HubEndpoint, readText } from "@fleetstat/runtime";

/** The hub's API, over Node.js's own HTTP and with one token or none. */
export function clientOf(hub: HubEndpoint, token?: string): HubClient {
  return new HubClient(async ({ path, ...request }) => {
    const response = await hub.open(path, { ...request, token });
    return {
      text: () => readText(response).catch((error: unknown) => Promise.reject(hub.unreachable(error))),
      chunks: () => response.setEncoding("utf8"),
    };
  });
}
