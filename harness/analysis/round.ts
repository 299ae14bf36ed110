import type { NodeAction, Recorded } from "../record/entries.js";
import { holesIn } from "./doubts.js";
import { controlOverloads, worstDelays, type Overload } from "./overload.js";
import { wholeRepeatsOf } from "./repeats.js";
import { isCounted, requestsOf, unendedOf, type Request } from "./requests.js";

/** What the trials of a round share. */
export interface RoundFacts extends ReturnType<typeof worstDelays> {
  /** By repeat, since a virtual machine's clock drifts and jumps. */
  clockOffsetsMs: Map<number, number>;
  overloads: Overload[];
  /** Whether every control saw this repeat through. Otherwise nothing shows that the machine kept up. */
  wasWatched(repeat: number): boolean;
  /** These two are by the harness's clock. */
  nodeActedAtMs(repeat: number, action: NodeAction): number | undefined;
  nodeUnknownAtMs(repeat: number, node: string): number | undefined;
  /** Why the round broke off, or what its own record lacks. */
  gaps: { repeat: number; detail: string }[];
}

export function roundFactsOf(round: Recorded, controls: Recorded[]): RoundFacts {
  const watchers = controls.map((recorded) => {
    const requests = requestsOf(recorded);
    // The worst stall is the one that outlasts the record.
    return { attempts: [...requests, ...unendedOf(recorded)], watched: watchedRepeats(recorded, requests) };
  });
  const attempts = watchers.flatMap((watcher) => watcher.attempts);
  const clocks = round.harness.filter((entry) => entry.type === "clock");
  const actions = round.harness.filter((entry) => entry.type === "node-action");
  const unknown = round.kubernetes
    .filter((entry) => entry.type === "node")
    .filter(({ status }) => status === "Unknown");
  return {
    clockOffsetsMs: new Map(clocks.map(({ repeat, offsetMs }) => [repeat, offsetMs])),
    overloads: controlOverloads(attempts),
    wasWatched: (repeat) => watchers.every(({ watched }) => watched.has(repeat)),
    nodeActedAtMs: (repeat, action) =>
      actions.find((entry) => entry.repeat === repeat && entry.action === action)?.atMs,
    nodeUnknownAtMs: (repeat, node) => unknown.find((entry) => entry.repeat === repeat && entry.name === node)?.atMs,
    gaps: [
      ...round.harness.filter((entry) => entry.type === "gap"),
      ...holesIn(round).map((detail) => ({ repeat: 0, detail })),
    ],
    ...worstDelays(attempts),
  };
}

function watchedRepeats(control: Recorded, requests: Request[]): Set<number> {
  const whole = wholeRepeatsOf(control, requests);
  return new Set(
    requests.filter((request) => isCounted(request) && whole.has(request.repeat)).map(({ repeat }) => repeat),
  );
}
