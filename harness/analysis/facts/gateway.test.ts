import { expect, test } from "vitest";
import { brokeAtGateway } from "./gateway.js";

test.each([
  ["http1", 20_000, true],
  ["grpc", 5000, true],
  ["grpc", 20_000, false],
])(
  "an unlogged request of %s that timed out after %i ms is the gateway's own failure: %s",
  (protocol, endMs, isOwn) => {
    const stream = { via: "gateway", connection: "fresh", protocol };
    expect(brokeAtGateway({ error: "TIMEOUT", startMs: 0, endMs }, stream)).toBe(isOwn);
  },
);
