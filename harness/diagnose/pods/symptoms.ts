/** Most logs give one status for a refused connection and a cut one. The times of a pod's failures tell them apart. */
import type { Symptom } from "../../model/paths.js";
import { totalOf } from "../tally/cells.js";
import type { Fault } from "../tally/store.js";
import type { Life } from "./lives.js";

/** A refusal takes one round trip, or a little more on a busy machine. */
const REFUSAL_MS = { surely: 10, atMost: 50 };
/** A log rounds its times, so two equal ones can differ by this much. */
const ROUNDING_MS = 1;
/** With no pod at the address, the node gives up on it after 1 to 3 s. */
const UNREACHABLE_MS = { least: 1000, most: 3200 };
/** The connections that one exit cuts end this close together. */
export const TOGETHER_MS = 100;

export const tookMsOf = ({ lastStartMs, lastEndMs }: Fault): number => lastEndMs - lastStartMs;

/** The median time of the quick failures. It is 0 if there is only one, which may not have been a refusal. */
function usualRefusalMsOf(faults: Fault[]): number {
  const quick = faults.filter((it) => tookMsOf(it) <= REFUSAL_MS.surely).sort((a, b) => tookMsOf(a) - tookMsOf(b));
  let left = Math.floor(totalOf(quick) / 2);
  const median = left > 0 ? quick.find(({ count }) => (left -= count) <= 0) : undefined;
  return median ? tookMsOf(median) : 0;
}

export interface Ending {
  /** When connections were first cut for good. */
  cutAtMs: number | undefined;
  /** When the first failure ended that no answer followed. */
  downAtMs: number | undefined;
  /** Whether it failed after the pod's last answer, as far as the log's times show. */
  isFinal(this: void, fault: Fault): boolean;
  symptomsOf(this: void, fault: Fault): Symptom[];
}

export function endingOf({ faults, lastAnswerMs }: Life, errorMs: number): Ending {
  // Two times with whole seconds can be this much nearer or farther apart than they seem.
  const doubtMs = 2 * errorMs;
  const isFinal = (fault: Fault): boolean => fault.lastEndMs >= lastAnswerMs - (errorMs > 0 ? doubtMs : TOGETHER_MS);
  const firstEndOf = (found: Fault[]): number => found.reduce((first, it) => Math.min(first, it.lastEndMs), Infinity);
  const final = faults.filter((it) => isFinal(it) && ["no-answer", "dropped", "not-connected"].includes(it.kind));
  const downAtMs = firstEndOf(final.filter((it) => it.lastEndMs >= lastAnswerMs));

  function hadConnection(fault: Fault): boolean {
    const [tookMs, startMs] = [tookMsOf(fault), fault.firstStartMs];
    if (fault.kind !== "no-answer") return fault.kind === "dropped";
    if (tookMs < REFUSAL_MS.atMost || startMs > downAtMs + doubtMs) return false;
    // While a pod answers, its network is up, so a connection to it is made or refused at once.
    if (tookMs < UNREACHABLE_MS.least || startMs + doubtMs <= lastAnswerMs) return true;
    return tookMs > UNREACHABLE_MS.most && startMs <= lastAnswerMs + doubtMs;
  }
  const cutAtMs = firstEndOf(final.filter(hadConnection));
  const refusalMs = usualRefusalMsOf(final) + ROUNDING_MS;

  function ofNoAnswer(fault: Fault): Symptom[] {
    const [tookMs, sinceCutMs] = [tookMsOf(fault), fault.lastEndMs - cutAtMs];
    if (hadConnection(fault)) return ["dropped"];
    if (tookMs <= refusalMs) return ["refused"];
    const isQuick = tookMs < UNREACHABLE_MS.least;
    if (Math.abs(sinceCutMs) <= doubtMs + TOGETHER_MS) {
      if (errorMs === 0 && fault.firstStartMs > cutAtMs) return ["refused"];
      if (errorMs === 0) return fault.firstStartMs < cutAtMs - REFUSAL_MS.surely ? ["dropped"] : ["refused", "dropped"];
      return tookMs < REFUSAL_MS.atMost ? ["refused", "dropped"] : ["dropped"];
    }
    if (isQuick) return ["refused"];
    return sinceCutMs > 0 || fault.firstStartMs > downAtMs + doubtMs ? ["unreachable"] : ["unreachable", "dropped"];
  }

  function symptomsOf(fault: Fault): Symptom[] {
    if (fault.kind === "no-answer") return ofNoAnswer(fault);
    if (fault.kind === "dropped" || fault.kind === "dropped-or-abandoned") return ["dropped"];
    if (fault.kind === "not-connected") return [tookMsOf(fault) < UNREACHABLE_MS.least ? "refused" : "unreachable"];
    if (fault.kind === "app-error") return ["status"];
    if (fault.kind === "app-error-or-dropped")
      return Math.abs(fault.lastEndMs - cutAtMs) <= TOGETHER_MS ? ["dropped"] : ["status"];
    if (fault.firstStartMs + doubtMs < lastAnswerMs) return ["hung"];
    // An exit would have cut it, had it been connected.
    return downAtMs < fault.lastEndMs || fault.firstStartMs > lastAnswerMs + doubtMs
      ? ["unreachable"]
      : ["unreachable", "hung"];
  }

  const known = (atMs: number): number | undefined => (atMs < Infinity ? atMs : undefined);
  return { cutAtMs: known(cutAtMs), downAtMs: known(downAtMs), isFinal, symptomsOf };
}
