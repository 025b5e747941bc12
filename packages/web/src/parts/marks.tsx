/** Small things that stand for a value. Colour is never the only sign. */

import { showPercent, showSilence } from "@fleetstat/core/format";
import { fullnessTone, HEALTH_TONES, type Tone, VERDICT_TONES } from "@fleetstat/core/lists";
import type { Health, Labels } from "@fleetstat/core/model";
import type { FleetProblem } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useAge } from "../data/clock.ts";
import { linkTo, useParam } from "../data/location.ts";

import { sentence } from "./states.tsx";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function VerdictBadge({ verdict }: { verdict: keyof typeof VERDICT_TONES }): ReactNode {
  return <Badge tone={VERDICT_TONES[verdict]}>{sentence(verdict)}</Badge>;
}

export function HealthBadge({ health }: { health: Health }): ReactNode {
  return <Badge tone={HEALTH_TONES[health]}>{health}</Badge>;
}

export function Unknown({ children = "unknown" }: { children?: string }): ReactNode {
  return <span className="muted">{children}</span>;
}

/** Stands in a cell that has nothing to say. */
export function None(): ReactNode {
  return <span className="muted nothing">–</span>;
}

export function Age({ time }: { time: string | number }): ReactNode {
  const date = new Date(time);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {useAge(date.getTime())} ago
    </time>
  );
}

export function Moment({ time }: { time: string }): ReactNode {
  return (
    <time dateTime={time}>{new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}</time>
  );
}

export function Bar({ percent, kind }: { percent: number | undefined; kind?: "used" }): ReactNode {
  const tone = fullnessTone(percent) ?? kind ?? "";
  return (
    <span className={`bar ${tone}`} aria-hidden="true">
      <span style={{ width: `${Math.min(percent ?? 0, 100)}%` }} />
    </span>
  );
}

export function Fullness({ percent, children }: { percent: number | undefined; children?: ReactNode }): ReactNode {
  if (percent === undefined) return <Unknown />;
  return (
    <span className="share">
      <Bar percent={percent} />
      <b>{showPercent(percent)}</b>
      {children && <span className="muted">{children}</span>}
    </span>
  );
}

export function LabelList({ labels }: { labels: Labels }): ReactNode {
  return (
    <span className="labels">
      {Object.entries(labels).map(([key, value]) => (
        <code key={key}>
          {key}={value}
        </code>
      ))}
    </span>
  );
}

interface ClusterNameProps {
  name: string;
  stale?: boolean;
  silence?: FleetProblem["silence"];
  tab?: string;
}

export function ClusterName({ name, stale, silence, tab }: ClusterNameProps): ReactNode {
  const [selector] = useParam("l");
  return (
    <>
      <a href={linkTo(`/clusters/${name}`, { tab, l: selector })}>{name}</a>
      {stale && <span className="tag">stale</span>}
      {silence && (
        <span className="tag" title={`Silenced ${showSilence(silence, Date.now())}`}>
          {silence.namespace && `${silence.namespace} `}silenced
        </span>
      )}
    </>
  );
}
