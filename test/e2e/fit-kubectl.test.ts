import { node } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { answerOn } from "../harness/fit-command.ts";
import { test } from "../harness/testing.ts";

const cluster = [node("a"), node("b", { spec: { taints: [{ key: "pool", value: "x", effect: "NoSchedule" }] } })];

const manifestWith = ({ labels = "", spec = "", resources = "requests: { cpu: 1 }" }) => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web, ${labels} } }
    spec:
      ${spec}
      containers: [{ name: app, image: app, ports: [{ containerPort: 80 }], resources: { ${resources} } }]
`;

test.for([
  ["a null label", { labels: "version: null" }, 4],
  ["a null limit", { resources: "limits: { cpu: null }" }, 110],
  ["a null limit beside a request", { resources: "limits: { cpu: null }, requests: { cpu: 2 }" }, 2],
  ["a null request beside a limit", { resources: "limits: { cpu: 2 }, requests: { cpu: null }" }, 2],
  ["hostNetwork: yes", { spec: "hostNetwork: yes" }, 1],
  ["hostNetwork: Off", { spec: "hostNetwork: Off" }, 4],
  ["an empty operator", { spec: 'tolerations: [{ key: pool, operator: "", value: x }]' }, 8],
  ["a key that is written twice", { resources: "requests: { cpu: 1, cpu: 2 }" }, 2],
])("%s counts as what kubectl apply stores", async ([, parts, replicas], { sandbox, plane }) => {
  const written = manifestWith(parts);
  const stored = await plane.kubectl(["apply", "--dry-run=server", "-o", "json", "-f", "-"], written);
  for (const text of [written, stored])
    expect(await answerOn(sandbox, cluster, "-f", sandbox.file("web.yaml", text))).toMatchObject({
      replicas,
      exact: true,
    });
});
