/** The findings that only lasting streams can have. */
import { adviceOnly } from "../../../model/fixes/fix.js";
import { isKill } from "../../../model/kubernetes/exit.js";
import { largest } from "../../../basics/tally.js";
import { counted, seconds } from "../../../text/quantities.js";
import { exitTimesOf, type Termination } from "../../facts/termination.js";
import { share, type Rule } from "../evidence.js";
import { lostTo } from "../lost.js";
import { handlerFix } from "../remedy.js";

// A server that was killed sooner than this after it began to stop may only have lacked time.
const WAITED_MS = 1000;

const waitedMs = (stop: Termination): number =>
  (exitTimesOf(stop).find(isKill)?.fromMs ?? -Infinity) - (stop.closedAtMs ?? Infinity);

export const streamHeldPod: Rule = (evidence) => {
  const { terminations, losses } = evidence;
  const cut = losses.filter(({ cause, request }) => cause === "killed" && request.phase === "lasting");
  const held = terminations.filter(
    (stop) => waitedMs(stop) >= WAITED_MS && cut.some(({ pod }) => (pod?.uid ?? stop.pod) === stop.pod),
  );
  if (held.length === 0) return undefined;
  return {
    message:
      `Open streams held ${share(held, terminations)} until SIGKILL: the server had stopped listening, and waited up to ` +
      `${seconds(largest(held.map(waitedMs)))} for ${counted(cut.length, "stream")}. No grace period outlasts a stream that never ends.`,
    fix: handlerFix(evidence),
  };
};

export const notResumed = lostTo("not-resumed", ({ requests }) => ({
  message: `${requests} skipped events: the ids did not go on from the last one that the client had.`,
  fix: adviceOnly(
    "Keep recent events where every pod can read them, and begin each stream with those after its Last-Event-ID",
  ),
}));
