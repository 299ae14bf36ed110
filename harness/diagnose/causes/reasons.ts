/** Each conclusion that the evidence can lead to. One with several causes cannot tell them apart. */
import type { FailureGroup } from "../../model/incident.js";
import type { Cause } from "../../model/result.js";

export interface Reason {
  causes: Cause[];
  belongsTo: FailureGroup["belongsTo"];
  why: string;
}

const reason = (belongsTo: Reason["belongsTo"], causes: Cause[], why: string): Reason => ({ causes, belongsTo, why });

const SIDECAR = "Its sidecar does that when the app does not answer, and the app can do it too.";

export const REASONS = {
  closed: reason(
    "stop",
    ["routed-after-close"],
    "The gateway still sent requests to a pod that had stopped listening.",
  ),
  cut: reason("stop", ["cut-in-flight"], "A stopping pod cut requests in flight, and SIGKILL had not come yet."),
  killed: reason("stop", ["killed"], "Requests were still in flight when the pod's grace period ran out."),
  cutOrKilled: reason(
    "stop",
    ["cut-in-flight", "killed"],
    "A stopping pod cut requests in flight. Its own exit and SIGKILL look the same to a gateway.",
  ),
  closedOrCut: reason(
    "stop",
    ["routed-after-close", "cut-in-flight", "killed"],
    "They failed as a pod stopped, and the log does not show whether they had reached it.",
  ),
  idleClose: reason(
    "stop",
    ["idle-close-race"],
    "A stopping pod closed an idle connection just as the gateway used it.",
  ),
  idleCloseOrError: reason(
    "stop",
    ["error-while-stopping", "idle-close-race"],
    "Traefik logs the same 500 for the app's own error, and for a connection that a stopping pod had just closed.",
  ),
  rejected: reason(
    "stop",
    ["error-while-stopping"],
    "The app itself answered with errors once it was stopping, and not before.",
  ),
  rejectedOrFailing: reason(
    "neither",
    ["app-error", "error-while-stopping"],
    "A pod gave errors before it fell silent. It may have been stopping, or it was replaced because it failed.",
  ),
  sidecarAtOnce: reason(
    "stop",
    ["routed-after-close", "error-while-stopping"],
    `A stopping pod answered 503 at once. ${SIDECAR}`,
  ),
  sidecarLater: reason(
    "stop",
    ["cut-in-flight", "killed", "error-while-stopping"],
    `A stopping pod answered 503 to requests in flight. ${SIDECAR}`,
  ),
  sidecarAtStart: reason("start", ["not-listening-yet", "app-error"], `A new pod answered 503 at first. ${SIDECAR}`),
  nodeLost: reason(
    "stop",
    ["node-unreachable"],
    "The pod never answered again, and its node was then reported as not ready.",
  ),
  closedOrNodeLost: reason(
    "stop",
    ["routed-after-close", "node-unreachable"],
    "A pod fell silent without refusing or cutting a connection, as it does when it is gone, or when its node is.",
  ),
  behindOneAddress: reason(
    "stop",
    ["routed-after-close", "cut-in-flight", "killed"],
    "They failed just after pods were deleted. The log has the address of a node or a Service, and not that of a pod.",
  ),
  notListening: reason("start", ["not-listening-yet"], "The gateway sent requests to a new pod before it listened."),
  newPodSilent: reason("start", [], "A new pod gave no answer at first, though it did not refuse the connection."),
  noPod: reason("stop", ["no-ready-endpoint"], "The old pods had stopped, and the gateway had no other."),
  notRegistered: reason(
    "start",
    ["not-registered-yet"],
    "The old pods had stopped, and the gateway did not use the ready new ones yet.",
  ),
  noPodOrNotRegistered: reason(
    "stop-or-start",
    ["not-registered-yet", "no-ready-endpoint"],
    "The balancer had no target. The log does not show whether a new pod was ready by then.",
  ),
  retriedNearby: reason(
    "stop-or-start",
    [],
    "The gateway tried again while pods stopped or started. Its log names only the last pod that it tried.",
  ),
  retried: reason("neither", [], "The gateway tried again. Its log names only the last pod that it tried."),
  noneReady: reason(
    "neither",
    ["no-ready-endpoint"],
    "The gateway had no pod, though none had stopped. The pods may have failed their readiness probes.",
  ),
  appError: reason(
    "neither",
    ["app-error"],
    "The app itself answered with an error, and no pod's stop accounts for it.",
  ),
  slow: reason("neither", [], "The gateway gave up waiting for a pod that went on answering other requests."),
  crashed: reason(
    "neither",
    [],
    "A container ended while its pod was not being deleted. It crashed, or failed its liveness probe.",
  ),
  cameBack: reason(
    "neither",
    [],
    "The connection failed, but the address answered again. A crash does that, and so does a new pod with the same address, or an app that closes idle connections too soon.",
  ),
  asUsual: reason(
    "neither",
    [],
    "They were among a pod's last requests, but the service loses as many at other times.",
  ),
  neverAnswered: reason("neither", [], "The address never answered in this log. The Service may have the wrong port."),
  stayedDown: reason(
    "neither",
    [],
    "A pod stopped answering, and nothing shows that it was being stopped. It may have crashed.",
  ),
  logEnds: reason("neither", [], "The log ends too soon after them to show whether their pod stopped."),
  gatewaysOwn: reason(
    "neither",
    [],
    "The gateway gave the error by itself while it had pods, as it does for a rate limit or a broken rule.",
  ),
} satisfies Record<string, Reason>;
