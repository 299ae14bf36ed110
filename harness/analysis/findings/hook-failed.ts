import type { Settings } from "../../scenario/trial.js";
import { sleepSecondsOf } from "../hook-time.js";
import type { Termination } from "../terminations.js";
import { share, type Rule } from "./evidence.js";
import { CUT_SHORT, graceSecondsOf, hadGraceRunOut, SHORTEN_HOOK } from "./grace.js";

// On one line, since a message's later lines are shown as quoted output.
function commandOf({ preStop }: Settings): string | undefined {
  return preStop && "exec" in preStop ? preStop.exec.join(" ").replace(/\s+/g, " ").trim() : undefined;
}

/** The kubelet's event reads the same for a hook that could not start as for one that ended with its container. */
function outlastedGrace(termination: Termination, settings: Settings): boolean {
  const { hookFailedAtMs, signalAtMs } = termination;
  if (hookFailedAtMs === undefined || !hadGraceRunOut(hookFailedAtMs, termination, settings)) return false;
  // A late event is not enough, since events trail by seconds. SIGTERM follows a hook at once.
  if (signalAtMs !== undefined) return hadGraceRunOut(signalAtMs, termination, settings);
  return (sleepSecondsOf(settings) ?? -1) >= graceSecondsOf(termination, settings);
}

export const hookFailed: Rule = ({ settings, terminations }) => {
  const failed = terminations.filter(({ hookFailedAtMs }) => hookFailedAtMs !== undefined);
  if (failed.length === 0) return undefined;
  const command = commandOf(settings);
  const hook = command === undefined ? "The preStop hook" : `The preStop hook \`${command}\``;
  const message = `${hook} failed in ${share(failed, terminations)}, by the kubelet's FailedPreStopHook events`;
  const tooLong = failed.find((termination) => outlastedGrace(termination, settings));
  if (tooLong) {
    const grace = `the grace period of ${graceSecondsOf(tooLong, settings)} s`;
    return { message: `${message}: it was still running when ${grace} ran out.`, fix: SHORTEN_HOOK };
  }
  const forced = failed.every(({ step }) => step === "force-delete") && sleepSecondsOf(settings) !== undefined;
  if (forced) return { message: `${message}: a force delete leaves it no time.`, fix: CUT_SHORT["force-delete"].fix };
  return {
    message: `${message}.`,
    fix: "Check that the hook can run in the image and ends in time. To wait, this needs no program: preStop: { sleep: { seconds: 5 } }",
  };
};
