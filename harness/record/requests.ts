import type { RequestPhase } from "./entries.js";

/** What the probe knows of a request, ended or not. Times are the cluster's. */
export interface SentRequest {
  id: string;
  repeat: number;
  stream: number;
  phase: RequestPhase;
  startMs: number;
  endMs: number;
  lateMs: number;
  workMs: number;
  error?: string;
}

/** A request that has ended, with all that the sources know of it. A new field needs a column in the request table. */
export interface Request extends SentRequest {
  /** The pod that answered it, or that logged it. */
  pod: string | undefined;
  /** When that pod logged it. */
  arrivedMs: number | undefined;
  /** The answer is known to be a pod's, and not one that a proxy made up. */
  answeredByPod: boolean;
  /** Whether it had a connection to a pod, the probe's own or a proxy's. Only a proxy's log makes this false. */
  connected: boolean | undefined;
  /** The probe's own port, if it connected or tried to connect straight to a Service. */
  port: number | undefined;
  /** The `address:port` that the `ingress` path or the gateway picked, or "" if it had none. */
  target: string | undefined;
  /** The gateway's pod that logged it. */
  gatewayPod: string | undefined;
  /** When a lasting stream had its first sign of life. */
  openedMs: number | undefined;
  /** How the server ended it, if a client loses nothing by that. */
  notLost: string | undefined;
  /** The request before it on the same kept-alive connection. */
  previous: Request | undefined;
}

/** Warm-up requests are never counted. A held request is counted only once the analysis gives it another phase. */
export function isCounted(request: SentRequest): boolean {
  return request.phase !== "warm-up" && request.phase !== "held" && request.phase !== "turned-away";
}
