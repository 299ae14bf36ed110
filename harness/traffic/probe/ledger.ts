import { pathOf } from "../../model/paths.js";
import { protocolOf } from "../../model/protocols.js";
import { hasGatewayLog } from "../../model/streams.js";
import type { ProbeEntry, TrafficPhase } from "../../record/entries.js";
import type { FlowSpec, FlowStatus } from "../messages.js";
import { errorOf, SOME_POD, type Outcome } from "./protocols/client.js";

export const CLEAN_FOR_MS = 2000;
const OVERDUE_MS = 1000;
// This is a fifth of the delay at which the machine counts as overloaded.
const LAGGING_MS = 200;

/** An entry that k6 has timed brings its own `atMs`. */
export type Recording = (entry: ProbeEntry & { atMs?: number }) => void;

/** The streams that one engine sends to one workload in one repeat. A flow starts at once, in the warm-up. */
export interface Flow {
  enter: (phase: TrafficPhase) => void;
  route: (addresses: string[]) => void;
  status: () => FlowStatus;
  /** From now on, quick requests take the place of slow ones. */
  windDown?: () => void;
  /** Returns when every request has ended. */
  stop(): Promise<void>;
}

type StartEntry = ProbeEntry & { type: "start" };
type Start = Omit<StartEntry, "type" | "phase"> & Partial<Pick<StartEntry, "phase">> & { atMs?: number };
/** `isUncounted` keeps an attempt out of the counts whatever its phase. */
export type End = (outcome: Outcome & { atMs?: number; isUncounted?: boolean }) => void;

/** Records and counts a flow's requests. Each engine adds the sending to it. */
export interface Ledger extends Flow {
  phase: TrafficPhase;
  addresses: string[];
  isWindingDown: boolean;
  /** A lasting stream calls `opened` at its first sign of life. From then on it is no longer waited for. */
  begin(start: Start): End & { opened(pod: string | undefined): void };
}

/** `streams` are the indexes of those that this flow sends. */
export function openLedger(spec: FlowSpec, streams: number[], record: Recording): Ledger {
  let cleanSinceMs: number | undefined;
  let laggedAtMs = -Infinity;
  let started = 0;
  const counts = { openWarmUpRequests: 0, logged: 0, sent: 0, failed: 0 };
  const answered = { pods: new Set<string>(), targets: new Set<string | undefined>(), streams: new Set<number>() };
  const open = new Set<{ dueMs: number }>();
  let onLastEnd: (() => void) | undefined;

  function haveAllAnswered(): boolean {
    if (streams.length === 0) return true;
    if (streams.some((index) => !answered.streams.has(index))) return false;
    if (streams.some((index) => spec.streams[index]?.script)) return true;
    if (!spec.requests) return answered.pods.size >= spec.replicas;
    const picksPods = streams.some((index) => pathOf(spec.streams[index])?.followsEndpoints);
    return !picksPods || ledger.addresses.every((address) => answered.targets.has(address));
  }

  const ledger: Ledger = {
    phase: "warm-up",
    addresses: [],
    isWindingDown: false,
    enter(phase) {
      ledger.phase = phase;
      record({ type: "phase", phase });
    },
    route: (addresses) => void (ledger.addresses = addresses),

    begin({ id, stream, phase = ledger.phase, lateMs, workMs, target, link, atMs: startMs }) {
      let isWarmUp = (phase === "lasting" ? ledger.phase : phase) === "warm-up";
      const isCounted = (): boolean => !isWarmUp && phase !== "held" && ledger.phase !== "warm-up";
      cleanSinceMs ??= performance.now();
      started++;
      if (isWarmUp) counts.openWarmUpRequests++;
      if (isCounted() && phase !== "lasting") counts.sent++;
      record({ type: "start", phase, id, stream, lateMs, workMs, target, link, atMs: startMs });
      const request = { dueMs: performance.now() + workMs };
      open.add(request);

      function noteAnswer(pod: string | undefined): void {
        if (pod && pod !== SOME_POD) answered.pods.add(pod);
        answered.targets.add(target);
        answered.streams.add(stream);
      }

      function opened(pod: string | undefined): void {
        record({ type: "opened", id });
        if (isWarmUp) counts.openWarmUpRequests--;
        [isWarmUp, request.dueMs] = [false, Infinity];
        noteAnswer(pod);
      }

      const end: End = (outcome) => {
        const { kind, pod, localPort, failedPort, connected, unframed, atMs, isUncounted } = outcome;
        const [error, notLost] = [errorOf(outcome), "notLost" in outcome ? outcome.notLost : undefined];
        const matters = isCounted() && !isUncounted;
        const instead = kind === "turned-away" && (matters || phase === "held") ? kind : undefined;
        const endPhase = instead ?? (phase === "lasting" && !matters ? "warm-up" : undefined);
        const named = pod === SOME_POD ? undefined : pod;
        record({
          type: "end",
          id,
          error,
          pod: named,
          localPort,
          failedPort,
          connected,
          notLost,
          phase: endPhase,
          atMs,
        });
        if (unframed) record({ type: "unframed", id, ...unframed, atMs });
        if (matters && performance.now() - request.dueMs > LAGGING_MS) laggedAtMs = performance.now();
        open.delete(request);
        if (open.size === 0) onLastEnd?.();
        if (isWarmUp) counts.openWarmUpRequests--;
        const gaveUp = error === "TIMEOUT" && protocolOf(spec.streams[stream]).wire === "http1";
        const reachedGateway = kind !== "broken" || gaveUp || request.dueMs === Infinity;
        if (reachedGateway && hasGatewayLog(spec.streams[stream])) counts.logged++;
        if (matters && phase === "lasting") counts.sent++;
        if (matters && error !== undefined) counts.failed++;
        if (kind === "ok") noteAnswer(pod);
        else if (!isUncounted) cleanSinceMs = performance.now();
      };
      return Object.assign(end, { opened });
    },

    status() {
      const nowMs = performance.now();
      // A flow with no stream only marks the phases.
      const isQuiet = streams.length === 0 || nowMs - (cleanSinceMs ?? nowMs) >= CLEAN_FOR_MS;
      const clean = isQuiet && [...open].every(({ dueMs }) => nowMs - dueMs < OVERDUE_MS);
      const lagging = nowMs - laggedAtMs < CLEAN_FOR_MS;
      return { repeat: spec.repeat, warm: isQuiet && haveAllAnswered(), clean, lagging, ...counts };
    },

    async stop() {
      if (open.size > 0) await new Promise<void>((resolve) => (onLastEnd = resolve));
      record({ type: "totals", started });
    },
  };
  ledger.enter("warm-up");
  return ledger;
}
