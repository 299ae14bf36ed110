import { largest } from "../../basics/tally.js";
import { pathOf } from "../../model/paths.js";
import { protocolOf } from "../../model/protocols.js";
import type { Stream } from "../../model/trial.js";
import { isCounted, type SentRequest, type Request } from "../../record/requests.js";
import { counted, seconds } from "../../text/quantities.js";
import { ofType, type Digest } from "../digest/digest.js";

// A round that fits the machine stays well below both.
const PROBE_DELAY_LIMIT_MS = 500;
export const CONTROL_DELAY_LIMIT_MS = 1000;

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

/** How much longer a request took than the work that it asked for. */
export const delayMsOf = ({ startMs, endMs, workMs }: SentRequest): number => endMs - startMs - workMs;

export function probeOverloads(requests: SentRequest[]): Overload[] {
  return requests
    .filter((request) => isCounted(request) && request.lateMs > PROBE_DELAY_LIMIT_MS)
    .map(({ startMs, lateMs }) => ({
      fromMs: startMs - lateMs,
      toMs: startMs,
      delayMs: lateMs,
      evidence: `the probe fell ${seconds(lateMs)} behind`,
    }));
}

/** k6 drops an iteration where undici would send it late. */
export function droppedIterations({ probe }: Digest): Overload[] {
  const drops = ofType(probe, "dropped");
  const total = drops.reduce((sum, { count }) => sum + count, 0);
  const evidence = `k6 dropped ${counted(total, "iteration")} for want of a free VU, so the load was not held`;
  return drops.map(({ atMs }) => ({ fromMs: atMs, toMs: atMs, delayMs: 0, evidence }));
}

export function controlOverloads(requests: SentRequest[]): Overload[] {
  const late = requests
    .filter((request) => isCounted(request) && (request.error || delayMsOf(request) > CONTROL_DELAY_LIMIT_MS))
    .map((request) => {
      const delayMs = delayMsOf(request);
      const how = request.error ? `failed with ${request.error}` : `was ${seconds(delayMs)} late`;
      const evidence = `a request to an undisrupted pod ${how}`;
      return { fromMs: request.startMs, toMs: request.endMs, delayMs, evidence };
    });
  return [...late, ...probeOverloads(requests)];
}

export function worstDelays(controls: SentRequest[]): { worstProbeDelayMs: number; worstControlDelayMs: number } {
  const own = controls.filter(isCounted);
  return {
    worstProbeDelayMs: largest(own.map(({ lateMs }) => lateMs)),
    worstControlDelayMs: largest(own.map(delayMsOf)),
  };
}

export const isOutOfResources = ({ error = "" }: Request): boolean => OUT_OF_RESOURCES.includes(error);

/** Whether the probe or its nginx failed by itself, for lack of files, ports or connections. */
export function isHarnessFailure(request: Request, stream: Stream | undefined): boolean {
  const { error, answeredByPod } = request;
  if (error === undefined || !stream) return false;
  if (isOutOfResources(request)) return true;
  const { proxy, proxyErrors = {} } = pathOf(stream) ?? {};
  // Whatever a pod does, nginx passes on its answer or a part of it, or gives one of its own statuses.
  if (proxy !== "nginx" || error === "TRUNCATED" || Object.hasOwn(proxyErrors, error)) return false;
  return !(answeredByPod && protocolOf(stream).isStatus(error));
}
