import fc from "fast-check";
import { expect, test } from "vitest";
import { awkwardText, SEEDED } from "../testing/awkward-text.js";
import { renderIncident } from "./terminal.js";
import {
  cleanLog,
  cleanRollout,
  hugeLog,
  incidentSaying,
  logOnly,
  onlyRescued,
  rollout,
  steadyErrors,
} from "./testing/incidents.js";

const render = ({ incident }, fields = {}) => renderIncident({ ...incident, ...fields }, { color: false });

test("a rollout leads with the answer, sets the app's own errors apart, and ends with the next command", () => {
  expect(render(rollout(2, { isMixed: true }))).toMatchInlineSnapshot(`
    "27 of 2,400 requests failed. 26 of them belong to a pod's stop or start.
    A retry rescued 4 other requests. All of them belong to a pod's stop or start.
    2026-03-10 14:02:00 to 14:02:34 UTC · service shop-checkout-80

    From a pod's stop or start
      routed-after-close (inferred) · at a pod's stop · 12 failed (502 ×12), 4 rescued by a retry
        The gateway could not connect to pods that had answered until then, and that never answered again.
        Fix: Keep serving until the gateway has stopped sending requests:
          | lifecycle:
          |   preStop:
          |     sleep: { seconds: 5 }
      cut-in-flight (inferred) · at a pod's stop · 6 failed (502 ×6)
        Requests in progress broke together, long before the grace period of 30 s ended.
        Fix: Finish the requests in progress after SIGTERM.
      not-listening-yet (inferred) · at a pod's start · 6 failed (502 ×6)
        New pods refused connections before their first answer.
        Fix: Add a readiness probe.
      no-ready-endpoint (inferred) · at a pod's stop or start · 2 failed (503 ×2)
        The gateway had no pod to pick, between one pod's stop and another's start.
        Fix: Set maxUnavailable: 0.

    Not from a pod's stop or start
      app-error (inferred) · 1 failed (500 ×1)
        Pods that were not stopping answered with these statuses themselves.
        Fix: Look in the app's own log. No change to its shutdown will help.

    Route lag: 2.4 s, measured
      Requests still came for that long to a pod that was stopping. It is the longest of 2 pods.

    Pods that stopped, started or failed, the worst first (times in UTC)
      Pod                       Address           Change   Deleted     Last request  Cut         Route lag        Failed  Rescued
      checkout-7d9c6b5f4-10lu7  10.244.1.11:8080  stopped  14:02:19.0  14:02:21.4    14:02:19.1  2.4 s, measured       9        2
      checkout-7d9c6b5f4-10fq8  10.244.1.10:8080  stopped  14:02:12.0  14:02:13.8    14:02:12.1  1.8 s, measured       9        2
      checkout-7d9c6b5f4-10ry6  10.244.1.12:8080  started  -           -             -           -                     4        0
      checkout-7d9c6b5f4-10y25  10.244.1.13:8080  started  -           -             -           -                     3        0

    Read 2,400 requests from 2,400 lines of ingress.log (ingress-nginx). Every line was read.

    Reproduce it
      The scenario incident/scenario.yaml runs your manifests. Its variant "broken" should fail with routed-after-close, and "fixed" should pass.
      "fixed" adds a preStop sleep of 5 s.
      Next: npx drainlab run incident/scenario.yaml
    "
  `);
});

test("a log alone says what it cannot tell apart, what would settle it, and what it could not read", () => {
  expect(render(logOnly())).toMatchInlineSnapshot(`
    "18 of 2,400 requests failed. All of them belong to a pod's stop or start.
    Warning: 40 of 2,452 lines could not be read, so these counts may be too low.
    A retry rescued 4 other requests. All of them belong to a pod's stop or start.
    2026-03-10 14:02:00 to 14:02:34 UTC · service shop-checkout-80

    From a pod's stop or start
      routed-after-close (inferred) · at a pod's stop · 12 failed (502 ×12), 4 rescued by a retry
        The gateway could not connect to pods that had answered until then, and that never answered again.
        Fix: Keep serving until the gateway has stopped sending requests:
          | lifecycle:
          |   preStop:
          |     sleep: { seconds: 5 }
      cut-in-flight or killed: the evidence cannot tell these apart · at a pod's stop · 6 failed (502 ×6)
        Requests in progress broke together as the pod stopped.

    Route lag: at least 2.3 s
      Requests still came for that long to a pod that was stopping. It is the longest of 2 pods.
      No event says when the pod was deleted, so it counts from the pod's last answer.

    Pods that stopped, started or failed, the worst first (times in UTC)
      Address           Change   Last request  Cut         Route lag       Failed  Rescued
      10.244.1.11:8080  stopped  14:02:21.4    14:02:19.1  at least 2.3 s       9        2
      10.244.1.10:8080  stopped  14:02:13.8    14:02:12.1  at least 1.7 s       9        2
      10.244.1.12:8080  started  -             -           -                    0        0
      10.244.1.13:8080  started  -             -           -                    0        0

    What more evidence would settle
      Events would tell cut-in-flight from killed, and measure the route lag. Save them within an hour of the next rollout:
        kubectl get events -n shop -o json > events.json

    Notes
      This log gives times to the second, so the route lag can be off by 1 s.

    Read 2,400 requests from 2,452 lines of ingress.log (ingress-nginx). 52 lines gave no request:
      40 unknown lines: it ends before the status
        such as ingress.log:1207  0.0.0.0 - - [0/a/0:0:0:0 +0] "a /a
      12 messages: nginx's error log

    Reproduce it
      The scenario incident/scenario.yaml runs a sample app that behaves alike. Its variant "broken" should fail with routed-after-close, and "fixed" should pass.
      "fixed" adds a preStop sleep of 5 s.
      Next: npx drainlab run incident/scenario.yaml
    "
  `);
});

test("steady errors blame no shutdown", () => {
  expect(render(steadyErrors())).toMatchInlineSnapshot(`
    "135 of 1,800 requests failed. None of them belongs to a pod's stop or start.
    The log shows no request that a retry rescued.
    No pod was seen to stop or start.
    2026-03-10 14:02:00 to 14:12:00 UTC · service shop-checkout-80

    Not from a pod's stop or start
      app-error (inferred) · 135 failed (500 ×135)
        Pods that were not stopping answered with these statuses themselves.
        Fix: Look in the app's own log. No change to its shutdown will help.

    Pods that stopped, started or failed, the worst first (times in UTC)
      Pod                       Address           Change  Failed  Rescued
      checkout-7d9c6b5f4-10fq8  10.244.1.10:8080  stayed      45        0
      checkout-7d9c6b5f4-10lu7  10.244.1.11:8080  stayed      45        0
      checkout-7d9c6b5f4-10ry6  10.244.1.12:8080  stayed      45        0

    Read 1,800 requests from 1,800 lines of ingress.log (ingress-nginx). Every line was read.
    "
  `);
});

test("a clean log says whether it held a rollout", () => {
  expect(render(cleanLog())).toMatch(/^No request failed, of 1,200 examined.\nNo pod was seen to stop or start./);
  expect(render(cleanRollout())).toMatch(/^No request failed, of 2,400 examined.\n2026[^]*Route lag: 2.4 s, measured/);
});

test("rescued requests are shown although none failed", () => {
  const text = render(onlyRescued());
  expect(text).toContain("examined.\nA retry rescued 22 requests. All of them belong to a pod's stop or start.");
  expect(text).toContain("none failed, 16 rescued by a retry");
});

test.each([
  [1, 1, "It belongs"],
  [1, 0, "It does not belong"],
  [5, 1, "1 of them belongs"],
  [5, 5, "All of them belong"],
])("of %i failed, with %i at a stop or start: %s", (failed, failedAtStopOrStart, words) => {
  expect(render(rollout(), { failed, failedAtStopOrStart })).toContain(`failed. ${words} to a pod's stop or start.`);
});

test("no request at all is not called a clean log", () => {
  const text = render(cleanLog(), { requests: 0, from: "", to: "", pods: [], services: [] });
  expect(text).toMatch(/^No request was examined.\n\nRead 1,200 requests/);
});

test("a few unknown lines are counted without a warning, and so are any number of messages", () => {
  const { log } = logOnly().incident;
  const unread = log.unread.map((lines) => ({ ...lines, count: lines.kind === "unknown" ? 1 : 9000 }));
  const text = render(logOnly(), { log: { ...log, unread } });
  expect(text).not.toContain("Warning");
  expect(text).toMatch(/1 unknown line: it ends before the status[^]*9,000 messages/);
});

test("times have their day in a log of several days", () => {
  const text = render(rollout(), { to: "2026-03-11T01:00:00.000Z" });
  expect(text).toMatch(/2026-03-10 14:02:00 to 2026-03-11 01:00:00 UTC[^]* 03-10 14:02:12.0 /);
});

test("a huge log stays short, and counts what is left out", () => {
  const text = render(hugeLog());
  expect(text.split("\n").length).toBeLessThan(90);
  for (const rest of ["and 297 more", "And 4,994 more pods", "And 76 more groups", "for 96 other reasons"]) {
    expect(text).toContain(rest);
  }
});

test("text from a log puts no control character on the terminal, and never starts a line", () => {
  fc.assert(
    fc.property(awkwardText, (text) => {
      const printed = render(incidentSaying(`::${text}\n::${text}`));
      expect(printed).not.toMatch(/(?!\n)[\p{Cc}\p{Bidi_Control}\u2028]/u);
      expect(printed).not.toMatch(/^::/m);
    }),
    SEEDED,
  );
});
