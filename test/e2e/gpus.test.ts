import { claimTemplate, gpuClass, gpuDevice, node, pod, resourceSlice, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { rowsOf } from "../harness/fit-command.ts";
import { fleetstat } from "../harness/fleetstat.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const GPU = "nvidia.com/gpu";
const gpuNode = (name, product, count) =>
  node(name, { labels: { [`${GPU}.product`]: product }, resources: { [GPU]: count } });
const devices = (model, count) => Array.from({ length: count }, (_, n) => gpuDevice(`gpu-${n}`, model));

test("the figures and fit agree with what the real scheduler allocates", async ({ plane, hub, sandbox }) => {
  const product = "device.attributes['gpu.nvidia.com'].productName";
  const expression = `${product} == 'H100' || ${product}.lowerAscii().startsWith('a1') && !(${product} in ['L4', 'T4'])`;
  const spec = { resourceClaims: [{ name: "gpu", resourceClaimTemplateName: "pair" }] };
  const replica = (n) => pod(`ml/train-${n}`, { requests: { cpu: "2" }, spec });
  await plane.create(
    ...["a", "b", "c"].map((name) => node(name)),
    gpuClass(),
    resourceSlice("a", devices("A100", 3)),
    resourceSlice("b", devices("A100", 8)),
    resourceSlice("c", devices("L4", 2)),
    claimTemplate("ml/pair", { count: 2, selectors: [{ cel: { expression } }] }),
  );
  await hub.startAgent("real", plane, ["--kubelet=off", "--checkin-interval=200ms"]);
  await hub.until("real");
  const manifest = sandbox.file("pod.json", JSON.stringify(replica(0)));
  const plan = async () =>
    JSON.parse((await hub.cli("fit", "-f", manifest, "--copy", "-o", "json")).stdout).clusters[0];
  const predicted = await plan();
  expect(predicted).toMatchObject({ verdict: "yes", exact: true, replicas: 3 });

  plane.startControllers("resourceclaim-controller");
  plane.startScheduler();
  const outcomes = async () => {
    const { items } = await plane.request("GET", "/api/v1/namespaces/ml/pods");
    const isRefused = ({ status }) =>
      status.conditions?.some(({ message }) => /cannot allocate all claims/.test(message));
    return [items.filter((each) => each.spec.nodeName).length, items.filter(isRefused).length];
  };
  // kube-scheduler 1.34.3 can allocate one device twice to pods that arrive together.
  for (const index of [0, 1, 2, 3, 4]) {
    await plane.create(replica(index));
    await expect.poll(outcomes, { timeout: 30_000 }).toSatisfy(([bound, refused]) => bound + refused > index);
  }
  await expect.poll(outcomes, { timeout: 30_000 }).toEqual([predicted.replicas, 2]);
  const { items: claims } = await plane.request("GET", "/apis/resource.k8s.io/v1/resourceclaims");
  const allocated = claims.flatMap(({ status }) => status.allocation?.devices.results ?? []).length;
  const gpus = {
    "A100:whole": { total: 11, allocated, available: 11 - allocated, stranded: 4 },
    "L4:whole": { total: 2, allocated: 0, available: 2, stranded: 0 },
  };
  await expect.poll(async () => (await hub.cluster("real")).status.gpus).toMatchObject(gpus);
  expect(await plan()).toMatchObject({ verdict: "no", exact: true, replicas: 0 });

  const { revision } = await hub.until("real", ({ status }) => status.resilience?.outdated === false);
  await hub.api("refresh", "POST");
  expect((await hub.cluster("real")).revision).toBe(revision);

  const input = await plane.kubectl(["get", "-A", "-o", "json", "nodes,pods,resourceslices,resourceclaims"]);
  const inspect = (args, options?) => fleetstat(sandbox, ["inspect", ...args], options);
  expect(JSON.parse((await inspect(["-f", "-", "-o", "json"], { input })).stdout).gpus).toMatchObject(gpus);

  const token = await plane.account("no-claims", [
    { apiGroups: [""], resources: ["*"], verbs: ["get", "list"] },
    { apiGroups: ["resource.k8s.io"], resources: ["resourceslices"], verbs: ["list"] },
  ]);
  const { stdout } = await inspect([`--kubeconfig=${plane.kubeconfigFor({ token })}`, "--kubelet=off"]);
  expect(stdout).toMatch(/GPUs:\n +Note: GPUs that DRA serves are not counted: the agent cannot read resourceclaims\n/);
});

test("the CLI, the metrics and the page keep whole GPUs, shares and stale clusters apart", async ({ hub, page }) => {
  const train = pod("ml/train", { node: "a", requests: { cpu: "4", [GPU]: "3" } });
  await joinedAgent(hub, "eu", [gpuNode("a", "NVIDIA-T4", "8"), gpuNode("b", "NVIDIA-T4-SHARED", "80"), train]);
  await joinedAgent(hub, "us", [node("a"), resourceSlice("a", devices("NVIDIA T4", 2))]);
  await joinedAgent(hub, "blind", { ...statusOf([node("a")], "blind"), gpuNotes: ["some GPUs are not counted"] });
  await joinedAgent(hub, "gone", [gpuNode("a", "NVIDIA-T4", "4")]);
  await hub.cli("revoke", "cluster", "gone");
  await hub.until("gone", ({ stale }) => stale);

  const { stdout, stderr } = await hub.cli("get", "gpus");
  expect(rowsOf(stdout)).toEqual([
    "MODEL|MODE|TOTAL|ALLOCATED|AVAILABLE|STRANDED|UNHEALTHY|CLUSTERS|STALE",
    "NVIDIA-T4|shared|80|0|80|0|0|1|0",
    "NVIDIA-T4|whole|10|3|7|5|0|2|4",
  ]);
  expect(stderr).toMatch(/blind: some GPUs are not counted/);
  const lines = async (line) => (await hub.cli(...line.split(" "))).stdout.trim().split(/\r?\n/);
  expect(await lines("get gpus --by cluster --cluster us -o csv")).toEqual([
    "cluster,stale,model,mode,total,allocated,available,stranded,unhealthy,partly_used",
    "us,false,NVIDIA T4,whole,2,0,2,0,0,0",
  ]);
  expect(await lines("get gpu/NVIDIA-T4:shared -o name")).toEqual(["gpu/NVIDIA-T4:shared"]);
  expect((await hub.cli("describe", "cluster", "eu")).stdout).toMatch(
    /GPUs:\n.*MODEL[\s\S]*NVIDIA-T4 +whole +8 +3 +5 +5/,
  );
  const metrics = await (await hub.fetch("/metrics")).text();
  expect(metrics).toContain('fleetstat_fleet_gpu_units{stale="true",model="NVIDIA-T4",mode="whole",figure="total"} 4');

  await signIn(page, hub);
  await expect.poll(() => column(page, "Counted in")).toEqual(["shares", "whole GPUs"]);
  expect(await column(page, "Stranded")).toEqual(["0", "5"]);
  await expectAccessible(page);
  await page.goto(`${hub.url}/#/clusters/gone`);
  await expect.poll(() => column(page, "Total")).toEqual(["4"]);
});
