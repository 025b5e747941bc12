import axe from "axe-core";
import type { Browser, Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { launchChromium } from "./browser.ts";
import type { TestHub } from "./fleetstat.ts";
import { test as base } from "./testing.ts";

/** With a `page` whose uncaught errors and breaches of its content policy fail the test. */
export const test = base.extend<{ browser: Browser; page: Page }>({
  browser: [
    // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],
  page: async ({ browser }, use) => {
    const context = await browser.newContext();
    const faults: unknown[] = [];
    context.setDefaultTimeout(60_000);
    context
      .on("weberror", (error) => faults.push(error.error()))
      .on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
    await use(await context.newPage());
    await context.close();
    expect(faults).toEqual([]);
  },
});

/** The text of one column's cells, by its title. */
export function column(page: Page, title: string): Promise<string[]> {
  return page.locator(`tbody td[data-title="${title}"]`).allInnerTexts();
}

/** Whether its top left corner is on the screen. */
export async function isInView(locator: Locator): Promise<boolean> {
  const [box, screen] = [await locator.boundingBox(), locator.page().viewportSize()];
  return box !== null && screen !== null && box.x >= 0 && box.y >= 0 && box.x < screen.width && box.y < screen.height;
}

export async function signIn(
  page: Page,
  hub: Pick<TestHub, "url" | "adminToken">,
  token = hub.adminToken,
): Promise<void> {
  await page.goto(hub.url);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("navigation", { name: "Sections" }).waitFor();
}

export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run()");
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
  }
}
