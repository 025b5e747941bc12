import { plural, showNodeState, showPercent } from "@fleetstat/core/format";
import { fullnessTone, nodeTone } from "@fleetstat/core/lists";
import { FULL_PERCENT, type Named, NEARLY_FULL_PERCENT, nodeLoad } from "@fleetstat/core/model";
import type { NodeStatus } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";

const LEGENDS = {
  load: {
    load0: "under 25%",
    load1: "25%",
    load2: "50%",
    warn: `${NEARLY_FULL_PERCENT}%`,
    bad: `${FULL_PERCENT}% requested`,
    off: "not ready",
  },
  health: { good: "ready", idle: "excused", warn: "unwell", bad: "not ready" },
};

function loadClass(node: NodeStatus): string {
  const load = nodeLoad(node);
  if (!node.ready) return "off";
  return fullnessTone(load) ?? `load${Math.min(Math.floor(load / 25), 2)}`;
}

/** Names such as ip-10-0-1-2.eu-west-1.compute.internal differ only before their domain. An IP address has none. */
const withoutDomain = (name: string): string => name.replace(/(\.[a-z][a-z0-9-]*){2,}$/, "");

interface NodeMapProps {
  nodes: Named<NodeStatus>[];
  /** The nodes that are imagined lost or drained, and how many of their pods each other node would get. */
  gone: ReadonlySet<string>;
  gains: ReadonlyMap<string, number>;
  onPick(name: string): void;
}

/** A square for each node, by zone. The table below has the same nodes for a keyboard or a screen reader. */
export function NodeMap({ nodes, gone, gains, onPick }: NodeMapProps): ReactNode {
  const byHealth = useParam("colour")[0] === "health";
  const roomy = nodes.length <= 24;
  const zones = [...new Set(nodes.map(({ zone = "" }) => zone))].sort();
  return (
    <>
      <div className={`map ${nodes.length > 200 ? "dense" : roomy ? "roomy" : ""}`}>
        {zones.map((zone) => (
          <div key={zone}>
            {zones.length > 1 && <h3>{zone || "No zone"}</h3>}
            <div className="squares">
              {nodes
                .filter((node) => (node.zone ?? "") === zone)
                .map((node) => {
                  const gained = gains.get(node.name);
                  const label = `${node.name}: ${showNodeState(node)}, ${showPercent(nodeLoad(node))} requested${gained ? `, would get ${plural(gained, "pod")}` : ""}`;
                  const mark = gone.has(node.name) ? "gone" : gained ? "gains" : "";
                  return (
                    <button
                      key={node.name}
                      type="button"
                      tabIndex={-1}
                      className={`square ${byHealth ? nodeTone(node) : loadClass(node)} ${mark}`}
                      title={label}
                      aria-label={roomy ? undefined : label}
                      onClick={() => onPick(node.name)}
                    >
                      {roomy && (
                        <small>
                          <bdi>{withoutDomain(node.name)}</bdi>
                        </small>
                      )}
                      {!node.ready ? "×" : node.problems ? "!" : ""}
                      {roomy && node.ready && ` ${showPercent(nodeLoad(node))}`}
                      {gained && nodes.length <= 200 && ` +${gained}`}
                    </button>
                  );
                })}
            </div>
          </div>
        ))}
      </div>
      <p className="legend">
        {Object.entries(LEGENDS[byHealth ? "health" : "load"]).map(([tone, meaning]) => (
          <span key={tone}>
            <i className={`square ${tone}`} />
            {meaning}
          </span>
        ))}
        {nodes.some(({ ready, problems }) => ready && problems) && <span>! unwell</span>}
        {gains.size > 0 && <span>+N: pods that it would get, on top of today's load</span>}
      </p>
    </>
  );
}
