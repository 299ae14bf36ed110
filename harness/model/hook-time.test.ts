import { expect, test } from "vitest";
import { signalTimeOf } from "./hook-time.js";

test.each([
  [null, 0, true],
  [{ sleep: 5 }, 5000, true],
  [{ exec: ["/bin/sleep", "2.5"] }, 2500, true],
  [{ exec: ["sh", "-c", "sleep 10s\n"] }, 10_000, true],
  [{ exec: ["/bin/bash", "-c", "sleep 5 && nginx -s quit"] }, 5000, false],
  [{ exec: ["sh", "-c", "sleep 5; sleep 5"] }, 5000, false],
  [{ exec: ["sh", "-c", "sleep 5 & nginx -s quit"] }, 0, false],
  [{ exec: ["sh", "-c", "sleep 1m"] }, 0, false],
  [{ exec: ["nginx", "-s", "quit"] }, 0, false],
  [{ httpGet: { path: "/drain" } }, 0, false],
])("after the hook %j the signal comes at %i ms or later", (preStop, signalMs, isExact) => {
  expect(signalTimeOf({ preStop })).toEqual({ signalMs, isExact });
});
