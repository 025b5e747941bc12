import { object } from "@fleetstat/demo/local";
import { expect, test } from "vitest";
import { toAutoscalerStatus } from "../src/observe/autoscaler-status.ts";

const read = (status, annotations?) =>
  toAutoscalerStatus(object("ConfigMap", "kube-system/status", { metadata: { annotations }, data: { status } }));

const YAML = `time: 2026-03-01 10:00:00.123456789 +0100 CET
clusterWide:
  health: { status: Healthy, lastProbeTime: null }
nodeGroups:
- health: { status: Healthy, cloudProviderTarget: 3, minSize: 1, maxSize: 5 }
  name: web
  scaleUp: { status: NoActivity, backoffInfo: {} }
- name: batch
  health: { status: Healthy, maxSize: 9 }
  scaleUp:
    status: Backoff
    backoffInfo: { errorCode: OUT_OF_STOCK, errorMessage: no machines left }
`;

const TEXT = `Cluster-autoscaler status at 2026-03-01 09:00:00.5 +0000 UTC:
Cluster-wide:
  Health:      Healthy (ready=4 unready=0 notStarted=0 registered=4 longUnregistered=0)
  ScaleUp:     NoActivity (ready=4 registered=4)

NodeGroups:
  Name:        web
  Health:      Healthy (ready=3 unready=1 (resourceUnready=0) registered=4 cloudProviderTarget=4 (minSize=1, maxSize=15))
               LastProbeTime:      2026-03-01 09:00:00.5 +0000 UTC
  ScaleUp:     InProgress (ready=3 cloudProviderTarget=4)

  Name:        batch
  Health:      Healthy (ready=0 unready=0 registered=0 cloudProviderTarget=0 (minSize=0, maxSize=9))
  ScaleUp:     Backoff (ready=0 cloudProviderTarget=0)
`;

test("the YAML gives each group's bounds, and why it is in backoff", () => {
  expect(read(YAML)).toEqual({
    updatedAt: Date.UTC(2026, 2, 1, 9),
    groups: [
      { name: "web", min: 1, max: 5, target: 3 },
      { name: "batch", min: 0, max: 9, target: 0, blocked: "in backoff: OUT_OF_STOCK: no machines left" },
    ],
  });
});

test("so does the older text, which has no reason", () => {
  expect(read(TEXT)).toEqual({
    updatedAt: Date.UTC(2026, 2, 1, 9),
    groups: [
      { name: "web", min: 1, max: 15, target: 4 },
      { name: "batch", min: 0, max: 9, target: 0, blocked: "in backoff" },
    ],
  });
});

test("a cluster that the autoscaler finds unhealthy blocks every group", () => {
  for (const status of [YAML, TEXT])
    expect(read(status.replace("Healthy", "Unhealthy")).groups[0].blocked).toMatch(/finds the cluster unhealthy/);
});

test("the annotation's time wins, and an autoscaler that is starting has no groups", () => {
  const annotations = { "cluster-autoscaler.kubernetes.io/last-updated": "2026-03-02 00:00:00 +0000 UTC" };
  expect(read("autoscalerStatus: Initializing", annotations)).toEqual({ groups: [], updatedAt: Date.UTC(2026, 2, 2) });
});

test("a group with no limit in the text is refused, and not taken to be at its limit", () => {
  expect(() => read(TEXT.replace("maxSize=9", ""))).toThrow(/maxSize/);
});
