export { createToken, label, remove, revoke } from "../operator/admin.ts";
export { clusterNames } from "../operator/cluster-names.ts";
export { describe } from "../operator/describe.ts";
export { fit } from "../operator/fit.ts";
export { get } from "../operator/get.ts";
export { login } from "../operator/login.ts";
