import { isObject, own } from "@fleetstat/core/model";
import type { Operator, Path, Step } from "./path.ts";

/** Every value that a path leads to. A field that is missing leads to none. */
export function find(path: Path, root: unknown): unknown[] {
  return follow(path, [root]);
}

function follow(path: Path, start: unknown[]): unknown[] {
  let values = start;
  for (const step of path) values = take(step, values);
  return values;
}

function take(step: Step, values: unknown[]): unknown[] {
  switch (step.kind) {
    case "literal":
      return [step.value];
    case "field":
      return values.map((value) => (isObject(value) ? own(value, step.name) : undefined)).filter(isPresent);
    case "children":
      return values.flatMap(childrenOf);
    case "descendants":
      return values.flatMap(containersIn);
    case "union":
      return step.paths.flatMap((path) => follow(path, values));
    case "index":
      return values.map((value) => itemAt(asList(value), step.index));
    case "slice":
      return values.flatMap((value) =>
        asList(value)
          .slice(step.start, step.end)
          .filter((_, index) => index % step.stride === 0),
      );
    case "has":
      return values.flatMap(asList).filter((item) => find(step.path, item).length > 0);
    case "compare":
      return values
        .flatMap(asList)
        .filter((item) => holds(find(step.left, item), step.operator, find(step.right, item)));
  }
}

const isPresent = (value: unknown): boolean => value !== undefined;
const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

function childrenOf(value: unknown): unknown[] {
  return isContainer(value) ? Object.values(value).filter(isPresent) : [];
}

function containersIn(value: unknown): unknown[] {
  return isContainer(value) ? [value, ...childrenOf(value).flatMap(containersIn)] : [];
}

function asList(value: unknown): unknown[] {
  if (!Array.isArray(value)) throw new Error("only a list can be indexed or filtered; .* gives the values of a map");
  return value;
}

function itemAt(list: unknown[], index: number): unknown {
  if (index >= list.length || index < -list.length)
    throw new Error(`index ${index} is out of bounds: the list has ${list.length}`);
  return list.at(index);
}

function holds(lefts: unknown[], operator: Operator, rights: unknown[]): boolean {
  if (lefts.length === 0 || rights.length === 0) return false;
  if (lefts.length > 1 || rights.length > 1) throw new Error("a filter compares one value with one other");
  const [left, right] = [lefts[0], rights[0]];
  if (typeof left !== typeof right || isContainer(left))
    throw new Error(`cannot compare ${JSON.stringify(left)} with ${JSON.stringify(right)}`);
  const isLess = (left as string | number) < (right as string | number);
  const isEqual = left === right;
  return {
    "==": isEqual,
    "!=": !isEqual,
    "<": isLess,
    "<=": isLess || isEqual,
    ">": !isLess && !isEqual,
    ">=": !isLess,
  }[operator];
}
