import { groupBy } from "../../basics/tally.js";
import { stopsNode } from "../../model/disruptions.js";
import { isKill } from "../../model/kubernetes/exit.js";
import { isOurStream, isSteady } from "../../model/streams.js";
import type { Stream } from "../../model/trial.js";
import type { ContainerState, HarnessEntry, KubernetesEntry, Stamp, Stamped } from "../../record/entries.js";
import { isCounted } from "../../record/requests.js";
import { ofType, type Digest } from "../digest/digest.js";
import { noLines, readPodLog } from "../digest/pod-log.js";
import {
  stopByKubelet,
  isOfNodeShutdown,
  lastWithdrawalOf,
  servedAfter,
  type StopSpan,
  type PodState,
} from "./command-stops.js";
import type { RoundFacts } from "./round.js";
import { cameJustBefore, type Exit, type Termination } from "./termination.js";

// A node's last report can arrive after the node is off. drainlab never brings a node back this soon.
const LAST_REPORT_MS = 2000;
const CRITICAL_PRIORITY = 2_000_000_000;

type Injection = Stamped<HarnessEntry & { type: "injected" }>;

export function terminationsOf(digest: Digest, round: RoundFacts, streams: Stream[]): Termination[] {
  const { harness, kubernetes, requests, logs } = digest;
  const statesByPod = groupBy(ofType(kubernetes, "pod"), ({ pod }) => pod);
  const eventsByPod = groupBy(ofType(kubernetes, "event"), ({ object }) => object);
  const runtimeExitsByPod = groupBy(ofType(kubernetes, "container-exit"), ({ pod }) => pod);
  const endpointLists = ofType(kubernetes, "endpoints");
  const requestsByPod = groupBy(requests, ({ pod }) => pod);
  const followed = new Set(harness.flatMap((entry) => (entry.type === "log-ended" ? entry.pod : [])));

  function terminationOf(pod: string, injection: Injection): Termination | [] {
    const { repeat, step } = injection;
    const [states, allEvents] = [statesByPod.get(pod) ?? [], eventsByPod.get(pod) ?? []];
    const byCommand = step === "command";
    const span =
      (byCommand ? stopByKubelet(states, allEvents, injection.atMs) : undefined) ??
      stopSpanOf(states, injection, round);
    if (!span) return [];
    const { last, gone, validUntilMs, byKubelet } = span;
    const offsetMs = round.clockOffsetsMs.get(repeat) ?? 0;
    const fromMs = span.fromMs + offsetMs;
    // A container can also stop before the disruption, and again when its node is back.
    const isOfThisStop = ({ atMs }: Stamp): boolean => atMs >= injection.atMs && atMs <= validUntilMs;
    const exits = exitsOf(
      runningOf(last, states, fromMs - offsetMs),
      (runtimeExitsByPod.get(pod) ?? []).filter(isOfThisStop),
    );
    const lastWithdrawal = byCommand ? lastWithdrawalOf(pod, endpointLists) : undefined;
    const servedUntilMs = Math.min(fromMs, lastWithdrawal?.wasDropped ? lastWithdrawal.atMs + offsetMs : Infinity);
    const withdrawal =
      lastWithdrawal ??
      endpointLists.find(
        ({ atMs, endpoints }) =>
          atMs >= injection.atMs && !endpoints.some((endpoint) => endpoint.pod === pod && endpoint.ready),
      );
    const events = allEvents.filter(({ atMs }) => atMs <= validUntilMs);
    const killing = events.filter(isOfThisStop).find(({ reason }) => reason === "Killing");
    const isCritical = (last.priority ?? 0) >= CRITICAL_PRIORITY;
    const waitedItsTurn = byKubelet || (step === "poweroff" && isCritical);
    const hookFailure = events.find(({ reason }) => reason === "FailedPreStopHook");
    const own = requestsByPod.get(pod) ?? [];
    const counted = own.filter(isCounted);
    const end = { wasFollowed: followed.has(pod), wasClean: exits?.every(({ code }) => code === 0) ?? false };
    return {
      pod,
      name: last.name,
      repeat,
      step,
      fromMs,
      gone,
      exits,
      isCritical,
      hook: last.hook,
      ...(byKubelet && isOfNodeShutdown(last) && { byNodeShutdown: true }),
      // After a force delete, the process outlives its object.
      toMs: Math.max(span.toMs + offsetMs, ...(exits ?? []).map(({ atMs = 0 }) => atMs)),
      graceSeconds: last.graceSeconds,
      graceFromMs: waitedItsTurn && killing ? killing.atMs + offsetMs : fromMs,
      withdrawnAtMs: withdrawal && withdrawal.atMs + offsetMs,
      requests: counted,
      // A request that goes straight to the pod does not show that clients reach it. The `client` check covers a client.
      reached:
        !streams.some(isOurStream) ||
        counted.some(
          ({ stream, startMs, endMs }) =>
            isSteady(streams[stream]) && cameJustBefore(startMs, endMs, fromMs, servedUntilMs),
        ),
      hasEvents: hookFailure !== undefined || killing !== undefined,
      killingAtMs: killing && killing.atMs + offsetMs,
      hookFailedAtMs: hookFailure && hookFailure.atMs + offsetMs,
      ...readPodLog(logs.get(pod) ?? noLines(), own, end),
    };
  }

  function victimsOf({ step, victims, atMs }: Injection): string[] {
    if (step !== "command") return victims;
    return [...statesByPod].flatMap(([pod, states]) => (servedAfter(states, atMs) ? pod : []));
  }

  return ofType(harness, "injected").flatMap((entry) => victimsOf(entry).flatMap((pod) => terminationOf(pod, entry)));
}

/** The pod's containers, without the init containers that had already succeeded while it was ready. */
function runningOf(last: PodState, states: PodState[], untilMs: number): ContainerState[] {
  const serving = states.findLast(({ ready, deleting, atMs }) => ready && !deleting && atMs <= untilMs);
  const isDone = (name: string): boolean =>
    serving?.containers.some((it) => it.name === name && it.exit?.code === 0) ?? false;
  return last.containers.filter(({ name }) => !isDone(name));
}

/** Returns undefined for a victim that never began to stop. */
function stopSpanOf(states: PodState[], { repeat, step, node }: Injection, round: RoundFacts): StopSpan | undefined {
  if (!stopsNode(step)) {
    const stopping = states.filter(({ deleting, gone }) => deleting || gone);
    const [first, last] = [stopping[0], stopping.at(-1)];
    return first && last && { fromMs: first.atMs, toMs: last.atMs, last, gone: last.gone, validUntilMs: Infinity };
  }
  const [fromMs, offMs] = [round.nodeActedAtMs(repeat, step), round.nodeActedAtMs(repeat, "off")];
  if (fromMs === undefined) return undefined;
  // What the node reports once it is back says nothing about how the pod stopped.
  const validUntilMs = (offMs ?? Infinity) + LAST_REPORT_MS;
  const last = states.findLast(({ atMs }) => atMs <= validUntilMs);
  if (!last || last.node !== node) return undefined;
  return { fromMs, toMs: offMs ?? fromMs, last, gone: offMs !== undefined, validUntilMs };
}

function exitsOf(
  containers: ContainerState[],
  fromRuntime: (KubernetesEntry & { type: "container-exit" })[],
): Exit[] | undefined {
  const exits = containers.flatMap(({ name, exit }): Exit | [] => {
    // The kubelet reports 137 for a container that it has lost track of, however that ended.
    const reported = exit?.reason === "ContainerStatusUnknown" ? undefined : exit;
    const seen = fromRuntime
      .filter(({ container }) => container === name)
      .map(({ code, exitedAtMs }) => ({ code, reason: reported?.reason ?? "", atMs: exitedAtMs }));
    // A container that is restarted ends more than once, and a clean end does not undo a kill.
    const ends = reported ? [...seen, reported] : seen;
    const end = ends.find(isKill) ?? seen.at(-1) ?? reported;
    return end ? { ...end, container: name } : [];
  });
  return exits.length > 0 && exits.length === containers.length ? exits : undefined;
}
