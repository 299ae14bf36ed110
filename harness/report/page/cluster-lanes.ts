/** The lanes of what Kubernetes did. */
import type { Span } from "../../analysis/facts/overload.js";
import type { PodLane } from "../../analysis/timeline/lanes.js";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { duration } from "../../text/quantities.js";
import { letArrowsMove } from "./arrows.js";
import { moment, PHASES, shortName, type Names } from "./labels.js";
import { addPath, type Group, type Plot } from "./plot.js";
import { overlaps } from "../../analysis/facts/spans.js";
import type { View } from "./view.js";

type Node = NonNullable<Timeline["node"]>;
type Bar = Span & { kind: string; names: Names };

const BAR = { top: 4, height: 20 };
const HEIGHTS = { plain: 28, tall: 35 };
const CHARACTER_WIDTH = 6.8;

const NODE_STATES: Record<Node["events"][number]["what"], Omit<Bar, keyof Span>> = {
  cordon: { kind: "marked", names: ["cordoned"] },
  poweroff: { kind: "marked", names: ["shutting down"] },
  "power-cut": { kind: "dead", names: ["power cut"] },
  off: { kind: "dead", names: ["off"] },
  unknown: { kind: "dead", names: ["off, and known to be", "off"] },
  "out-of-service": { kind: "dead", names: ["out of service", "off"] },
  restored: { kind: "plain", names: ["up"] },
};

const timesOf = ({ fromMs, toMs }: Span): string => `${moment(fromMs)} to ${moment(toMs)}, ${duration(toMs - fromMs)}`;

/** A bar has the longest of its names that fits. The lane's details list every bar, however thin, and then `more`. */
function drawBars({ x, span, tooltip }: Plot, lane: Group, subject: string, bars: Bar[], more: string[] = []): Group {
  const shown = bars.filter((bar) => overlaps(bar, span) && bar.toMs > bar.fromMs);
  for (const { kind, names, fromMs, toMs } of shown) {
    const [left, width] = [x(fromMs), x(toMs) - x(fromMs)];
    const group = lane.append("g").attr("class", `phase ${kind}`);
    group.append("rect").attr("x", left).attr("y", BAR.top).attr("width", width).attr("height", BAR.height);
    const label = group.append("text").text(names.find(({ length }) => length * CHARACTER_WIDTH <= width - 8) ?? "");
    label.attr("x", left + 5).attr("y", 18);
  }
  const details = [subject, ...shown.map((bar) => `${bar.names[0]}: ${timesOf(bar)}`), ...more];
  lane.attr("role", "img").attr("aria-label", details.join(". "));
  tooltip.attach(lane, details);
  return lane;
}

/** Each state lasts until the next. */
function spansOf<State extends { atMs: number }>(states: State[], endMs: number): (State & Span)[] {
  return states.map((state, index) => ({ ...state, fromMs: state.atMs, toMs: states[index + 1]?.atMs ?? endMs }));
}

function drawPod(plot: Plot, { name, node, phases, routed, race, stopMs, exit }: PodLane): Group {
  const { x, span } = plot;
  const end = exit && (exit.wasKilled ? `SIGKILL, exit ${exit.code}` : `exit ${exit.code ?? "?"}`);
  const role = stopMs !== null ? (end ?? "stopped") : phases[0]?.kind === "starting" ? "new" : "stays";
  const lane = plot.lane(shortName(name), HEIGHTS.tall, role);
  for (const [kind, line] of Object.entries({ routed, "routed late": race })) {
    if (line && overlaps(line, span)) addPath(lane, kind, `M${x(line.fromMs)} ${BAR.height + 9}H${x(line.toMs)}`);
  }
  const bars = phases.map((phase): Bar => {
    return { ...phase, names: phase.kind === "ended" && end ? [end, ...PHASES.ended] : PHASES[phase.kind] };
  });
  return drawBars(plot, lane, `${name}${node === null ? "" : ` on ${node}`}`, bars, [
    ...(routed ? [`got new connections: ${timesOf(routed)}`] : []),
    ...(race ? [`got them while not listening: ${timesOf(race)}`] : []),
  ]);
}

function drawEndpoints(plot: Plot, { endpoints, toMs }: Timeline): Group {
  const changes = endpoints.filter(({ ready }, index) => ready !== endpoints[index - 1]?.ready);
  const bars = spansOf(changes, toMs).map(({ ready, ...span }): Bar => {
    return { ...span, kind: ready > 0 ? "plain" : "marked", names: [`${ready} ready`, String(ready)] };
  });
  return drawBars(plot, plot.lane("endpoints", HEIGHTS.plain), "The Service's endpoints", bars);
}

function drawNode(plot: Plot, { name, events }: Node, { fromMs, toMs }: Span): Group {
  const states = spansOf([{ atMs: fromMs, what: "restored" as const }, ...events], toMs);
  const bars = states.map((state) => ({ ...state, ...NODE_STATES[state.what] }));
  return drawBars(plot, plot.lane("node", HEIGHTS.tall, name), `The node ${name}`, bars);
}

export function drawClusterLanes(plot: Plot, { pods, timeline }: View): void {
  const lanes = [
    ...pods.map((pod) => drawPod(plot, pod)),
    drawEndpoints(plot, timeline),
    ...(timeline.node ? [drawNode(plot, timeline.node, timeline)] : []),
  ];
  letArrowsMove(lanes.flatMap((lane) => lane.node() ?? []));
}
