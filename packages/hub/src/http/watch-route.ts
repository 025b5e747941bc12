import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { SECOND } from "@fleetstat/core/model";
import { Notifier } from "@fleetstat/runtime";
import type { FleetView } from "../fleet/view.ts";
import { authorize, OPEN_TO_TEAMS } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { type Server, untilClosed } from "./server.ts";

const COALESCE_MS = 250;
const HEARTBEAT_MS = 10 * SECOND;

export function watchRoute(api: Server, context: ApiContext): void {
  const description =
    'Server-sent events of the form `{"clusters": [NAME]}`, each naming the clusters that changed or went since the last. One that names none comes at the start, and every 10 s.';

  const schema = { summary: "Follow which clusters change", description };

  api.get("/watch", { config: OPEN_TO_TEAMS, schema }, async (request, reply) => {
    const response = reply.hijack().raw;
    response.writeHead(200, {
      "content-type": "text/event-stream",
      "cache-control": "no-store",
      "x-accel-buffering": "no",
    });
    const signal = untilClosed(reply);
    const { grants } = request.caller;
    const seen = new Set(request.fleet.names());
    const changed = new Set<string>();
    const notifier = new Notifier();
    const unsubscribe = request.fleet.onChange((name) => {
      changed.add(name);
      notifier.notify();
    });
    try {
      let [clusters, heartbeatAt]: [string[], number] = [[], 0];
      while (isDeepStrictEqual(request.caller.grants, grants)) {
        if (clusters.length > 0 || performance.now() >= heartbeatAt) {
          // While a slow reader catches up, all that waits for it is a set of names.
          await new Promise((resolve) => response.write(`data: ${JSON.stringify({ clusters })}\n\n`, resolve));
          heartbeatAt = performance.now() + HEARTBEAT_MS;
        }
        if (changed.size === 0) await notifier.next(signal, Math.max(1, Math.ceil(heartbeatAt - performance.now())));
        await sleep(COALESCE_MS, undefined, { signal });
        const names = [...changed];
        changed.clear();
        await authorize(request, context);
        clusters = names.filter((name) => isNews(name, request.fleet, seen));
      }
    } catch {
      // The reader has gone, or its token has. One that reconnects is told which.
    } finally {
      response.end();
      unsubscribe();
    }
  });
}

/** A cluster that leaves the reader's sight is named a last time. Keeps `seen` current. */
function isNews(name: string, fleet: FleetView, seen: Set<string>): boolean {
  const wasSeen = seen.delete(name);
  if (fleet.find(name)) seen.add(name);
  return wasSeen || seen.has(name) || !fleet.sight.scopes;
}
