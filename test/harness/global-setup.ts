import { oldestKubernetesTool, TOOLS, tool } from "@fleetstat/demo/local";
import type { TestProject } from "vitest/node";
import { SYSTEM_TOOLS, systemTool } from "./system-tools.ts";

/** Installs every tool before the test files run side by side. A tool that cannot be had fails the run. */
export function setup(project: TestProject): void {
  for (const name of TOOLS) if (name !== "node" || project.name === "lts") tool(name);
  oldestKubernetesTool("kube-apiserver");
  for (const name of SYSTEM_TOOLS) systemTool(name);
}
