import type { Recorded } from "../record/entries.js";
import { gapsIn } from "./doubts.js";
import { controlOverloads, worstDelays, type Overload } from "./overload.js";
import { isRepeatWhole } from "./repeats.js";
import { requestsOf } from "./requests.js";

/** What the trials of a round share. */
export interface RoundFacts extends ReturnType<typeof worstDelays> {
  clockOffsetMs: number;
  overloads: Overload[];
  /** Whether every control saw this repeat through. Otherwise nothing shows that the machine kept up. */
  wasWatched(repeat: number): boolean;
  /** Why the round broke off, if it did. */
  gaps: string[];
}

export function roundFactsOf(round: Recorded, controls: Recorded[]): RoundFacts {
  const watchers = controls.map((recorded) => ({ recorded, requests: requestsOf(recorded) }));
  const requests = watchers.flatMap((watcher) => watcher.requests);
  const [clock] = round.harness.filter((entry) => entry.type === "clock").sort((a, b) => a.roundTripMs - b.roundTripMs);
  return {
    clockOffsetMs: clock?.offsetMs ?? 0,
    overloads: controlOverloads(requests),
    wasWatched: (repeat) => watchers.every((watcher) => isRepeatWhole(watcher.recorded, watcher.requests, repeat)),
    gaps: gapsIn(round),
    ...worstDelays(requests),
  };
}
