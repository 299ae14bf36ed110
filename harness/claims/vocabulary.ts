import { isKill } from "../model/kubernetes/exit.js";
import { seconds } from "../text/quantities.js";
import { known, NotChecked, provided } from "./claim.js";
import type { PodPlan } from "./lab.js";
import type { PodStory, Seen } from "./seen.js";

/** A server that logs SIGTERM, and then serves on until it is killed. */
export const STUBBORN: PodPlan = { onSignal: "drain", lameDuckSeconds: 3600 };

export function wasKilled(pod: PodStory, container?: string): boolean {
  return isKill(pod.exit(container));
}

/** For a check that means nothing unless the signal came. */
export function sigtermMs(pod: PodStory): number {
  return known(pod.signalMs() ?? undefined, `SIGTERM in ${pod.name}`);
}

/** The request that the steps sent, if it was the pod's shutdown that decided its fate. */
export function requestInFlight(pod: PodStory): ReturnType<PodStory["request"]> {
  const request = pod.request();
  provided(request.endMs >= sigtermMs(pod), `The request to ${pod.name} had ended before SIGTERM came.`);
  return request;
}

export function signalInWords(pod: PodStory): string {
  const ms = pod.signalMs();
  return ms === null ? "saw no SIGTERM" : `saw SIGTERM at ${seconds(ms)}`;
}

export function exitInWords(pod: PodStory, container?: string): string {
  const { code, ms } = pod.exit(container);
  return `${wasKilled(pod, container) ? "was killed" : `exited with ${code}`} at ${seconds(ms)}`;
}

/** The seconds that a poweroff gives ordinary pods, and then critical ones. The claims' own pods need room in both. */
export function windowsOf(seen: Seen): { ordinary: number; critical: number } {
  const [ordinary, critical] = [Number(seen.mark("ordinary-window").value), Number(seen.mark("critical-window").value)];
  if (ordinary >= 10 && critical >= 2) return { ordinary, critical };
  throw new NotChecked(
    `The kubelet gives ordinary pods ${ordinary} s and critical ones ${critical} s, and this check needs at least 10 s and 2 s.`,
  );
}
