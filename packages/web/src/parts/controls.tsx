/** Controls whose values live in the URL. */

import { messageOf, parseSelector } from "@fleetstat/core/model";
import { type ReactNode, useEffect, useState } from "react";
import { useParam } from "../data/location.ts";

const TYPING_PAUSE_MS = 150;

export function Search({ what }: { what: string }): ReactNode {
  const [text, setText] = useParam("q");
  return (
    <input
      type="search"
      aria-label={`Filter ${what}`}
      placeholder={`Filter ${what}  /`}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}

/** Follows a value once typing has paused, so that the hub is not asked at every key. */
export function useSettled(value: string, pauseMs = TYPING_PAUSE_MS): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), pauseMs);
    return () => clearTimeout(timer);
  }, [value, pauseMs]);
  return settled;
}

export function useSearch(): string {
  return useSettled(useParam("q")[0].trim());
}

function selectorError(text: string): string | undefined {
  try {
    parseSelector(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** By the parameter that holds each. */
const SELECTORS = {
  l: { label: "Cluster label selector", placeholder: "Cluster labels, such as env=prod" },
  ns: { label: "Namespace label selector", placeholder: "Namespace labels, as team=web" },
};

/** While what is typed is no selector, nothing is filtered. */
export function useSelector(param: keyof typeof SELECTORS = "l"): string {
  const text = useSettled(useParam(param)[0]);
  return selectorError(text) ? "" : text;
}

export function SelectorInput({ param = "l" }: { param?: keyof typeof SELECTORS }): ReactNode {
  const [text, setText] = useParam(param);
  const error = selectorError(text);
  return (
    <span className="checked">
      <input
        className="mono"
        aria-label={SELECTORS[param].label}
        placeholder={SELECTORS[param].placeholder}
        spellCheck={false}
        aria-invalid={error !== undefined}
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
      {error && <small role="status">Not applied: {error}</small>}
    </span>
  );
}

export function Switch({ param, children }: { param: string; children: string }): ReactNode {
  const [on, setOn] = useParam(param);
  return (
    <label className="switch">
      <input type="checkbox" checked={on !== ""} onChange={(event) => setOn(event.target.checked ? "1" : "")} />
      {children}
    </label>
  );
}

/** Shows a parameter that a link has set, and takes it away. */
export function Chip({ param, title = `Show every ${param}` }: { param: string; title?: string }): ReactNode {
  const [value, setValue] = useParam(param);
  if (!value) return undefined;
  return (
    <button type="button" className="chip" title={title} onClick={() => setValue("")}>
      × Only {value}
    </button>
  );
}

/** The first choice is the default, and stands in for one that does not exist. */
export function useChoice<Value extends string>(param: string, choices: Record<Value, unknown>): Value {
  const values = Object.keys(choices) as [Value, ...Value[]];
  const [chosen] = useParam(param);
  return values.find((value) => value === chosen) ?? values[0];
}

export function Choice({
  param,
  label,
  choices,
  onChoose,
}: {
  param: string;
  label: string;
  choices: Record<string, string>;
  onChoose?(): void;
}): ReactNode {
  const chosen = useChoice(param, choices);
  const [, choose] = useParam(param, Object.keys(choices)[0]);
  return (
    <fieldset className="choice" aria-label={label}>
      {Object.entries(choices).map(([value, title]) => (
        <button
          key={value}
          type="button"
          aria-pressed={value === chosen}
          onClick={() => {
            choose(value);
            onChoose?.();
          }}
        >
          {title}
        </button>
      ))}
    </fieldset>
  );
}
