import { type Listener, type News, Stream } from "./stream.ts";

/** Hears the stream that all tabs share, or one of its own where the browser cannot share. Returns how to stop. */
export function listen(listener: Listener): () => void {
  const own = new Stream();
  const worker = "SharedWorker" in globalThis ? new SharedWorker("stream-worker.js", { type: "module" }) : undefined;
  if (worker) {
    worker.port.onmessage = ({ data }: MessageEvent<News>) => listener(data);
    worker.onerror = () => own.add(listener);
  } else {
    own.add(listener);
  }
  return () => {
    own.remove(listener);
    if (!worker) return;
    worker.onerror = null;
    worker.port.postMessage("leaving");
    worker.port.close();
  };
}
