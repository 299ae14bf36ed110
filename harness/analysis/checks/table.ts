import { allRepeats } from "./all-repeats.js";
import { blockingFindings } from "./blocking-findings.js";
import type { Checker, RepeatChecker } from "./checker.js";
import { cleanBaseline } from "./clean-baseline.js";
import { podExits } from "./each-repeat/pod-exits.js";
import { podTraffic } from "./each-repeat/pod-traffic.js";
import { podsReplaced } from "./each-repeat/pods-replaced.js";
import { preStopHook } from "./each-repeat/prestop-hook.js";
import { repeatRecorded } from "./each-repeat/repeat-recorded.js";
import { streamTraffic } from "./each-repeat/stream-traffic.js";
import { apiOutage } from "./excuses/api-outage.js";
import { heldRequest } from "./excuses/held-request.js";
import { overload } from "./excuses/overload.js";
import { rateLimit } from "./excuses/rate-limit.js";
import { watchOutage } from "./excuses/watch-outage.js";
import { gatewayLog } from "./gateway-log.js";
import { k6 } from "./k6.js";
import { lostProbes } from "./lost-probes.js";
import { lostRequests } from "./lost-requests.js";
import { client } from "./protocols/client.js";
import { streamOpen } from "./protocols/stream-open.js";
import { recordFiles } from "./record-files.js";
import { serviceReached } from "./service-reached.js";
import { shutdownTested } from "./shutdown-tested.js";
import { uninterrupted } from "./uninterrupted.js";
import { wholeAnswers } from "./whole-answers.js";
import { workloadReady } from "./workload-ready.js";

type Row = [id: string, checker: Checker] | { eachRepeat: [id: string, checker: RepeatChecker][] };

/** Reports give the reasons in this order. docs/method.md describes each id. */
export const CHECKERS: Row[] = [
  ["lost-requests", lostRequests],
  ["blocking-findings", blockingFindings],
  ["workload-ready", workloadReady],
  ["uninterrupted", uninterrupted],
  ["k6", k6],
  ["record-files", recordFiles],
  ["client", client],
  ["clean-baseline", cleanBaseline],
  {
    eachRepeat: [
      ["repeat-recorded", repeatRecorded],
      ["stream-traffic", streamTraffic],
      ["pods-replaced", podsReplaced],
      ["pod-traffic", podTraffic],
      ["pod-exits", podExits],
      ["prestop-hook", preStopHook],
    ],
  },
  ["all-repeats", allRepeats],
  ["lost-probes", lostProbes],
  ["service-reached", serviceReached],
  ["gateway-log", gatewayLog],
  ["stream-open", streamOpen],
  ["watch-outage", watchOutage],
  ["api-outage", apiOutage],
  ["overload", overload],
  ["rate-limit", rateLimit],
  ["held-request", heldRequest],
  ["whole-answers", wholeAnswers],
  // This one stays last, since it applies only if all the others pass.
  ["shutdown-tested", shutdownTested],
];
