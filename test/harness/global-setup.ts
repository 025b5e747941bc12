import { TOOLS, tool } from "./tools.ts";

/** Installs every tool before the test files run side by side. A tool that cannot be had fails the run. */
export function setup(): void {
  for (const name of TOOLS) if (name !== "node") tool(name);
}
