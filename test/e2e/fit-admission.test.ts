import { inParallel, node, object, pod } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { predict } from "../harness/fit.ts";
import { test } from "../harness/testing.ts";

test("quota and LimitRange limits agree with real admission", async ({ plane, hub }) => {
  const cpu = (amount) => ({ cpu: amount });
  const defaults = { type: "Container", default: cpu("500m"), defaultRequest: cpu("200m") };
  const cases = [
    [{ hard: { "requests.cpu": "2" } }, undefined, { requests: cpu("300m") }, /quota .* \(requests.cpu\)/],
    [{ hard: { "limits.cpu": "2" } }, undefined, { requests: cpu("300m") }, /must state limits.cpu/],
    [{ hard: { "requests.cpu": "1", "limits.cpu": "2" } }, defaults, {}, /limits.cpu/],
    [{ hard: { "requests.cpu": "1" } }, defaults, { limits: cpu("450m") }, /requests.cpu/],
    [
      { hard: { "requests.cpu": "9" } },
      defaults,
      { requests: cpu("600m") },
      /default limit of cpu is below the request/,
    ],
    [{ hard: {} }, { type: "Container", max: cpu("1") }, { limits: cpu("2") }, /at most 1/],
    [{ hard: {} }, { type: "Pod", min: cpu("1") }, { requests: cpu("500m") }, /at least 1/],
    [
      { hard: {} },
      { type: "Container", maxLimitRequestRatio: cpu("2") },
      { requests: cpu("1"), limits: cpu("3") },
      /2 times/,
    ],
    [{ hard: { pods: "2" }, scopes: ["BestEffort"] }, undefined, {}, /quota .*scoped \(pods\)/],
    [{ hard: { pods: "2" }, scopes: ["Terminating"] }, undefined, {}, /quota .*all \(pods\)/],
    [
      { hard: { "requests.example.com/gpu": "5", "limits.example.com/gpu": "1" } },
      undefined,
      { limits: { "example.com/gpu": "2" } },
      /gpu/,
    ],
  ];
  await plane.create(node("large", { resources: { cpu: "1000", "example.com/gpu": "100" } }));
  await plane.create(
    ...cases.map((_, index) =>
      pod(`admission-${index}/old`, { requests: cpu("100m"), limits: cpu("100m"), spec: { schedulerName: "nobody" } }),
    ),
  );
  for (const [index, [spec, limit]] of cases.entries()) {
    const made = (kind, name, fields) => object(kind, `admission-${index}/${name}`, { spec: fields });
    await plane.create(
      made("ResourceQuota", "all", { hard: { pods: "10" } }),
      made("ResourceQuota", "scoped", { ...spec, hard: { pods: "99", ...spec.hard } }),
    );
    if (limit) await plane.create(made("LimitRange", "limits", { limits: [limit] }));
  }
  const controller = plane.startControllers("resourcequota");
  await controller.until(async () =>
    (await plane.request("GET", "/api/v1/resourcequotas")).items.every(({ status }) => status.used),
  );
  await controller.stop("SIGKILL");
  await hub.startAgent("real", plane, ["--kubelet=off"]);
  await hub.until("real");

  const check = async ([index, [, , options, reason]]) => {
    const replica = (name) => pod(`admission-${index}/${name}`, options);
    const fit = await predict(plane, hub, replica("new"));
    let admitted = 0;
    while (
      await plane.create(replica(`new-${admitted}`)).then(
        () => true,
        ({ status }) => expect([403, 422]).toContain(status) && false,
      )
    )
      admitted++;
    expect([fit.replicas, fit.limitedBy.join()], `case ${index}`).toEqual([admitted, expect.stringMatching(reason)]);
  };
  await inParallel(cases.entries(), check, 1);
});
