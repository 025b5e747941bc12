/** V8's defaults trade memory for speed. These settings are ratios rather than caps, so no load is too large for them. */

/** Loaded only when needed, because it costs every command a few milliseconds. */
const setFlag = (flag: string): void => process.getBuiltinModule("node:v8").setFlagsFromString(flag);

/** By default the old generation grows to four times what is live before it is collected. */
export function limitHeapGrowth(): void {
  setFlag("--heap-growing-percent=30");
}

/** For a program that mostly waits. By default the young generation grows to 48 MiB, which is more than a small agent needs in all. */
export function keepHeapSmall(): void {
  setFlag("--heap-growing-percent=15");
  setFlag("--semi-space-growth-factor=1");
}
