import type { Dispatcher } from "undici";
import { idStemOf, type FlowSpec } from "../messages.js";
import { openLedger, type Flow, type Recording } from "./ledger.js";
import { createPath, type Trip } from "./paths/paths.js";
import { onSchedule } from "./schedule.js";

/** Sends the streams with these indexes, with undici. */
export function startFlow(spec: FlowSpec, streams: number[], nginx: Dispatcher, record: Recording): Flow {
  const ledger = openLedger(spec, streams, record);
  const paths = streams.map((stream) => ({ stream, ...createPath(spec, stream, nginx, ledger) }));
  const idStem = idStemOf(spec);
  let count = 0;

  function dispatch(trip: Trip, stream: number, lateMs: number): void {
    const id = `${idStem}${++count}`;
    const { work, target, link } = trip;
    const end = ledger.begin({ id, stream, lateMs: Math.round(lateMs), workMs: work.workMs, target, link });
    void trip.send({ id, workMs: work.workMs, body: work.body, user: work.user }).then(end);
  }

  const schedules = paths.map((path) =>
    onSchedule(spec.rate, (lateMs) => {
      const nowMs = performance.now();
      dispatch(path.next(nowMs), path.stream, lateMs);
      const extra = ledger.phase === "warm-up" ? path.spread?.(nowMs) : undefined;
      if (extra) dispatch(extra, path.stream, lateMs);
    }),
  );

  return {
    status() {
      const status = ledger.status();
      return { ...status, warm: status.warm && paths.every((path) => path.isSpread?.() ?? true) };
    },
    enter(phase) {
      for (const path of paths) path.stopSpreading?.();
      ledger.enter(phase);
    },
    route: ledger.route,
    async stop() {
      for (const cancel of schedules) cancel();
      await ledger.close();
      for (const path of paths) path.close?.();
      return ledger.status();
    },
  };
}
