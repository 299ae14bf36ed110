import { adviceOnly } from "../../model/fixes/fix.js";
import { sleepSecondsOf } from "../../model/hook-time.js";
import type { Settings } from "../../model/trial.js";
import { graceSecondsOf, type Termination } from "../facts/termination.js";

/** The disruptions that do not wait for the grace period. */
export const CUT_SHORT = {
  "force-delete": { message: "a force delete does not wait for it", fix: adviceOnly("Delete pods without --force") },
  poweroff: {
    message: "the node's shutdown budget had run out",
    fix: adviceOnly("Drain the node first, or raise the kubelet's shutdownGracePeriod"),
  },
};

export function hadGraceRunOut(atMs: number, termination: Termination, settings: Settings): boolean {
  const graceMs = graceSecondsOf(termination, settings) * 1000;
  // drainlab sees a deletion a little after the kubelet does.
  const allowanceMs = Math.min(1000, graceMs / 5);
  return atMs - termination.graceFromMs >= graceMs - allowanceMs;
}

/** The kubelet's event reads the same for a hook that could not start as for one that ended with its container. */
export function outlastedGrace(termination: Termination, settings: Settings): boolean {
  const { hookFailedAtMs, signalAtMs } = termination;
  if (hookFailedAtMs === undefined || !hadGraceRunOut(hookFailedAtMs, termination, settings)) return false;
  // A late event is not enough, since events trail by seconds. SIGTERM follows a hook at once.
  if (signalAtMs !== undefined) return hadGraceRunOut(signalAtMs, termination, settings);
  return (sleepSecondsOf(settings) ?? -1) >= graceSecondsOf(termination, settings);
}
