export { KubeClient, type KubeRequest } from "./client.ts";
export { keyOf } from "./collection.ts";
export { type KubeconfigSource, listContexts } from "./kubeconfig.ts";
export { Mirror, type MirrorOptions } from "./mirror.ts";
export { refusalOf } from "./refusal.ts";
