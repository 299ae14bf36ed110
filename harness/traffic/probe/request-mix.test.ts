import fc from "fast-check";
import { expect, test } from "vitest";
import { podStreams } from "../../model/streams.js";
import { DEFAULT_STREAMS } from "../../scenario/defaults.js";
import { createWorkPicker, mixOf } from "./request-mix.js";

test("a copy's slow requests go on a fresh and a kept-alive stream that clients would use", () => {
  const streams = [...DEFAULT_STREAMS, ...podStreams(DEFAULT_STREAMS)];
  const quick = { method: "GET", path: "/", headers: {}, workMs: 1 };
  const requests = [quick, { ...quick, path: "/export", slow: true, workMs: 8000 }];
  const spec = { subject: "t1", repeat: 1, service: "", replicas: 2, rate: 5, holds: true, streams, requests };
  expect(streams.filter((_, index) => mixOf(spec, index).slow.length > 0)).toEqual([
    { via: "service", connection: "keep-alive" },
    { via: "ingress", connection: "fresh" },
  ]);
});

test("where the pods are taken in turn, each gets every request, and no request waits for another's second turn", () => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 10 }), (count, replicas) => {
      const requests = Array.from({ length: count }, (_, index) => ({ path: `/${index}`, workMs: 1 }));
      const picker = createWorkPicker(mixOf({ replicas, rate: 5, streams: DEFAULT_STREAMS, requests }, 0), () => true);
      const sent = Array.from({ length: count * replicas }, (_, turn) => {
        const pod = String(turn % replicas);
        return { pod, path: picker.next(pod, 0).user.path };
      });
      expect(new Set(sent.map(({ pod, path }) => pod + path)).size).toBe(count * replicas);
      expect(sent.slice(0, count).map(({ path }) => path)).toEqual(requests.map(({ path }) => path));
    }),
    { seed: 1 },
  );
});
