/** Back returns to the place that was left. The browser's own attempt comes before the page has its data. */

import { SECOND } from "@fleetstat/core/model";

/** The parts of a page arrive one by one, and each moves what is below it. */
const SETTLING_MS = 5 * SECOND;
const USER_MOVES = ["wheel", "touchmove", "keydown", "pointerdown"];

export function keepScrollPositions(): void {
  /** Absent once the page has settled, or the reader has moved. */
  let wanted: number | undefined;
  let timer: number | undefined;
  const giveUp = (): void => {
    wanted = undefined;
  };
  const approach = (): void => {
    if (wanted) scrollTo(0, wanted);
  };
  const arrive = (): void => {
    wanted = Number(history.state?.scrollY) || 0;
    scrollTo(0, wanted);
    clearTimeout(timer);
    timer = window.setTimeout(giveUp, SETTLING_MS);
  };
  const remember = (): void => history.replaceState({ scrollY }, "");

  history.scrollRestoration = "manual";
  addEventListener("click", remember, { capture: true });
  addEventListener("beforeunload", remember);
  addEventListener("hashchange", arrive);
  for (const move of USER_MOVES) addEventListener(move, giveUp, { capture: true, passive: true });
  new ResizeObserver(approach).observe(document.body);
  arrive();
}
