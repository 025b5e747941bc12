import { Clusters } from "./clusters.ts";
import type { Engine } from "./engine.ts";
import { type EnrolmentRequest, enrol } from "./enrolment.ts";
import { Holdings } from "./holdings.ts";
import { migrate } from "./migrations.ts";
import { Sessions } from "./sessions.ts";
import { Tokens } from "./tokens.ts";
import { ClusterWriter } from "./writer.ts";

/** Everything that a hub keeps, on whichever engine. */
export interface Store {
  engine: Engine;
  writer: ClusterWriter;
  clusters: Clusters;
  holdings: Holdings;
  tokens: Tokens;
  sessions: Sessions;
  enrol(request: EnrolmentRequest): Promise<void>;
  close(): Promise<void>;
}

export async function openStore(engine: Engine, hubId: string): Promise<Store> {
  try {
    await migrate(engine);
  } catch (error) {
    await engine.close();
    throw error;
  }
  const writer = new ClusterWriter(engine);
  return {
    engine,
    writer,
    clusters: new Clusters(engine, writer),
    holdings: new Holdings(writer, hubId),
    tokens: new Tokens(engine.db),
    sessions: new Sessions(engine.db),
    enrol: (request) => enrol(engine, writer, request),
    close: async () => {
      await writer.drain();
      await engine.close();
    },
  };
}
