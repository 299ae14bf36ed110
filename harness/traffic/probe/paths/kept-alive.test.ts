import fc from "fast-check";
import { expect, test } from "vitest";
import { connectionsPerPod } from "../../connections.js";
import { createWorkPicker, mixOf } from "../request-mix.js";
import { keptAliveSender } from "./kept-alive.js";

/** Drives a stream on a clock of its own. Each new connection lands on a random pod, as it does through a Service. */
async function* drive(replicas: number, rate: number, random: () => number) {
  const links = [];
  let inFlight = [];
  let nowMs = 0;
  const open = () => {
    const link = {
      pod: `pod-${Math.floor(random() * replicas)}`,
      idleSinceMs: undefined,
      closed: false,
      send: ({ workMs, body }) =>
        new Promise((resolve) => {
          link.idleSinceMs = undefined;
          inFlight.push({ link, endMs: nowMs + workMs, large: body.length > 1000, resolve });
        }),
      close: () => (link.closed = true),
    };
    links.push(link);
    return link;
  };
  const spec = { holds: true, streams: [{ via: "service", connection: "keep-alive" }] };
  const picker = createWorkPicker(mixOf(spec, 0), () => true);
  const sender = keptAliveSender(open, picker, { perPod: connectionsPerPod({ rate, replicas }), replicas, rate });
  let warm = false;

  for (; nowMs < 60_000; nowMs += 1000 / rate) {
    for (const { link, resolve } of inFlight.filter(({ endMs }) => endMs <= nowMs)) {
      link.idleSinceMs = nowMs;
      resolve({ kind: "ok", pod: link.pod });
    }
    inFlight = inFlight.filter(({ endMs }) => endMs > nowMs);
    await Promise.resolve();
    if (!warm && sender.isSpread()) {
      warm = true;
      sender.stopSpreading();
    }
    const next = sender.next(nowMs);
    for (const request of [next, warm ? undefined : sender.spread(nowMs)])
      void request?.send({ id: "", ...request.work });
    if (nowMs > 35_000)
      yield { nowMs, warm, inFlight, opened: links.length, open: links.filter(({ closed }) => !closed) };
  }
}

test("whenever a pod dies, it has a kept-alive request with over 2 s to go, and both kinds of body", async () => {
  const randoms = fc.infiniteStream(fc.noBias(fc.integer({ min: 0, max: 9999 })));
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 6 }),
    fc.integer({ min: 0, max: 10 }),
    randoms,
    async (replicas, extraRate, numbers) => {
      const rate = Math.max(5, Math.ceil(2.5 * replicas)) + extraRate;
      for await (const { nowMs, warm, inFlight, open } of drive(replicas, rate, () => numbers.next().value / 10_000)) {
        expect(warm).toBe(true);
        for (let pod = 0; pod < replicas; pod++) {
          const own = inFlight.filter(({ link }) => link.pod === `pod-${pod}`);
          expect(Math.max(...own.map(({ endMs }) => endMs - nowMs))).toBeGreaterThan(2000);
          expect(new Set(own.map(({ large }) => large)).size).toBe(2);
        }
        expect(open.filter(({ idleSinceMs }) => nowMs - idleSinceMs > 2000)).toEqual([]);
      }
    },
  );
  await fc.assert(property, { seed: 9, numRuns: 25 });
});

test.each([50, 100, 200])("at %i requests a second, nearly all reuse a connection", async (rate) => {
  let turn = 0;
  const opened = [];
  for await (const state of drive(2, rate, () => (turn++ % 2) / 2)) opened.push(state.opened);
  expect((opened.at(-1) - opened[0]) / opened.length).toBeLessThan(0.02);
});
