import type { Stream } from "../scenario/trial.js";
import { isCounted, largest, type Request } from "./requests.js";
import { seconds } from "./wording.js";

// A round that fits the machine stays well below both.
const PROBE_DELAY_LIMIT_MS = 500;
const CONTROL_DELAY_LIMIT_MS = 1000;

// A stall leaves routes and shutdowns behind for a while, and a delay is noticed only when it ends.
const AFTERMATH_MS = 10_000;
const FOREWARNING_MS = 2000;

const OUT_OF_RESOURCES = ["EMFILE", "ENFILE", "ENOMEM", "ENOBUFS", "EADDRNOTAVAIL", "EADDRINUSE"];

export interface Span {
  fromMs: number;
  toMs: number;
}

/** A time during which the harness or the machine, and not the workload, was in trouble. */
export interface Overload extends Span {
  delayMs: number;
  evidence: string;
}

const controlDelayMs = ({ startMs, endMs, workMs }: Request): number => endMs - startMs - workMs;

export function probeOverloads(requests: Request[]): Overload[] {
  return requests
    .filter((request) => isCounted(request) && request.lateMs > PROBE_DELAY_LIMIT_MS)
    .map(({ startMs, lateMs }) => ({
      fromMs: startMs - lateMs,
      toMs: startMs,
      delayMs: lateMs,
      evidence: `the probe fell ${seconds(lateMs)} behind`,
    }));
}

export function controlOverloads(requests: Request[]): Overload[] {
  const suffered = requests
    .filter((request) => isCounted(request) && (request.error || controlDelayMs(request) > CONTROL_DELAY_LIMIT_MS))
    .map((request) => {
      const delayMs = controlDelayMs(request);
      const how = request.error ? `failed with ${request.error}` : `was ${seconds(delayMs)} late`;
      return {
        fromMs: request.startMs,
        toMs: request.endMs,
        delayMs,
        evidence: `a request to an undisrupted pod ${how}`,
      };
    });
  return [...suffered, ...probeOverloads(requests)];
}

export function worstDelays(controls: Request[]): { worstProbeDelayMs: number; worstControlDelayMs: number } {
  const counted = controls.filter(isCounted);
  return {
    worstProbeDelayMs: largest(counted.map(({ lateMs }) => lateMs)),
    worstControlDelayMs: largest(counted.map(controlDelayMs)),
  };
}

/** Whether the probe or nginx failed by itself, out of files, ports or connections. */
export function isHarnessFailure({ error, answeredByNginx }: Request, { via }: Stream): boolean {
  if (error === undefined) return false;
  if (OUT_OF_RESOURCES.includes(error)) return true;
  if (via === "service") return false;
  // Whatever a pod does, nginx answers with a status or passes on half a body. Its own 502, 503 and 504 are the pod's doing.
  return error === "500" ? answeredByNginx : !/^\d+$/.test(error) && error !== "TRUNCATED";
}

/** The worst overload that could have caused something that happened during `span`. */
export function overloadAround(overloads: Overload[], span: Span): Overload | undefined {
  let worst: Overload | undefined;
  for (const overload of overloads) {
    const isNear = overload.fromMs - FOREWARNING_MS <= span.toMs && span.fromMs <= overload.toMs + AFTERMATH_MS;
    if (isNear && overload.delayMs > (worst?.delayMs ?? -Infinity)) worst = overload;
  }
  return worst;
}
