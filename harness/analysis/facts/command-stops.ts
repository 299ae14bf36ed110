/** How pods stop under the command of `watch`, which can do anything to them without telling drainlab. */
import { isPodStop } from "../../model/kubernetes/kubelet-events.js";
import type { KubernetesEntry, Stamped } from "../../record/entries.js";
import type { Span } from "./overload.js";

type Entry<Type> = Stamped<KubernetesEntry & { type: Type }>;
export type PodState = Entry<"pod">;

/** From when a pod began to stop until its last relevant state, by the harness's clock. */
export interface StopSpan extends Span {
  last: PodState;
  gone: boolean;
  validUntilMs: number;
  /** The kubelet stopped it with no deletion, as it does when its node shuts down. */
  byKubelet?: boolean;
}

// Pods and events come by separate watches, so a deletion can be seen after the event that it led to.
const DELETION_TRAILS_MS = 3000;

const hasEnded = ({ phase }: PodState): boolean => phase === "Succeeded" || phase === "Failed";
const isDeleted = ({ deleting, gone }: PodState): boolean => deleting || gone;
const restartsOf = ({ containers }: PodState): number => containers.reduce((sum, { restarts }) => sum + restarts, 0);

/** The kubelet gives other reasons for an eviction or a deadline. A node that went off may have given none. */
export const isOfNodeShutdown = ({ reason = "Terminated" }: PodState): boolean => reason === "Terminated";

/** A command can stop any pod that serves, even one that it started. */
export function servedAfter(states: PodState[], commandAtMs: number): boolean {
  const wasOver = states.some((state) => state.atMs < commandAtMs && (isDeleted(state) || hasEnded(state)));
  return !wasOver && states.some(({ ready }) => ready);
}

/**
 * A node's shutdown deletes nothing. The kubelet's event shows that a pod began to stop, and the pod's phase that it
 * ended, but the node can be off before either is sent. Undefined for a pod that was deleted first, or never stopped.
 */
export function stopByKubelet(states: PodState[], events: Entry<"event">[], commandAtMs: number): StopSpan | undefined {
  const killing = events.find((event) => event.atMs >= commandAtMs && isPodStop(event));
  const deletedAtMs = states.find(isDeleted)?.atMs ?? Infinity;
  const ended = states.find((state) => hasEnded(state) && state.atMs < deletedAtMs);
  const toldAtMs = killing && killing.atMs < deletedAtMs - DELETION_TRAILS_MS ? killing.atMs : undefined;
  if (!ended && toldAtMs === undefined) return undefined;

  const signAtMs = Math.min(killing?.atMs ?? Infinity, ended?.atMs ?? Infinity);
  const before = states.filter(({ atMs }) => atMs <= signAtMs);
  // A node that is shutting down is not Ready, which takes its pods out of the Service before their turn has come.
  const unready = before[before.findLastIndex(({ ready }) => ready) + 1];
  const fromMs = Math.max(commandAtMs, unready?.atMs ?? signAtMs);
  // What the pod does once its node is back says nothing about how it stopped.
  const restarts = Math.max(0, ...before.map(restartsOf));
  const validUntilMs = (states.find((state) => restartsOf(state) > restarts)?.atMs ?? Infinity) - 1;
  const last = ended && ended.atMs <= validUntilMs ? ended : states.findLast(({ atMs }) => atMs <= validUntilMs);
  return last && { fromMs, toMs: Math.max(signAtMs, last.atMs), last, gone: true, validUntilMs, byKubelet: true };
}

/**
 * When the pod's endpoint stopped being ready for good. `wasDropped` is true if it was taken off the list, which a
 * changed selector does to old pods long before they stop.
 */
export function lastWithdrawalOf(
  pod: string,
  lists: Entry<"endpoints">[],
): { atMs: number; wasDropped: boolean } | undefined {
  const lastReady = lists.findLastIndex(({ endpoints }) => endpoints.some((it) => it.pod === pod && it.ready));
  const next = lastReady < 0 ? undefined : lists[lastReady + 1];
  return next && { atMs: next.atMs, wasDropped: !next.endpoints.some((it) => it.pod === pod) };
}
