import {
  symbol,
  symbolCircle,
  symbolCross,
  symbolDiamond,
  symbolSquare,
  symbolStar,
  symbolTriangle,
  symbolWye,
  type SymbolType,
} from "d3-shape";
import type { PhaseKind } from "../../analysis/timeline/lanes.js";
import type { Symptom } from "../../model/paths.js";
import type { Cause } from "../../model/result.js";

/** A name, and any shorter ones for a bar that has no room for it. */
export type Names = [full: string, ...shorter: string[]];

/** In the order in which a pod goes through them. */
export const PHASES: Record<PhaseKind, Names> = {
  starting: ["starting"],
  serving: ["serving"],
  hook: ["preStop hook", "hook"],
  stopping: ["told to stop"],
  "missed-signal": ["never got SIGTERM", "no SIGTERM"],
  draining: ["draining"],
  closed: ["closed to new connections", "closed"],
  ended: ["exited"],
  dead: ["node off", "off"],
};

export const SYMPTOMS: Record<Symptom, string> = {
  status: "the pod's own answer",
  "no-route": "no pod to pick",
  refused: "connection refused",
  unreachable: "no answer to its connect",
  dropped: "connection closed or reset",
  hung: "connected, and never answered",
};

// Colour is never the only difference between two causes.
const SHAPES: Record<Cause, [SymbolType, degrees: number]> = {
  "routed-after-close": [symbolTriangle, 0],
  "cut-in-flight": [symbolCross, 45],
  killed: [symbolSquare, 0],
  "idle-close-race": [symbolDiamond, 0],
  "error-while-stopping": [symbolStar, 0],
  "no-ready-endpoint": [symbolTriangle, 180],
  "not-listening-yet": [symbolTriangle, 90],
  "not-registered-yet": [symbolTriangle, 270],
  "node-unreachable": [symbolWye, 0],
  "gateway-restarted": [symbolWye, 180],
  "not-resumed": [symbolStar, 180],
  overloaded: [symbolDiamond, 90],
  "app-error": [symbolCross, 0],
  unexplained: [symbolCircle, 0],
};

export const outlineOf = (cause: Cause): string | null => symbol(SHAPES[cause][0], 64)();
export const placeAt = (cause: Cause, x: number, y: number): string =>
  `translate(${x},${y}) rotate(${SHAPES[cause][1]})`;

/** The names of one workload's pods differ only at the end. */
export const shortName = (name: string): string => (name.length > 12 ? `pod …${name.slice(-5)}` : `pod ${name}`);

export const moment = (ms: number): string => `${(ms / 1000).toFixed(2)} s`;
