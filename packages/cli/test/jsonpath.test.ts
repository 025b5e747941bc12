import { expect, test } from "vitest";
import { parseColumns, parseColumnsFile } from "../src/output/custom-columns.ts";
import { parseTemplate, renderTemplate } from "../src/output/jsonpath/template.ts";
import { renderTable } from "../src/output/table.ts";

const items = [
  { name: "a", ready: true, pods: 3, labels: { "example.com/tier": "gold" }, roles: ["x", "y"] },
  { name: "b", ready: false, pods: 10, labels: {} },
  { name: "c\u001b[2J\n", ready: true, pods: 0, labels: {} },
];
const render = (template) => renderTemplate(parseTemplate(template), { items });

test.for([
  ["{.items[0].name}", "a"],
  ["{.items[-2].name}", "b"],
  ["{.items[:2].name}", "a b"],
  ["{.items[::2].pods}", "3 0"],
  ["{.items[1,0].name}", "b a"],
  ["{.items[:2]['name','pods']}", "a b 3 10"],
  ["{..pods}", "3 10 0"],
  ["{.items[0].labels.*}", "gold"],
  ["{.items[0].roles}", '["x","y"]'],
  ["{.items[*].labels.example\\.com/tier}", "gold"],
  ["{.items[?(@.pods>3)].name}", "b"],
  ["{.items[?(@.pods <= 3)].pods}", "3 0"],
  ["{.items[?(@.ready==false)].name}", "b"],
  ["{.items[?(@.name=='a')].pods}", "3"],
  ["{.items[?(@.roles)].name}", "a"],
  ['{range .items[:2]}{.name}:{range .roles[*]}<{@}>{end}{"}\\n"}{end}.', "a:<x><y>}\nb:}\n."],
  ["{.items[*].missing}{.constructor}{.items.length}", ""],
])("%s", ([template, text]) => {
  expect(render(template)).toBe(text);
});

test("control characters are spelled out in the data, and kept in the template", () => {
  expect(render('{.items[2].name}{"\\t"}')).toBe("c\\u001b[2J\\u000a\t");
});

test.for([
  ["{.items[0}", /expected \] at "}"/],
  ["{.items", /expected } at the end/],
  ["{items}", /starts with a dot/],
  ["{end}", /no {range}/],
  ["{.items[::0]}", /step/],
  ["{.items[?(@.name=a)]}", /expected ==/],
  ["{.items[?(@.name==a)]}", /quoted text/],
  ['{"\\q"}', /no escape/],
  ["{.items[3]}", /out of bounds/],
  ["{.items[0].labels[0]}", /only a list/],
  ["{.items[?(@.name>1)]}", /cannot compare "a" with 1/],
])("%s is refused", ([template, cause]) => {
  expect(() => render(template)).toThrow(cause);
});

test("custom columns come from a flag or from a file", () => {
  const table = ["N   ROLES    ALL", "a   x,y      [x y]", "b   <none>   <none>"];
  expect(renderTable(parseColumns("N:name,ROLES:.roles[*],ALL:{.roles}"), items.slice(0, 2))).toEqual(table);
  const file = "\ufeffN  ROLES ALL\r\nname\t.roles[*] .roles\r\n";
  expect(renderTable(parseColumnsFile(file), items.slice(0, 2))).toEqual(table);
  expect(() => parseColumns("NAME")).toThrow('"NAME" is not HEADER:PATH');
  expect(() => parseColumnsFile("A B\n.a")).toThrow(/a path for each/);
});
