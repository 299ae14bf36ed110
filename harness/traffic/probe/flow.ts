import { idStemOf, type FlowSpec } from "../messages.js";
import { openLedger, type Flow, type Recording } from "./ledger.js";
import { createSender } from "./paths/paths.js";
import type { NextRequest } from "./paths/sender.js";
import { onSchedule } from "./schedule.js";

/** Sends the streams with these indexes at the flow's rate, with the probe's own clients. */
export function startFlow(spec: FlowSpec, streams: number[], nginx: string, record: Recording): Flow {
  const ledger = openLedger(spec, streams, record);
  const senders = streams.map((stream) => ({ stream, ...createSender(spec, stream, nginx, ledger) }));
  const idStem = idStemOf(spec);
  let count = 0;

  function dispatch({ work, target, link, send }: NextRequest, stream: number, lateMs: number): void {
    const id = `${idStem}${++count}`;
    const end = ledger.begin({ id, stream, lateMs: Math.round(lateMs), workMs: work.workMs, target, link });
    void send({ id, workMs: work.workMs, body: work.body, user: work.user }).then(end);
  }

  const schedules = senders.map((sender) =>
    onSchedule(spec.rate, (lateMs) => {
      const nowMs = performance.now();
      dispatch(sender.next(nowMs), sender.stream, lateMs);
      const extra = ledger.phase === "warm-up" ? sender.spread?.(nowMs) : undefined;
      if (extra) dispatch(extra, sender.stream, lateMs);
    }),
  );

  return {
    status() {
      const status = ledger.status();
      return { ...status, warm: status.warm && senders.every((sender) => sender.isSpread?.() ?? true) };
    },
    enter(phase) {
      for (const sender of senders) sender.stopSpreading?.();
      ledger.enter(phase);
    },
    route: ledger.route,
    windDown: () => void (ledger.isWindingDown = true),
    async stop() {
      for (const cancel of schedules) cancel();
      await ledger.stop();
      for (const sender of senders) sender.close?.();
    },
  };
}
