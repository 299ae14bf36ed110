import type { Fix } from "../../model/fixes/fix.js";
import { isPooled, routesEachRequest } from "../../model/streams.js";
import type { Request } from "../../record/requests.js";
import { counted, seconds } from "../../text/quantities.js";
import type { Termination } from "../facts/termination.js";
import { share, type Rule } from "./evidence.js";

export const DRAIN_FIRST: Fix = {
  advice: "Drain the node before it powers off",
  changes: [{ where: "in a terminal", code: "kubectl drain NODE --ignore-daemonsets" }],
  isOneLine: true,
};

// A deleted pod's endpoint is withdrawn within this time, so an earlier request would have gone to it anyway.
const USUAL_WITHDRAWAL_MS = 1000;

// The kubelet's last report can reach us after its node is off.
const LAST_REPORT_MS = 5000;

const outlivedNode = ({ toMs, withdrawnAtMs = toMs }: Termination): boolean => withdrawnAtMs > toMs + LAST_REPORT_MS;

export const endpointsStayedReady: Rule = ({ trial, terminations, losses }) => {
  const poweredOff = terminations.filter(({ step }) => step === "poweroff");
  const wasMisrouted = ({ startMs, pod }: Request, termination: Termination): boolean =>
    (pod ?? termination.pod) === termination.pod &&
    startMs > termination.fromMs + USUAL_WITHDRAWAL_MS &&
    startMs <= (termination.withdrawnAtMs ?? -Infinity);
  const misrouted = losses
    .map(({ request }) => request)
    .filter(({ stream }) => routesEachRequest(trial.traffic.streams[stream]))
    .filter((request) => poweredOff.some((termination) => wasMisrouted(request, termination)));
  const affected = poweredOff.filter((termination) => misrouted.some((request) => wasMisrouted(request, termination)));
  if (affected.length === 0) return undefined;
  const kinds = trial.traffic.streams.some(isPooled) ? "new or pooled" : "new";
  const longestMs = Math.max(...affected.map(({ fromMs, withdrawnAtMs = fromMs }) => withdrawnAtMs - fromMs));
  return {
    message:
      `A node shutdown does not delete its pods, so the endpoints of ${share(affected, poweredOff)} stayed ready for up to ` +
      `${seconds(longestMs)} of it. ${counted(misrouted.length, "request")} on ${kinds} connections failed in that time.` +
      (affected.some(outlivedNode)
        ? " The node went off before its kubelet had reported the pod's end, and such a pod stays ready until it is evicted."
        : ""),
    fix: DRAIN_FIRST,
  };
};
