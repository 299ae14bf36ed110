import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { STREAMS, tell, type Sent, type Story } from "./testing/story.js";

const EXITS = { signalMs: 100, exit: { ms: 150, code: 0 } };
const CLOSES = { signalMs: 100, closedMs: 110, exit: { ms: 8000, code: 137 } };
const POWEROFF = {
  step: "poweroff",
  signalMs: 500,
  exit: { ms: 3000, code: 0 },
  withdrawnMs: 20_000,
  offMs: 12_000,
} as const;
const POWER_CUT = { step: "power-cut", offMs: 400, withdrawnMs: 45_000 } as const;

const SLEEPS = { settings: { preStop: { sleep: 5 } }, signalMs: 5100, exit: { ms: 7500, code: 0 } };

const held = (endMs: number, error = "CLOSED"): Sent => ({ atMs: endMs - 900, tookMs: 900, error, got: "app" });
const refused = (atMs: number): Sent => ({ atMs, error: "ECONNREFUSED" });
const silent = (atMs: number): Sent => ({ atMs, tookMs: 5000, error: "TIMEOUT" });

function causeOf(story: Story, request: Sent, blind = false): string {
  const [{ cause, basis }] = tell({ ...story, requests: [request] }, { blind }).result.failures;
  return `${cause} ${basis}`;
}

describe("with the pod known, and from timing alone", () => {
  test.each<[string, string, Story, Sent]>([
    ["routed-after-close", "refused after close()", CLOSES, refused(400)],
    ["routed-after-close", "refused through nginx", CLOSES, { on: "proxy", atMs: 400, error: "502" }],
    ["routed-after-close", "unanswered after the exit", EXITS, silent(900)],
    ["routed-after-close", "nginx's connect timing out", EXITS, { ...silent(900), on: "proxy", error: "504" }],
    ["routed-after-close", "a stale conntrack entry", EXITS, { ...silent(9000), routedAtMs: -900 }],
    ["routed-after-close", "an ended pod on a node that is still up", POWEROFF, silent(9000)],
    ["cut-in-flight", "the process exits", EXITS, held(140)],
    ["cut-in-flight", "nginx's kept-alive connection goes", EXITS, { ...held(140, "502"), on: "proxy", got: "reused" }],
    ["cut-in-flight", "half an answer", EXITS, held(140, "TRUNCATED")],
    ["cut-in-flight", "the server closes it and runs on", CLOSES, held(3000)],
    ["cut-in-flight", "a pod exits in a node shutdown", POWEROFF, held(2990)],
    ["killed", "at the deadline", CLOSES, held(7990, "ECONNRESET")],
    ["killed", "at the node's deadline", { ...POWEROFF, exit: { ms: 8400, code: 137 } }, held(8390)],
    ["killed", "after a force delete", { step: "force-delete", exit: { ms: 2100, code: 137 } }, held(2090)],
    [
      "idle-close-race",
      "written as the server closes",
      CLOSES,
      { on: "kept", atMs: 109, error: "CLOSED", got: "reused" },
    ],
    ["error-while-stopping", "a 503 from the app", CLOSES, { atMs: 200, error: "503", got: "answer" }],
    ["app-error", "a 500 before any stop", CLOSES, { atMs: -3000, error: "500", got: "answer" }],
    ["app-error", "a 500 while the hook sleeps", SLEEPS, { atMs: 2000, error: "500", got: "answer" }],
    [
      "not-listening-yet",
      "a new pod",
      { ...EXITS, newPod: { readyMs: -4000, answersMs: -1000 } },
      { ...refused(-3000), to: "new" },
    ],
    ["node-unreachable", "after a power cut", POWER_CUT, silent(30_000)],
    ["node-unreachable", "no route to the host", POWER_CUT, { atMs: 9000, tookMs: 3000, error: "EHOSTUNREACH" }],
    ["node-unreachable", "in flight at the cut", POWER_CUT, held(110, "ECONNRESET")],
    ["node-unreachable", "hung on a kept-alive connection", POWER_CUT, { ...silent(900), on: "kept", got: "reused" }],
    ["node-unreachable", "after a poweroff", POWEROFF, silent(15_000)],
  ])("%s: %s", (cause, _, story, request) => {
    expect(causeOf(story, request)).toBe(`${cause} observed`);
    expect(causeOf(story, request, true)).toBe(`${cause} inferred`);
  });
});

test("the ingress path names its pod, even with nothing else to go by", () => {
  expect(causeOf(CLOSES, { on: "ingress", atMs: 400, error: "502" }, true)).toBe("routed-after-close observed");
});

test.each<[string, Sent]>([
  ["routed-after-close", refused(400)],
  ["idle-close-race", { atMs: 109, error: "CLOSED", got: "reused" }],
  ["killed", held(7990, "ECONNRESET")],
  ["error-while-stopping", { atMs: 200, error: "503", got: "answer" }],
])("%s is observed on pooled connections, with nothing else to go by", (cause, request) => {
  expect(causeOf(CLOSES, { ...request, on: "pooled" }, true)).toBe(`${cause} observed`);
});

test("a request on a pooled connection shows how long the pod was still picked", () => {
  const requests: Sent[] = [{ on: "pooled", atMs: 2500, got: "answer" }];
  expect(tell({ ...SLEEPS, requests }).result.shutdowns).toMatchObject([{ routeLagMs: 2500 }]);
});

test("nginx's own 502 is not taken for the app's, nor the app's for nginx's", () => {
  const request: Sent = { on: "ingress", atMs: 7990, error: "502" };
  expect(causeOf(CLOSES, { ...request, got: "answer" })).toBe("error-while-stopping observed");
  expect(causeOf(CLOSES, { ...request, got: "app" })).toBe("killed observed");
  expect(causeOf(CLOSES, request)).toBe("routed-after-close observed");
});

test("a new connection that the kernel took just before close() was routed too late", () => {
  expect(causeOf(CLOSES, { atMs: 109, error: "ECONNRESET", got: "connection" })).toBe("routed-after-close observed");
});

test("a new pod that the ingress path saw refuse is likelier than an old one that may have closed", () => {
  const story = { ...CLOSES, newPod: { readyMs: -100, answersMs: 3000 } };
  const requests: Sent[] = [
    { on: "ingress", atMs: 700, error: "502", to: "new" },
    { ...refused(1500), to: "new" },
  ];
  expect(tell({ ...story, requests }, { blind: true }).result.causes).toEqual({ "not-listening-yet": 2 });
});

describe("with no pod to go to", () => {
  const gap = { ...EXITS, alone: true, newPod: { readyMs: 5000, answersMs: 9000 } };
  const unrouted = (atMs: number): Sent => ({ on: "ingress", atMs, error: "503", to: null });

  test("no endpoint was ready", () => {
    expect(causeOf(gap, { ...refused(3000), to: null })).toBe("no-ready-endpoint inferred");
    expect(causeOf(gap, unrouted(3000))).toBe("no-ready-endpoint observed");
    expect(causeOf(gap, { ...unrouted(3000), on: "pooled" })).toBe("no-ready-endpoint observed");
  });

  test("nginx is not credited with a connection that the probe had to try twice", () => {
    const retried: Sent = { atMs: 4400, tookMs: 1100, to: "new", got: "answer", routedAtMs: 5450 };
    const requests = [retried, { on: "proxy", atMs: 5400, error: "502", to: null } as const];
    expect(tell({ ...gap, requests }).result.failures).toEqual([
      { cause: "no-ready-endpoint", basis: "inferred", count: 1 },
    ]);
  });

  test("an endpoint was ready, and the balancer did not use it yet", () => {
    expect(causeOf(gap, unrouted(8000))).toBe("not-registered-yet observed");
  });
});

describe("a fault that fits no cause is unexplained", () => {
  test.each<[string, Story, Sent]>([
    ["a pod that is not stopping crashes", { ...EXITS, otherCrashesMs: 30_000 }, { ...held(30_000), to: "other" }],
    ["it crashes while another stops", { ...CLOSES, otherCrashesMs: 4500 }, { ...held(4000), to: "other" }],
    ["it refuses while another's hook sleeps", SLEEPS, { ...refused(1500), to: "other" }],
    ["a pod that has long answered refuses", EXITS, { ...refused(40_000), to: "other" }],
    ["a connection hangs with every node up", CLOSES, { atMs: 200, tookMs: 20_000, error: "TIMEOUT", got: "app" }],
    ["a connect is lost before anything stops", EXITS, silent(-4000)],
    ["a reset before the pod is told to stop", CLOSES, held(-3000, "ECONNRESET")],
    ["an answer that is not HTTP", EXITS, held(140, "HPE_INVALID_CONSTANT")],
    ["a refusal from a node that is off", POWER_CUT, refused(20_000)],
  ])("%s", (_, story, request) => {
    expect(causeOf(story, request)).toBe("unexplained observed");
    expect(causeOf(story, request, true)).toBe("unexplained inferred");
  });

  test("another pod's exit does not explain the failure of a pod that is known", () => {
    expect(causeOf(EXITS, { ...held(140), to: "other" })).toBe("unexplained observed");
  });

  test("a refusal is not put down to a pod whose whole log shows that it still listened", () => {
    expect(causeOf({ ...CLOSES, closedMs: 6000 }, refused(400))).toBe("unexplained observed");
  });
});

test("every failure gets one cause, whatever the others are, and every loss a finding of its name", () => {
  const request = fc.record({
    on: fc.constantFrom(...(Object.keys(STREAMS) as Sent["on"][])),
    atMs: fc.integer({ min: -4, max: 60 }).map((second) => second * 1000 + 137),
    tookMs: fc.constantFrom(2, 900, 5000),
    error: fc.constantFrom("502", "504", "CLOSED", "TIMEOUT", "ECONNREFUSED", "EPROTO"),
    to: fc.constantFrom("old" as const, "other" as const),
    got: fc.constantFrom("nowhere" as const, "connection" as const, "app" as const),
  });
  const requests = fc.uniqueArray(request, { selector: ({ atMs }) => atMs, minLength: 1, maxLength: 6 });
  const stories = fc.constantFrom<Story>(EXITS, CLOSES, POWEROFF, POWER_CUT);
  const property = fc.property(stories, requests, fc.boolean(), (story, sent, blind) => {
    const { failures, findings } = tell({ ...story, requests: sent }, { blind }).result;
    const together = failures.flatMap(({ cause, basis, count }) => Array(count).fill(`${cause} ${basis}`));
    expect(together.sort()).toEqual(sent.map((one) => causeOf(story, one, blind)).sort());
    for (const { cause } of failures.filter(({ cause }) => cause !== "overloaded")) {
      const { message, fix } = findings.find(({ id }) => id === cause);
      expect(`${message} ${fix}`).not.toMatch(/undefined|NaN|Infinity|∞/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
