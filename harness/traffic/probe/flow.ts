import type { Dispatcher } from "undici";
import type { ProbeEntry, TrafficPhase } from "../../record/entries.js";
import { requestId, type FlowSpec, type FlowStatus } from "../protocol.js";
import { createPath, type Trip } from "./paths.js";

const CLEAN_FOR_MS = 2000;
const OVERDUE_MS = 1000;

/** One repeat's streams to one workload. It starts at once, in the warm-up. */
export interface Flow {
  enter(phase: TrafficPhase): void;
  route(addresses: string[]): void;
  status(): FlowStatus;
  stop(): Promise<FlowStatus>;
}

export function startFlow(spec: FlowSpec, nginx: Dispatcher, record: (entry: ProbeEntry) => void): Flow {
  let phase: TrafficPhase = "warm-up";
  let addresses: string[] = [];
  let cleanSinceMs = performance.now();
  const counts = { started: 0, openWarmUpRequests: 0, sent: 0, failed: 0 };
  const podsThatAnswered = new Set<string>();
  // With the time at which each answer is due.
  const open = new Map<Promise<void>, number>();
  const paths = spec.streams.map((stream) => createPath(stream, spec, nginx, () => addresses));

  function dispatch(trip: Trip, stream: number, lateMs: number): void {
    const id = requestId(spec.subject, spec.repeat, ++counts.started);
    const isWarmUp = phase === "warm-up";
    if (isWarmUp) counts.openWarmUpRequests++;
    else counts.sent++;
    record({
      type: "start",
      id,
      stream,
      phase,
      lateMs: Math.round(lateMs),
      workMs: trip.work.workMs,
      target: trip.target,
      link: trip.link,
    });
    const ended = trip.send({ id, ...trip.work }).then((answer) => {
      record({ type: "end", id, ...answer });
      open.delete(ended);
      if (isWarmUp) counts.openWarmUpRequests--;
      else if (answer.error) counts.failed++;
      if (answer.error) cleanSinceMs = performance.now();
      else if (answer.pod) podsThatAnswered.add(answer.pod);
    });
    open.set(ended, performance.now() + trip.work.workMs);
  }

  record({ type: "phase", phase });
  const schedules = paths.map((path, stream) =>
    onSchedule(spec.rate, (lateMs) => {
      const nowMs = performance.now();
      dispatch(path.next(nowMs), stream, lateMs);
      const extra = phase === "warm-up" ? path.spread?.(nowMs) : undefined;
      if (extra) dispatch(extra, stream, lateMs);
    }),
  );

  function status(): FlowStatus {
    const nowMs = performance.now();
    const isQuiet = nowMs - cleanSinceMs >= CLEAN_FOR_MS;
    const warm = isQuiet && podsThatAnswered.size >= spec.replicas && paths.every((path) => path.isSpread?.() ?? true);
    const clean = isQuiet && [...open.values()].every((dueMs) => nowMs - dueMs < OVERDUE_MS);
    const { openWarmUpRequests, sent, failed } = counts;
    return { repeat: spec.repeat, warm, clean, openWarmUpRequests, sent, failed };
  }

  return {
    status,
    enter(next) {
      phase = next;
      for (const path of paths) path.stopSpreading?.();
      record({ type: "phase", phase });
    },
    route(next) {
      addresses = next;
      record({ type: "routes", addresses });
    },
    async stop() {
      for (const cancel of schedules) cancel();
      await Promise.all(open.keys());
      for (const path of paths) path.close?.();
      record({ type: "totals", started: counts.started });
      return status();
    },
  };
}

/** Open loop: calls `tick` `rate` times a second whatever became of earlier calls, and says how late each one is. */
function onSchedule(rate: number, tick: (lateMs: number) => void): () => void {
  const intervalMs = 1000 / rate;
  // Streams that start together would otherwise send together.
  let dueMs = performance.now() + Math.random() * intervalMs;
  let timer: NodeJS.Timeout;
  function catchUp(): void {
    for (const nowMs = performance.now(); dueMs <= nowMs; dueMs += intervalMs) tick(nowMs - dueMs);
    timer = setTimeout(catchUp, Math.max(1, Math.ceil(dueMs - performance.now())));
  }
  catchUp();
  return () => clearTimeout(timer);
}
