/** The lanes of what Kubernetes did. */
import type { Span } from "../../analysis/facts/overload.js";
import type { PodLane } from "../../analysis/timeline/lanes.js";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { duration } from "../../text/quantities.js";
import { moment, PHASES, shortName } from "./labels.js";
import { addPath, overlaps, type Group, type Plot } from "./plot.js";

type Node = NonNullable<Timeline["node"]>;

const BAR_HEIGHT = 20;
const CHARACTER_WIDTH = 6.6;

const NODE_STATES: Record<Node["events"][number]["what"], [kind: string, label: string]> = {
  cordon: ["hook", "cordoned"],
  poweroff: ["draining", "shutting down"],
  "power-cut": ["dead", "power cut"],
  off: ["dead", "off"],
  unknown: ["dead", "off, and known to be"],
  "out-of-service": ["dead", "out of service"],
  restored: ["serving", "up"],
};

/** Draws a bar with as much of its label as fits. */
function drawPhase(plot: Plot, lane: Group, bar: Span, [kind, label]: [string, string], subject: string): void {
  const [left, width] = [plot.x(bar.fromMs), plot.x(bar.toMs) - plot.x(bar.fromMs)];
  if (!overlaps(bar, plot.span) || width <= 0) return;
  const group = lane.append("g").attr("class", `phase ${kind}`);
  group.append("rect").attr("x", left).attr("y", 4).attr("width", width).attr("height", BAR_HEIGHT);
  const room = Math.floor((width - 8) / CHARACTER_WIDTH);
  const text = label.length <= room ? label : room >= 2 ? `${label.slice(0, room - 1)}…` : "";
  group
    .append("text")
    .attr("x", left + 5)
    .attr("y", 18)
    .text(text);
  const times = `${moment(bar.fromMs)} to ${moment(bar.toMs)}, ${duration(bar.toMs - bar.fromMs)}`;
  group.attr("role", "img").attr("aria-label", `${subject}: ${label}, ${times}`);
  plot.tooltip.attach(group, [label, subject, times]);
}

/** Each state lasts until the next. */
function spansOf<State extends { atMs: number }>(states: State[], endMs: number): (State & Span)[] {
  return states.map((state, index) => ({ ...state, fromMs: state.atMs, toMs: states[index + 1]?.atMs ?? endMs }));
}

export function drawPod(plot: Plot, { name, node, phases, routed, race, stopMs, exit }: PodLane): void {
  const { x, span } = plot;
  const end = exit && (exit.wasKilled ? `SIGKILL, exit ${exit.code}` : `exit ${exit.code ?? "?"}`);
  const role = stopMs !== null ? (end ?? "stopped") : phases[0]?.kind === "starting" ? "new" : "stays";
  const lane = plot.lane(shortName(name), 36, role);
  const subject = `${name}${node === null ? "" : ` on ${node}`}`;
  for (const phase of phases) {
    drawPhase(plot, lane, phase, [phase.kind, phase.kind === "ended" && end ? end : PHASES[phase.kind]], subject);
  }
  for (const [kind, line] of Object.entries({ routed, "routed late": race })) {
    if (line && overlaps(line, span)) addPath(lane, kind, `M${x(line.fromMs)} ${BAR_HEIGHT + 9}H${x(line.toMs)}`);
  }
}

export function drawEndpoints(plot: Plot, { endpoints, toMs }: Timeline): void {
  const lane = plot.lane("endpoints", 28);
  for (const state of spansOf(endpoints, toMs)) {
    const kind = state.ready > 0 ? "plain" : "closed";
    drawPhase(plot, lane, state, [kind, `${state.ready} ready`], "The Service's endpoints");
  }
}

export function drawNode(plot: Plot, { name, events }: Node, { fromMs, toMs }: Span): void {
  const lane = plot.lane("node", 36, name.length > 24 ? `…${name.slice(-23)}` : name);
  for (const state of spansOf([{ atMs: fromMs, what: "restored" as const }, ...events], toMs)) {
    drawPhase(plot, lane, state, NODE_STATES[state.what], name);
  }
}
