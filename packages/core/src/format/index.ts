export * from "./entries.ts";
export * from "./events.ts";
export * from "./figures.ts";
export * from "./fit.ts";
export * from "./joining.ts";
export * from "./pools.ts";
export * from "./problems.ts";
export * from "./text.ts";
