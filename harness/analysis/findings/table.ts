import { changesVersion, stepsOf, type VersionStep } from "../../model/disruptions.js";
import { printed, type Fix } from "../../model/fixes/fix.js";
import type { Finding } from "../../model/result.js";
import type { FindingId } from "../../model/trial.js";
import type { Examined } from "../causes/excuses.js";
import { cutInFlight, idleCloseRace, killed } from "./cut-off.js";
import { drainBlocked } from "./drain-blocked.js";
import { endpointsStayedReady } from "./endpoints-stayed-ready.js";
import { evidenceOf, evidenceUnder, type Evidence, type Rule } from "./evidence.js";
import { gatewayRestarted } from "./gateway-restarted.js";
import { hookFailed } from "./hook-failed.js";
import { nodeUnreachable, noReadyEndpoint, notListeningYet, notRegisteredYet, routedAfterClose } from "./misrouted.js";
import { notResumed, streamHeldPod } from "./protocols/streams.js";
import { rolloutStalled } from "./rollout-stalled.js";
import { sidecarStoppedFirst } from "./sidecar-stopped-first.js";
import { sigkill } from "./sigkill.js";
import { signalIgnored } from "./signal-ignored.js";
import { appError, errorWhileStopping, unexplained } from "./wrong-answers.js";

// The root cause comes before what follows from it.
const RULES: Record<FindingId, Rule> = {
  "signal-ignored": signalIgnored,
  "stream-held-pod": streamHeldPod,
  sigkill,
  "hook-failed": hookFailed,
  "rollout-stalled": rolloutStalled,
  "drain-blocked": drainBlocked,
  "endpoints-stayed-ready": endpointsStayedReady,
  "sidecar-stopped-first": sidecarStoppedFirst,
  killed,
  "cut-in-flight": cutInFlight,
  "no-ready-endpoint": noReadyEndpoint,
  "routed-after-close": routedAfterClose,
  "idle-close-race": idleCloseRace,
  "node-unreachable": nodeUnreachable,
  "gateway-restarted": gatewayRestarted,
  "not-listening-yet": notListeningYet,
  "not-registered-yet": notRegisteredYet,
  "error-while-stopping": errorWhileStopping,
  "not-resumed": notResumed,
  "app-error": appError,
  unexplained,
};

/** A finding, and its fix as data. `under` is the step of an upgrade that it is about. */
export interface Fixable {
  finding: Finding;
  fix: Fix;
  under?: VersionStep;
}

export function findingsOf(examined: Examined): Fixable[] {
  const steps = stepsOf(examined.trial.disruption).filter(changesVersion);
  if (steps.length === 0) return findingsIn(evidenceOf(examined));
  return steps.flatMap((step) =>
    findingsIn(evidenceUnder(step, examined)).map(({ finding, fix }) => ({
      finding: steps.length > 1 ? { ...finding, step } : finding,
      fix,
      under: step,
    })),
  );
}

function findingsIn(evidence: Evidence): Fixable[] {
  return Object.entries(RULES).flatMap(([id, rule]) => {
    const found = rule(evidence);
    if (!found) return [];
    const { severity = "error", message, fix } = found;
    return { finding: { id: id as FindingId, severity, message, ...printed(fix) }, fix };
  });
}
