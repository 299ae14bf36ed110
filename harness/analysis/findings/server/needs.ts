/** What a known server still lacks, by how its pods were seen to stop. */
import { stopsGracefully } from "../../../manifests/lint/containers/images.js";
import { isOurStream, keepsAliveToPod } from "../../../model/streams.js";
import type { PreStop } from "../../../model/trial.js";
import type { Request } from "../../../record/requests.js";
import type { Recognised } from "../../../servers/recognise.js";
import { SERVERS } from "../../../servers/table.js";
import type { Termination } from "../../facts/termination.js";
import { TOLERANCE_MS } from "../../facts/tolerances.js";
import type { Evidence } from "../evidence.js";
import { showedNoSign } from "../missed-signal.js";

// A request that came later than this before the signal may still have been in the listener's queue.
const ACCEPT_MS = 200;

export interface Needs {
  signal: boolean;
  drain: boolean;
  keepAlive: boolean;
}

const toldAtMs = ({ outside, closedAtMs = Infinity, toMs }: Termination): number =>
  Math.min(outside?.signalDueAtMs ?? toMs, closedAtMs);

/**
 * While all of a server's workers are busy, a request can wait in the listener's queue for any length of time. That
 * fits if the server answered none that came after it, and was still finishing its requests when this one was lost.
 */
function waitedInQueue(lost: Request, stop: Termination): boolean {
  const answered = [...stop.requests, ...(stop.drain?.counted ?? [])].filter(({ error }) => error === undefined);
  const finishingFromMs = Math.max(toldAtMs(stop) + ACCEPT_MS, lost.endMs - TOLERANCE_MS);
  return (
    answered.every(({ startMs }) => startMs <= lost.startMs + ACCEPT_MS) &&
    answered.some(({ endMs }) => endMs >= finishingFromMs)
  );
}

/** Whether a request that a pod had accepted was lost. One that came after the signal only shows that a wait is missing. */
function cutAccepted({ losses, terminations }: Evidence): boolean {
  return losses.some(({ cause, request, pod }) => {
    const stop = terminations.find((it) => it.pod === pod?.uid);
    const isCut = cause === "cut-in-flight" || cause === "error-while-stopping";
    return (
      isCut && stop !== undefined && request.startMs <= toldAtMs(stop) - ACCEPT_MS && !waitedInQueue(request, stop)
    );
  });
}

const isMost = (terminations: Termination[], has: (stop: Termination) => boolean): boolean =>
  2 * terminations.filter(has).length > terminations.length;

/** `preStop` is the hook of that server's container. */
export function needsOf({ id, container }: Recognised, preStop: PreStop | null, evidence: Evidence): Needs {
  const { terminations, losses, trial, toldToClose } = evidence;
  const server = SERVERS[id];
  const cut = cutAccepted(evidence);
  const drained = !cut && isMost(terminations, (stop) => stop.drain?.seen === "shown" && !showedNoSign(stop));
  const keepsAlive = trial.traffic.streams.some((it) => isOurStream(it) && keepsAliveToPod(it));
  // Under `watch`, no connection goes straight to a pod, so nothing shows how the server ends one.
  const endsThem =
    trial.disruption === "command" ? server.isKeptAliveOff : isMost(terminations, ({ pod }) => toldToClose.has(pod));
  const keepAlive = losses.some(({ cause }) => cause === "idle-close-race") || (keepsAlive && !endsThem);
  const hook = preStop && "exec" in preStop ? preStop.exec.join(" ") : "";
  const isSent = hook.includes(`kill -${server.signal} 1`);
  return {
    signal: server.signal !== undefined && !drained && !isSent && !stopsGracefully(container.image),
    drain: server.cutsByDefault ? !drained || (keepAlive && !server.keepAlive && !server.signal) : cut,
    keepAlive,
  };
}
