/** Whether a pod's server never got its signal. */
import { isKill } from "../../model/kubernetes/exit.js";
import { exitTimesOf, type Termination } from "../facts/termination.js";
import { isOutOfMemory } from "./evidence.js";

export function missedSignal({ exits, logIsWhole, signalAtMs, hasHandler, isPid1 }: Termination): boolean {
  if (!exits || !logIsWhole || signalAtMs !== undefined) return false;
  // It may have died before the signal was due.
  if (exits.some(isOutOfMemory)) return false;
  // A process with no handler that is not PID 1 also logs no signal, but it dies of it.
  return hasHandler || isPid1 || exits.every(isKill);
}

// A server that has been told to stop usually closes its listener sooner than this.
const STILL_LISTENING_MS = 2000;
const UNTIL_THE_END_MS = 1500;

/** Whether the server still accepted connections when SIGKILL came, well after its signal. */
export function showedNoSign(stop: Termination): boolean {
  const { signalDueAtMs = Infinity, listenedUntilMs = -Infinity } = stop.outside ?? {};
  const kill = exitTimesOf(stop).find(isKill);
  if (!kill || stop.exits?.some(isOutOfMemory)) return false;
  return listenedUntilMs >= kill.fromMs - UNTIL_THE_END_MS && listenedUntilMs - signalDueAtMs >= STILL_LISTENING_MS;
}
