/** The shared worker. Over HTTP/1.1 a browser makes six connections to a host, so tabs cannot have a stream each. */

import "./no-eval.ts";
import { type Listener, Stream } from "./data/stream.ts";

const stream = new Stream();

addEventListener("connect", (event) => {
  const [port] = (event as MessageEvent).ports;
  if (!port) return;
  const listener: Listener = (news) => port.postMessage(news);
  // All that a tab ever says is that it is leaving.
  port.onmessage = () => stream.remove(listener);
  stream.add(listener);
});
