import type { Settings } from "../../scenario/trial.js";
import type { Termination } from "../terminations.js";

export const RAISE_GRACE = "Raise terminationGracePeriodSeconds above the hook's time plus the drain's.";
export const SHORTEN_HOOK =
  "Shorten the hook, or raise terminationGracePeriodSeconds above the hook's time plus the drain's.";

/** The disruptions that do not wait for the grace period. */
export const CUT_SHORT = {
  "force-delete": { message: "a force delete does not wait for it", fix: "Delete pods without --force." },
  poweroff: {
    message: "the node's shutdown budget had run out",
    fix: "Drain the node first, or raise the kubelet's shutdownGracePeriod.",
  },
};

/** The pod's own, which a patch may have changed. */
export function graceSecondsOf(termination: Termination, settings: Settings): number {
  return termination.graceSeconds ?? settings.graceSeconds;
}

export function hadGraceRunOut(atMs: number, termination: Termination, settings: Settings): boolean {
  const graceMs = graceSecondsOf(termination, settings) * 1000;
  // We see a deletion a little after the kubelet does.
  const allowanceMs = Math.min(1000, graceMs / 5);
  return atMs - termination.graceFromMs >= graceMs - allowanceMs;
}
