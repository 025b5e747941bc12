/** Templates and custom columns print what the real kubectl prints of the same objects. */

import { node } from "@fleetstat/demo/local";
import { parseColumns } from "../../packages/cli/src/output/custom-columns.ts";
import { parseTemplate, renderTemplate } from "../../packages/cli/src/output/jsonpath/template.ts";
import { renderTable } from "../../packages/cli/src/output/table.ts";
import { test } from "../harness/testing.ts";

const PORT = ".status.daemonEndpoints.kubeletEndpoint.Port";

const TEMPLATES = [
  "{.items[*].metadata.name}",
  "kind is {$.kind}, {@.kind} and { .kind }",
  "{['kind']}",
  "{.items[0].metadata.name}/{.items[-1].metadata.name}",
  "{.items[1:].metadata.name}|{.items[:-1].metadata.name}|{.items[0:3:2].metadata.name}|{.items[-2:].metadata.name}",
  "{.items[2,0].metadata.name}",
  "{.items[*]['metadata.name', 'status.capacity']}",
  "{.items[*].metadata.labels.example\\.com/tier}",
  "{.items[*].metadata.labels['example\\.com/tier']}",
  "{.items[1].metadata.labels.*}",
  "{.items[0].metadata.labels}",
  "{.items[0].spec.taints}",
  "{..kubeletVersion}",
  "{.items..capacity.cpu}",
  "{.items[*].nothing}{.items[*].nothing[0].more}",
  '{.items[?(@.metadata.name=="b")].status.capacity.cpu}',
  "{.items[?(@.metadata.name != 'b')].metadata.name}",
  '{.items[?(@.metadata.name>="b")].metadata.name}',
  `{.items[?(@${PORT}>9)].metadata.name}|{.items[?(@${PORT}<=9)]${PORT}}`,
  "{.items[?(@.spec.unschedulable==true)].metadata.name}",
  "{.items[?(@.spec.unschedulable)].metadata.name}",
  "{.items[?(@.status.capacity.cpu==@.status.allocatable.cpu)].metadata.name}",
  '{.items[*].status.conditions[?(@.type=="Ready")].status}',
  '{range .items[*]}{.metadata.name}{"\\t"}{range .status.conditions[*]}{@.type}={@.status};{end}{"\\n"}{end}',
  "{range .items[*]}[{.metadata.name}, {.status.capacity}] {end}",
  "{range .items[*].metadata.name}<{@}>{end}",
  "{range .nothing[*]}x{end}y",
  '{\'a\\n\'}{"}\\"\\u00e9"}{1}',
];

const REFUSED = [
  "{.items[3]}",
  "{.items[0",
  "{items}",
  "{end}",
  "{.items[::0]}",
  "{.kind[0]}",
  "{.items[?(@.metadata.name>1)]}",
  '{.items[?(@.metadata.name="a")]}',
];

const COLUMNS = [
  "NAME:.metadata.name,TIER:.metadata.labels.example\\.com/tier,CPU:status.capacity.cpu",
  `NAME:{.metadata.name},PORT:{${PORT.slice(1)}},CORDONED:.spec.unschedulable`,
  'TYPES:.status.conditions[*].type,READY:.status.conditions[?(@.type=="Ready")].status',
  "LABELS:.metadata.labels,TAINTS:.spec.taints",
];

test("templates and custom columns agree with kubectl", async ({ expect, plane }) => {
  const port = (Port) => ({ daemonEndpoints: { kubeletEndpoint: { Port } } });
  const taints = [{ key: "k", effect: "NoSchedule" }];
  await plane.create(
    node("a", { labels: { "example.com/tier": "gold" }, spec: { taints }, status: port(9) }),
    node("b", { resources: { cpu: "8" }, conditions: { Ready: "False", DiskPressure: "True" }, status: port(10) }),
    node("c", { spec: { unschedulable: true }, status: port(11) }),
  );
  const kubectl = (format) => plane.kubectl(["get", "nodes", "-o", format]);
  const list = JSON.parse(await kubectl("json"));
  const render = (template) => renderTemplate(parseTemplate(template), list);

  for (const template of TEMPLATES) expect.soft(render(template), template).toBe(await kubectl(`jsonpath=${template}`));
  for (const template of REFUSED) {
    await expect(kubectl(`jsonpath=${template}`), template).rejects.toThrow();
    expect.soft(() => render(template), template).toThrow();
  }
  for (const columns of COLUMNS) {
    const table = renderTable(parseColumns(columns), list.items);
    expect.soft(`${table.join("\n")}\n`, columns).toBe(await kubectl(`custom-columns=${columns}`));
  }
});
