import type { Stream } from "../../model/trial.js";
import { isCounted, type SentRequest, type Request } from "../../record/requests.js";
import { largest } from "../../tally.js";
import { counted, seconds } from "../../text/quantities.js";
import type { Digest } from "../digest/digest.js";

// A round that fits the machine stays well below both.
const PROBE_DELAY_LIMIT_MS = 500;
const CONTROL_DELAY_LIMIT_MS = 1000;

const OUT_OF_RESOURCES = ["EMFILE", "ENFILE", "ENOMEM", "ENOBUFS", "EADDRNOTAVAIL", "EADDRINUSE"];
// Whatever a pod does, nginx passes on its answer, or half of it, or gives one of these statuses.
const UPSTREAM_FAILURES = ["502", "503", "504", "TRUNCATED"];

export interface Span {
  fromMs: number;
  toMs: number;
}

/** A time during which the harness or the machine, and not the workload, was in trouble. */
export interface Overload extends Span {
  delayMs: number;
  evidence: string;
}

const controlDelayMs = ({ startMs, endMs, workMs }: SentRequest): number => endMs - startMs - workMs;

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
  const drops = probe.filter((entry) => entry.type === "dropped");
  const total = drops.reduce((sum, { count }) => sum + count, 0);
  const evidence = `k6 dropped ${counted(total, "iteration")} for want of a free VU, so the load was not held`;
  return drops.map(({ atMs }) => ({ fromMs: atMs, toMs: atMs, delayMs: 0, evidence }));
}

export function controlOverloads(requests: SentRequest[]): Overload[] {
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

export function worstDelays(controls: SentRequest[]): { worstProbeDelayMs: number; worstControlDelayMs: number } {
  const own = controls.filter(isCounted);
  return {
    worstProbeDelayMs: largest(own.map(({ lateMs }) => lateMs)),
    worstControlDelayMs: largest(own.map(controlDelayMs)),
  };
}

/** Whether the probe or nginx failed by itself, out of files, ports or connections. */
export function isHarnessFailure({ error, answeredByPod }: Request, { via }: Stream): boolean {
  if (error === undefined) return false;
  if (OUT_OF_RESOURCES.includes(error)) return true;
  if (!(via === "proxy" || via === "ingress") || UPSTREAM_FAILURES.includes(error)) return false;
  return !(answeredByPod && /^\d+$/.test(error));
}
