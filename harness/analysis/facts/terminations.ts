import { stopsNode, type Step } from "../../model/disruptions.js";
import { isKill } from "../../model/kubernetes/exit.js";
import { isSteady } from "../../model/streams.js";
import type { Stream } from "../../model/trial.js";
import type { ContainerState, HarnessEntry, KubernetesEntry, Stamp, Stamped } from "../../record/entries.js";
import { isCounted, type Request } from "../../record/requests.js";
import { groupBy } from "../../tally.js";
import type { Digest } from "../digest/digest.js";
import { noLines, readPodLog, type PodLog } from "../digest/pod-log.js";
import {
  courseByKubelet,
  isOfNodeShutdown,
  lastWithdrawalOf,
  servedAfter,
  type Course,
  type PodState,
} from "./command-stops.js";
import type { Drain } from "./drain.js";
import type { Span } from "./overload.js";
import type { RoundFacts } from "./round.js";

const JUST_BEFORE_MS = 5000;
// A node's last news can reach us after it is off. It is never brought back this soon.
const LAST_NEWS_MS = 2000;
const CRITICAL_PRIORITY = 2_000_000_000;

/** `atMs` is known where the runtime reported the exit. The API's `finishedAt` is rounded down to the second. */
export type Exit = Pick<NonNullable<ContainerState["exit"]>, "code" | "reason"> & {
  container?: string;
  atMs?: number;
  finishedAt?: string;
};

type Injection = Stamped<HarnessEntry & { type: "injected" }>;

/** A pod that a disruption began to stop. The span runs from its deletion or its node's stopping to the last seen of it. */
export interface Termination extends Span, PodLog {
  pod: string;
  name: string;
  repeat: number;
  step: Step;
  graceSeconds: number | undefined;
  isCritical: boolean;
  /** Under `watch`, where the step does not say so. */
  byNodeShutdown?: boolean;
  /** The kind of its preStop hook, where the record has that. */
  hook: string | undefined;
  /** When its grace period began. In a node shutdown, a critical pod's waits for the other pods. */
  graceFromMs: number;
  /** Its object went, its node went off, or the kubelet stopped it by itself. */
  gone: boolean;
  /** How its containers ended. Undefined unless all of them were seen to. */
  exits: Exit[] | undefined;
  /** When its endpoint stopped being ready. */
  withdrawnAtMs: number | undefined;
  /** The counted requests that got to it. */
  requests: Request[];
  /** Our streams were reaching it just before, or until the Service's selector left it. Without that, its stopping proves nothing. */
  reached: boolean;
  /** The kubelet's events about its stopping got through. They can be dropped, and only they show a failed hook. */
  hasEvents: boolean;
  /** When we saw the event that the kubelet had begun to stop it. */
  killingAtMs: number | undefined;
  /** When we saw the event, which can be seconds after the failure. */
  hookFailedAtMs: number | undefined;
  /** For a pod of the user's, which has no log to go by. */
  outside?: {
    hookOutlivedIt: boolean | "perhaps";
    signalDueAtMs: number | undefined;
    listenedUntilMs: number | undefined;
  };
  drain?: Drain;
}

export function terminationsOf(
  { harness, kubernetes, requests, logs }: Digest,
  round: RoundFacts,
  streams: Stream[] = [],
): Termination[] {
  const statesByPod = groupBy(
    kubernetes.filter((entry) => entry.type === "pod"),
    ({ pod }) => pod,
  );
  const eventsByPod = groupBy(
    kubernetes.filter((entry) => entry.type === "event"),
    ({ object }) => object,
  );
  const runtimeExitsByPod = groupBy(
    kubernetes.filter((entry) => entry.type === "container-exit"),
    ({ pod }) => pod,
  );
  const endpointLists = kubernetes.filter((entry) => entry.type === "endpoints");
  const requestsByPod = groupBy(requests, ({ pod }) => pod);
  const followed = new Set(harness.flatMap((entry) => (entry.type === "log-ended" ? entry.pod : [])));

  function terminationOf(pod: string, injection: Injection): Termination | [] {
    const { repeat, step = "rollout" } = injection;
    const [states, allEvents] = [statesByPod.get(pod) ?? [], eventsByPod.get(pod) ?? []];
    const byCommand = step === "command";
    const course =
      (byCommand ? courseByKubelet(states, allEvents, injection.atMs) : undefined) ??
      courseOf(states, injection, round);
    if (!course) return [];
    const { last, gone, newsUntilMs, byKubelet } = course;
    const offsetMs = round.clockOffsetsMs.get(repeat) ?? 0;
    const fromMs = course.fromMs + offsetMs;
    // A container can also stop before the disruption, and again when its node is back.
    const isOfThisStop = ({ atMs }: Stamp): boolean => atMs >= injection.atMs && atMs <= newsUntilMs;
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
    const events = allEvents.filter(({ atMs }) => atMs <= newsUntilMs);
    const killing = events.filter(isOfThisStop).find(({ reason }) => reason === "Killing");
    const isCritical = (last.priority ?? 0) >= CRITICAL_PRIORITY;
    const waitedItsTurn = byKubelet || (step === "poweroff" && isCritical);
    const hookFailure = events.find(({ reason }) => reason === "FailedPreStopHook");
    const own = requestsByPod.get(pod) ?? [];
    const counted = own.filter(isCounted);
    const end = { wasFollowed: followed.has(pod), wasClean: exits?.every(({ code }) => code === 0) ?? false };
    return {
      ...{ pod, name: last.name, repeat, step, fromMs, gone, exits, isCritical, hook: last.hook },
      ...(byKubelet && isOfNodeShutdown(last) && { byNodeShutdown: true }),
      // After a force delete, the process outlives its object.
      toMs: Math.max(course.toMs + offsetMs, ...(exits ?? []).map(({ atMs = 0 }) => atMs)),
      graceSeconds: last.graceSeconds,
      graceFromMs: waitedItsTurn && killing ? killing.atMs + offsetMs : fromMs,
      withdrawnAtMs: withdrawal && withdrawal.atMs + offsetMs,
      requests: counted,
      reached: counted.some(
        // Those that go straight to it do not show that any client's do.
        ({ stream, startMs, endMs }) =>
          isSteady(streams[stream]) && startMs <= fromMs && endMs >= servedUntilMs - JUST_BEFORE_MS,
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

  return harness.flatMap((entry) =>
    entry.type === "injected" ? victimsOf(entry).flatMap((pod) => terminationOf(pod, entry)) : [],
  );
}

/** Without the init containers, which had ended well while the pod was ready. */
function runningOf(last: PodState, states: PodState[], untilMs: number): ContainerState[] {
  const serving = states.findLast(({ ready, deleting, atMs }) => ready && !deleting && atMs <= untilMs);
  const isDone = (name: string): boolean =>
    serving?.containers.some((it) => it.name === name && it.exit?.code === 0) ?? false;
  return last.containers.filter(({ name }) => !isDone(name));
}

/** Nothing for a victim that never began to stop. */
function courseOf(
  states: PodState[],
  { repeat, step = "rollout", node }: Injection,
  round: RoundFacts,
): Course | undefined {
  if (!stopsNode(step)) {
    const stopping = states.filter(({ deleting, gone }) => deleting || gone);
    const [first, last] = [stopping[0], stopping.at(-1)];
    return first && last && { fromMs: first.atMs, toMs: last.atMs, last, gone: last.gone, newsUntilMs: Infinity };
  }
  const [fromMs, offMs] = [round.nodeActedAtMs(repeat, step), round.nodeActedAtMs(repeat, "off")];
  if (fromMs === undefined) return undefined;
  // What the node reports once it is back says nothing of how it went.
  const newsUntilMs = (offMs ?? Infinity) + LAST_NEWS_MS;
  const last = states.findLast(({ atMs }) => atMs <= newsUntilMs);
  if (!last || last.node !== node) return undefined;
  return { fromMs, toMs: offMs ?? fromMs, last, gone: offMs !== undefined, newsUntilMs };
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
