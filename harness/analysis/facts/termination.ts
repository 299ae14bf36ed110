import type { Step } from "../../model/disruptions.js";
import type { ClusterFacts } from "../../model/run-facts.js";
import type { Settings } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";
import type { PodLog } from "../digest/pod-log.js";
import type { Span } from "./overload.js";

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

export interface Drain {
  /**
   * - `shown`: it answered a request when it had surely been told to stop.
   * - `head-cut`: it dropped a request whose head was not whole yet, as some servers that drain do too.
   * - `too-soon`: it answered a held request, but perhaps before its signal.
   * - `not-held`: no request was held at it.
   */
  seen: "shown" | "head-cut" | "too-soon" | "not-held";
  /** The held requests that show something, be it an answer or a loss. */
  counted: Request[];
  /** Those of them that were quick but for our holding them. */
  delayed: Request[];
  /** While a held request took up its only worker, and it would otherwise have answered others. */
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

/** When each container ended: a moment by the runtime's word, and a whole second by the API's. The earliest comes first. */
export function exitTimesOf({ exits = [] }: Termination): (Span & { code: number })[] {
  return exits
    .flatMap(({ code, atMs, finishedAt = "" }) => {
      const fromMs = atMs ?? Date.parse(finishedAt);
      return Number.isNaN(fromMs) ? [] : { code, fromMs, toMs: atMs ?? fromMs + 1000 };
    })
    .sort((a, b) => a.fromMs - b.fromMs);
}

/** How long it had from `graceFromMs`, which a node's shutdown budget can shorten. Undefined where nothing waits for it. */
export function allowedMsOf(stop: Termination, settings: Settings, cluster: ClusterFacts | null): number | undefined {
  if (stop.step === "force-delete" || stop.step === "power-cut") return undefined;
  const graceSeconds = graceSecondsOf(stop, settings);
  if (stop.step !== "poweroff" || cluster?.shutdownGraceSeconds === undefined) return graceSeconds * 1000;
  const critical = cluster.shutdownGraceCriticalSeconds ?? 0;
  return Math.min(graceSeconds, stop.isCritical ? critical : cluster.shutdownGraceSeconds - critical) * 1000;
}
