export { ApiError, hasStatus, KubeClient, type KubeRequest, refusalOf } from "./client.ts";
export { type Exchange, readLines, readText, send, TimeoutError } from "./http.ts";
export { type KubeconfigSource, listContexts } from "./kubeconfig.ts";
export { type Failure, keyOf, Mirror, type MirrorOptions } from "./mirror.ts";
export { pinOf } from "./pin.ts";
export { backoffMs, retryForever } from "./retry.ts";
export { Bell, every, runTogether, type Task, whileTrue } from "./tasks.ts";
