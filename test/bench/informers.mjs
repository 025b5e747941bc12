// The baseline: client-node's own informers on nodes and pods. Plain JavaScript, so that no loader counts against it.

import { CoreV1Api, KubeConfig, makeInformer } from "@kubernetes/client-node";

const config = new KubeConfig();
config.loadFromFile(process.argv[2]);
const api = config.makeApiClient(CoreV1Api);
await Promise.all([
  makeInformer(config, "/api/v1/nodes", () => api.listNode()).start(),
  makeInformer(config, "/api/v1/pods", () => api.listPodForAllNamespaces()).start(),
]);
console.log("synced");
