export { isExpendable, suitsTemplate } from "./controllers/cluster-autoscaler.ts";
export { canBuyAny, couldHold, roomInLimits, suitsNodePool } from "./controllers/karpenter.ts";
export { machineSizesOf } from "./controllers/machine-sizes.ts";
export { type Manifests, readManifests } from "./manifests/application.ts";
export {
  adjusted,
  amountError,
  amountWarning,
  applicationAsking,
  namespaceWarning,
  parseToleration,
} from "./manifests/question.ts";
export {
  type AutoscalerStatus,
  hasGoneQuiet,
  type NodeGroup,
  NodePoolSchema,
  type Taint,
  TaintSchema,
  toNodePoolRecord,
} from "./objects/autoscalers.ts";
export { BudgetSchema, toBudgetRecord } from "./objects/budget.ts";
export { type ClaimRecord, ClaimSchema, toClaimRecord } from "./objects/claim.ts";
export { DeviceClaimSchema, SliceSchema, toDeviceClaimRecord, toSliceRecord } from "./objects/devices.ts";
export { countMachines, isSpot } from "./objects/machine.ts";
export { isOfCondition } from "./objects/node-rules.ts";
export { labelIn, packLabels } from "./objects/pod-labels.ts";
export { ActualResourcesSchema, ContainerSchema } from "./objects/pod-resources.ts";
export { claimNamesOf, containerNamesOf, type PodShape, PodSpecSchema, shapeOf } from "./objects/pod-shape.ts";
export { DO_NOT_DISRUPT, isCustom, SAFE_TO_EVICT, SignedMetadataSchema, signsOf } from "./objects/pod-signs.ts";
export { type QuotaRecord, QuotaSchema, toQuotaRecord } from "./objects/quota.ts";
export { claimCharge, countsClaims, countsPods, podCharge, podIsInScope } from "./objects/quota-charges.ts";
export type { ControllerFacts, ControllerWays, HpaFacts, KnownCluster, PodFacts } from "./objects/records.ts";
export { ServiceSchema, toServiceRecord } from "./objects/service.ts";
export { sharedAmounts, sharedShape } from "./objects/shared-shapes.ts";
export {
  AttachmentSchema,
  CapacitySchema,
  CsiNodeSchema,
  DriverSchema,
  toAttachLimits,
  toAttachment,
  toCapacityRecord,
  toDriverRecord,
  toVolumeRecord,
} from "./objects/storage.ts";
export { packTemplate } from "./objects/template.ts";
export { digestOf } from "./objects/template-digest.ts";
export { type Deadlock, findDeadlocks } from "./questions/cannot-roll-out.ts";
export { planFit } from "./questions/fit.ts";
export { planPeak } from "./questions/peak.ts";
export { planResilience } from "./questions/resilience.ts";
export { planSize } from "./questions/size/size.ts";
export { planPoolDrains } from "./questions/upgrade.ts";
export { planWhatIf } from "./questions/whatif.ts";
export type { Pause } from "./scheduler/scheduler.ts";
export { OutOfTime } from "./simulate/deadline.ts";
export { type Device, inventoryOf, reaches } from "./snapshot/devices.ts";
export {
  headroomOf,
  type JoinedGroup,
  lastingTaints,
  type Pool,
  poolsOf,
  shortNameOf,
  templateOf,
} from "./snapshot/pools.ts";
export { Snapshot } from "./snapshot/snapshot.ts";
