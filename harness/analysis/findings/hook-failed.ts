import { sleepSecondsOf } from "../../model/hook-time.js";
import type { Settings } from "../../model/trial.js";
import { graceSecondsOf } from "../facts/termination.js";
import { share, type Rule } from "./evidence.js";
import { CUT_SHORT, outlastedGrace } from "./grace.js";
import { graceFix, podFix } from "./remedy.js";

// On one line, since a message's later lines are shown as quoted output.
function commandOf({ preStop }: Settings): string | undefined {
  return preStop && "exec" in preStop ? preStop.exec.join(" ").replace(/\s+/g, " ").trim() : undefined;
}

export const hookFailed: Rule = (evidence) => {
  const { settings, terminations } = evidence;
  const failed = terminations.filter(({ hookFailedAtMs }) => hookFailedAtMs !== undefined);
  if (failed.length === 0) return undefined;
  const command = commandOf(settings);
  const hook = command === undefined ? "The preStop hook" : `The preStop hook \`${command}\``;
  const message = `${hook} failed in ${share(failed, terminations)}, by the kubelet's FailedPreStopHook events`;
  const tooLong = failed.find((termination) => outlastedGrace(termination, settings));
  if (tooLong) {
    const grace = `the grace period of ${graceSecondsOf(tooLong, settings)} s`;
    return { message: `${message}: it was still running when ${grace} ran out.`, fix: graceFix(evidence) };
  }
  const forced = failed.every(({ step }) => step === "force-delete") && sleepSecondsOf(settings) !== undefined;
  if (forced) return { message: `${message}: a force delete leaves it no time.`, fix: CUT_SHORT["force-delete"].fix };
  return {
    message: `${message}.`,
    fix: podFix(
      "Check that the hook can run in the image and ends in time. To wait, this one needs no program",
      evidence,
    ),
  };
};
