import type { Step } from "../../model/disruptions.js";
import type { ClusterFacts } from "../../model/run-facts.js";
import type { Settings } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";
import type { PodLog } from "../digest/pod-log.js";
import type { Span } from "./overload.js";
import { DELETION_NEWS_MS } from "./tolerances.js";

/** `atMs` is known if the runtime reported the exit. The API's `finishedAt` is rounded down to the second. */
export interface Exit {
  code: number;
  reason: string;
  container?: string;
  atMs?: number;
  finishedAt?: string;
}

/** A pod that a disruption began to stop. The span runs from its deletion, or its node's stop, to its last report. */
export interface Termination extends Span, PodLog {
  pod: string;
  name: string;
  repeat: number;
  step: Step;
  graceSeconds: number | undefined;
  isCritical: boolean;
  /** Under `watch`, whose step is always `command`, this shows that the node shut down. */
  byNodeShutdown?: boolean;
  /** The kind of its preStop hook, where the record has that. */
  hook: string | undefined;
  /** When its grace period began. In a node shutdown, a critical pod's waits for the other pods. */
  graceFromMs: number;
  /** Its object was removed, its node went off, or the kubelet stopped it without a deletion. */
  gone: boolean;
  /** How its containers ended. Undefined unless all of them were seen to. */
  exits: Exit[] | undefined;
  /** When its endpoint stopped being ready. */
  withdrawnAtMs: number | undefined;
  /** The counted requests that got to it. */
  requests: Request[];
  /** Streams reached it just before it stopped or left the Service. Without that, its stop proves nothing. */
  reached: boolean;
  /** The kubelet's events about its stop arrived. They can be dropped, and only they show a failed hook. */
  hasEvents: boolean;
  /** When drainlab saw the kubelet's `Killing` event. */
  killingAtMs: number | undefined;
  /** When drainlab saw the `FailedPreStopHook` event, which can be seconds after the failure. */
  hookFailedAtMs: number | undefined;
  /** Only for a pod of the user's, which has no log that drainlab can read. */
  outside?: {
    hookOutlivedIt: boolean | "perhaps";
    signalDueAtMs: number | undefined;
    listenedUntilMs: number | undefined;
  };
  drain?: Drain;
}

export interface Drain {
  /**
   * - `shown`: it answered a request when it had surely been told to stop.
   * - `head-cut`: it dropped a request whose head was not whole yet, as some servers that drain do too.
   * - `too-soon`: it answered a held request, but perhaps before its signal.
   * - `not-held`: no request was held at it.
   */
  seen: "shown" | "head-cut" | "too-soon" | "not-held";
  /** The held requests that count, because they show an answer or a loss. */
  counted: Request[];
  /** The counted requests that were slow only because drainlab held them. */
  delayed: Request[];
  /** When a held request took up the pod's only worker, which would otherwise have answered other requests. */
  blocked: Span[];
}

const JUST_BEFORE_MS = 5000;

/** Whether a request or connection came just before a pod stopped, or just before the Service stopped selecting it. */
export const cameJustBefore = (startMs: number, endMs: number, stopMs: number, servedUntilMs = stopMs): boolean =>
  startMs <= stopMs && endMs >= servedUntilMs - JUST_BEFORE_MS;

/** Whether the record should show how the pod ended. After a power cut, nothing is left to report that. */
export const isOver = ({ gone, step }: Termination): boolean => gone && step !== "power-cut";

/** The pod's own grace period, which a patch may have changed. */
export const graceSecondsOf = (stop: Termination, settings: Settings): number =>
  stop.graceSeconds ?? settings.graceSeconds;

/** When each container ended, earliest first. The runtime gives an exact time, and the API a whole second. */
export function exitTimesOf({ exits = [] }: Termination): (Span & { code: number })[] {
  return exits
    .flatMap(({ code, atMs, finishedAt = "" }) => {
      const fromMs = atMs ?? Date.parse(finishedAt);
      return Number.isNaN(fromMs) ? [] : { code, fromMs, toMs: atMs ?? fromMs + 1000 };
    })
    .sort((a, b) => a.fromMs - b.fromMs);
}

/** The time that the pod had to stop, which a node's shutdown budget can shorten. Undefined if nothing waits for it. */
export function allowedMsOf(stop: Termination, settings: Settings, cluster: ClusterFacts | null): number | undefined {
  if (stop.step === "force-delete" || stop.step === "power-cut") return undefined;
  const graceSeconds = graceSecondsOf(stop, settings);
  if (stop.step !== "poweroff" || cluster?.shutdownGraceSeconds === undefined) return graceSeconds * 1000;
  const critical = cluster.shutdownGraceCriticalSeconds ?? 0;
  return Math.min(graceSeconds, stop.isCritical ? critical : cluster.shutdownGraceSeconds - critical) * 1000;
}

/** Whether it is a lasting stream that was open as the pod began to stop, which the pod can learn before we do. */
export const wasOpenAtStop = ({ openedMs = Infinity, endMs }: Request, { fromMs }: Termination): boolean =>
  openedMs <= fromMs && endMs >= fromMs - DELETION_NEWS_MS;
