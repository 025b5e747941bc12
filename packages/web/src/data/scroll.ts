/**
 * Back returns to the place that was left, and a link to a part of a page leads there. The browser's own attempt at either
 * comes before the page has its data.
 */

import { SECOND } from "@fleetstat/core/model";
import { paramNow } from "./location.ts";

/** The parts of a page arrive one by one, and each moves what is below it. */
const SETTLING_MS = 5 * SECOND;
const USER_MOVES = ["wheel", "touchmove", "keydown", "pointerdown"];
/** By the parameter that a link to it has. */
const PARTS = { whatif: "map", tab: "contents" };

/** Absent once the page has settled, or the reader has moved. */
let approach: (() => void) | undefined;
let timer: number | undefined;

function giveUp(): void {
  approach = undefined;
}

function follow(scroll: () => void): void {
  approach = scroll;
  scroll();
  clearTimeout(timer);
  timer = window.setTimeout(giveUp, SETTLING_MS);
}

export function scrollToPart(id: string, block: ScrollLogicalPosition = "start"): void {
  follow(() => document.getElementById(id)?.scrollIntoView({ block }));
}

function arrive(): void {
  const left: number | undefined = history.state?.scrollY;
  const [, part] = Object.entries(PARTS).find(([param]) => paramNow(param)) ?? [];
  giveUp();
  scrollTo(0, 0);
  if (left) follow(() => scrollTo(0, left));
  else if (part && left === undefined) scrollToPart(part);
}

export function keepScrollPositions(): void {
  const remember = (): void => history.replaceState({ scrollY }, "");
  history.scrollRestoration = "manual";
  addEventListener("click", remember, { capture: true });
  addEventListener("beforeunload", remember);
  addEventListener("hashchange", arrive);
  for (const move of USER_MOVES) addEventListener(move, giveUp, { capture: true, passive: true });
  new ResizeObserver(() => approach?.()).observe(document.body);
  arrive();
}
