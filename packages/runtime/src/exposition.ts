/** Prometheus's text format, for figures that are read when they are asked for rather than kept in a registry. */

export const EXPOSITION_TYPE = "text/plain; version=0.0.4; charset=utf-8";

export function metricHeader(name: string, help: string): string {
  return `# HELP ${name} ${help}\n# TYPE ${name} ${name.endsWith("_total") ? "counter" : "gauge"}\n`;
}

const escaped = (text: string): string =>
  /["\\\n]/.test(text) ? text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n") : text;

/** An unknown value has no line. */
export function metricLine(name: string, labels: Record<string, string>, value: number | undefined): string {
  if (value === undefined) return "";
  const pairs = Object.entries(labels).map(([key, text]) => `${key}="${escaped(text)}"`);
  return `${name}${pairs.length > 0 ? `{${pairs}}` : ""} ${value}\n`;
}

/** `env` as `label_env`, the way kube-state-metrics has it. Of keys that come out the same, the first in order wins. */
export function asMetricLabels(labels: Record<string, string>, prefix = "label"): Record<string, string> {
  const named: Record<string, string> = {};
  for (const key of Object.keys(labels).sort()) named[`${prefix}_${key.replace(/\W/g, "_")}`] ??= labels[key] ?? "";
  return named;
}
