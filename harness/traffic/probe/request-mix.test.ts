import { expect, test } from "vitest";
import { podStreams } from "../../model/streams.js";
import { DEFAULT_STREAMS } from "../../scenario/defaults.js";
import { mixOf } from "./request-mix.js";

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
