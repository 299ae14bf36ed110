import { sleep, waitFor } from "../../basics/wait.js";
import { dropStaleRoutes } from "../../cluster/nodes/conntrack.js";
import { uidOf } from "../../model/kubernetes/object-status.js";
import { livePods } from "../../observe/namespace.js";
import type { Settlement } from "../../record/entries.js";
import { unfinished, type DisruptionTarget } from "../disruption.js";
import { areGone, discardPod } from "../pods.js";

// Kubernetes takes 50 s to notice a dead node, and a request that went there takes 24 s to time out.
export const RECOVERY_SECONDS = 180;
// If a node never reports that a pod stopped, the pod stays ready until it is evicted five minutes into the shutdown.
export const WITHDRAWAL_SECONDS = 420;
// kube-proxy needs a moment to follow an endpoint's withdrawal, and the probe's status is a moment old.
const CATCH_UP_MS = 3000;

/** Pod objects stay on a node that is off, so this waits until their endpoints are withdrawn and traffic is clean. */
export async function untilRoutedAround(target: DisruptionTarget, victims: string[]): Promise<Settlement> {
  const { cluster, trial, view, recorder, service, signal } = target;
  const addresses = victims.flatMap((uid) => view.pods.get(uid)?.status?.podIP ?? []);
  const until = (test: () => boolean, seconds = RECOVERY_SECONDS): Promise<boolean | undefined> =>
    waitFor(test, { timeoutMs: seconds * 1000, signal });
  const gaveUp = (what: string, seconds = RECOVERY_SECONDS): Settlement => unfinished(`${what} after ${seconds} s.`);

  const areWithdrawn = (): boolean => !view.endpoints.some(({ pod, ready }) => ready && victims.includes(pod ?? ""));
  if (!(await until(areWithdrawn, WITHDRAWAL_SECONDS))) {
    return gaveUp("The endpoints of the node's pods were still ready", WITHDRAWAL_SECONDS);
  }
  if (trial.outOfService && !(await until(() => areGone(target, victims)))) {
    return gaveUp("Despite the out-of-service taint, the node's pods were still there");
  }
  await Promise.all([target.windDown(), sleep(CATCH_UP_MS, signal)]);
  // With no replica elsewhere, nothing answers until the node is back or its pod is evicted after five minutes.
  const isClean = (): boolean => target.trafficIsClean() || livePods(view).every((pod) => victims.includes(uidOf(pod)));
  if (!(await until(isClean))) return gaveUp("Requests were still failing");

  // This comes last: deleting the entry of a connection still being tried would reroute it and hide its failure.
  let count = 0;
  for (const pod of addresses) count += await dropStaleRoutes(cluster, target.probeNodes, { service, pod }, signal);
  if (addresses.length > 0) recorder.write("harness", { type: "routes-dropped", count });
  return { outcome: "settled" };
}

/** The victims have ended, or would start again with a log that can no longer be read from its first line. */
export async function removeVictims(target: DisruptionTarget, victims: string[]): Promise<void> {
  const { cluster, namespace, view, signal } = target;
  for (const name of victims.flatMap((uid) => view.pods.get(uid)?.metadata?.name ?? [])) {
    await discardPod(cluster.api, namespace, name);
  }
  await waitFor(() => !livePods(view).some((pod) => victims.includes(uidOf(pod))), { timeoutMs: 20_000, signal });
}
