import { customResourceDefinitions } from "@fleetstat/hub";
import { print, printData } from "../output/print.ts";

export function crds(): void {
  for (const definition of customResourceDefinitions()) {
    print("---");
    printData(definition, "yaml");
  }
}
