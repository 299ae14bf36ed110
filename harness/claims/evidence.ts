/** Helpers with which claims read the record and word their evidence. */
import { isKill } from "../model/kubernetes/exit.js";
import { seconds } from "../text/quantities.js";
import type { PodHistory, ClaimRecord } from "./claim-record.js";
import { known, provided } from "./claim.js";
import type { PodPlan } from "./lab.js";

/** A server that logs SIGTERM, and then serves on until it is killed. */
export const STUBBORN: PodPlan = { onSignal: "drain", lameDuckSeconds: 3600 };

export function wasKilled(pod: PodHistory, container?: string): boolean {
  return isKill(pod.exit(container));
}

/** When SIGTERM came. If it never did, the claim is null. */
export function sigtermMs(pod: PodHistory): number {
  return known(pod.signalMs() ?? undefined, `SIGTERM in ${pod.name}`);
}

/** The request that the steps sent. If it ended before SIGTERM came, the claim is null. */
export function requestInFlight(pod: PodHistory): ReturnType<PodHistory["request"]> {
  const request = pod.request();
  provided(request.endMs >= sigtermMs(pod), `The request to ${pod.name} had ended before SIGTERM came.`);
  return request;
}

export function requestInWords(pod: PodHistory): string {
  const { error, endMs } = requestInFlight(pod);
  return `${error ? `failed with ${error}` : "was answered"} at ${seconds(endMs)}`;
}

export function signalInWords(pod: PodHistory): string {
  const ms = pod.signalMs();
  return ms === null ? "saw no SIGTERM" : `saw SIGTERM at ${seconds(ms)}`;
}

export function exitInWords(pod: PodHistory, container?: string): string {
  const { code, ms } = pod.exit(container);
  return `${wasKilled(pod, container) ? "was killed" : `exited with ${code}`} at ${seconds(ms)}`;
}

/** The seconds that a poweroff gives ordinary pods, then critical ones. If they are too few, the claim is null. */
export function windowsOf(seen: ClaimRecord): { ordinary: number; critical: number } {
  const [ordinary, critical] = [Number(seen.mark("ordinary-window").value), Number(seen.mark("critical-window").value)];
  const given = `The kubelet gives ordinary pods ${ordinary} s and critical ones ${critical} s`;
  provided(ordinary >= 10 && critical >= 2, `${given}, and this check needs at least 10 s and 2 s.`);
  return { ordinary, critical };
}
