/** DRA objects for tests and the demo. */

import { type KubeObject, object } from "./objects.ts";

type Fields = Record<string, unknown>;

const DRA = "resource.k8s.io/v1";
const DRIVER = "gpu.nvidia.com";

export function gpuDevice(name: string, productName: string, more: Fields = {}, type = "gpu"): Fields {
  return { name, attributes: { type: { string: type }, productName: { string: productName } }, ...more };
}

/** The whole pool of one node, unless `spec` says otherwise. */
export function resourceSlice(node: string, devices: Fields[], spec: Fields = {}, name = `${node}-gpus`): KubeObject {
  const pool = { name: node, generation: 1, resourceSliceCount: 1, ...(spec.pool as Fields) };
  return object("ResourceSlice", name, { spec: { driver: DRIVER, nodeName: node, devices, ...spec, pool } }, DRA);
}

export function gpuClass(spec: Fields = {}): KubeObject {
  const expression = `device.driver == '${DRIVER}' && device.attributes['${DRIVER}'].type == 'gpu'`;
  return object("DeviceClass", DRIVER, { spec: { selectors: [{ cel: { expression } }], ...spec } }, DRA);
}

function claimSpec(requests: Fields[]): Fields {
  const named = requests.map((each, index) => ({ name: `r${index}`, exactly: { deviceClassName: DRIVER, ...each } }));
  return { devices: { requests: named } };
}

export function claimTemplate(key: string, ...requests: Fields[]): KubeObject {
  return object("ResourceClaimTemplate", key, { spec: { spec: claimSpec(requests) } }, DRA);
}

/** For one GPU. It is allocated if it is told what it holds. */
export function resourceClaim(key: string, held?: { node: string; device: string; more?: Fields }): KubeObject {
  const allocation = held && {
    devices: { results: [{ request: "r0", driver: DRIVER, pool: held.node, device: held.device, ...held.more }] },
    nodeSelector: {
      nodeSelectorTerms: [{ matchFields: [{ key: "metadata.name", operator: "In", values: [held.node] }] }],
    },
  };
  return object("ResourceClaim", key, { spec: claimSpec([{}]), status: allocation && { allocation } }, DRA);
}
