/** What must not be blamed on a rollout. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { answerTo } from "../testing/answer.js";
import * as story from "../testing/story.js";

const { deletions, knownFrom, logOf, requestAt, rollout } = story;
const STEADY = [{ ip: 1 }, { ip: 2 }];
const secondsOf = ({ startMs }) => (startMs - story.ZERO_MS) / 1000;
const ipOf = ({ attempts }) => Number(/(\d+):/.exec(attempts[0].address)[1]);
const failing = (log, fails, ending = "app-error", tookMs = 20) =>
  log.map((request, index) =>
    fails(request, index) ? requestAt(secondsOf(request), ipOf(request), ending, tookMs) : request,
  );
const blamed = (log, given = {}) => answerTo(log, given).incident.failedAtStopOrStart;

test("an app's steady errors are its own, with or without a rollout and its events", () => {
  const chances = fc.array(fc.nat(99), { minLength: 1200, maxLength: 1200 });
  fc.assert(
    fc.property(fc.noBias(chances), fc.integer({ min: 2, max: 100 }), fc.boolean(), (values, percent, isRough) => {
      const logs = [STEADY, rollout()].map((pods) => failing(logOf(pods), (_, index) => values[index] < percent));
      for (const log of logs.map((it) => (isRough ? it.map(story.inWholeSeconds) : it)))
        for (const known of [undefined, knownFrom(...deletions())])
          expect(answerTo(log, { known }).incident.causes).toEqual({
            "app-error": log.filter(({ status }) => status === 500).length,
          });
    }),
    { seed: 38, numRuns: 30, endOnFailure: true },
  );
});

test("steady errors do not hide a stop's", () => {
  const log = failing(logOf(rollout({ closes: 0.1 })), ({ status }, index) => status === 200 && index % 20 === 0);
  expect(Object.keys(answerTo(log).incident.causes).sort()).toEqual(["app-error", "routed-after-close"]);
});

test("an outage of every pod is not the fault of the restart that ended it", () => {
  const log = failing(logOf(rollout()), (request) => secondsOf(request) > 20 && ipOf(request) < 10);
  expect(blamed(log, { known: knownFrom(...deletions()) })).toBe(0);
});

test("a bad version that is rolled back gave its own errors", () => {
  const log = failing(
    logOf([{ ip: 1 }, { ip: 2, routed: [30, 62] }, { ip: 3, routed: [60, Infinity] }]),
    (it) => ipOf(it) === 2,
  );
  expect(blamed(log)).toBe(0);
  expect(blamed(log, { known: knownFrom(...deletions([60])) })).toBe(0);
});

test("a pod that fails and is taken out, with none in its place, is not called a stop", () => {
  const log = failing(logOf([{ ip: 1 }, { ip: 2, routed: [0, 60] }]), (it) => ipOf(it) === 2 && secondsOf(it) > 50);
  expect(answerTo(log).incident.failures).toMatchObject([
    { candidates: ["app-error", "error-while-stopping"], belongsTo: "neither" },
  ]);
});

test("a pod that fails and then answers again did not stop", () => {
  const log = logOf([{ ip: 1 }, { ip: 2, routed: [0, 43], exits: 40 }, { ip: 2, routed: [70, Infinity] }]);
  const { incident } = answerTo(log);
  expect(incident.failed).toBeGreaterThan(10);
  expect(incident).toMatchObject({ failedAtStopOrStart: 0, pods: [{ stopped: false }, { stopped: false }] });
});

test("a pod's state shows a crash that the log would take for a stop", () => {
  const log = logOf([{ ip: 1 }, { ip: 2, routed: [0, 43], exits: 40 }]);
  expect(blamed(log)).toBeGreaterThan(10);
  const { incident } = answerTo(log, { known: knownFrom(story.podObject(2, 2, { restarted: [40, 137] })) });
  expect(incident.failures).toMatchObject([{ belongsTo: "neither", why: expect.stringContaining("crashed") }]);
});

test("a connection that breaks now and then is no stop's", () => {
  const log = failing(logOf(rollout()), (_, index) => index % 37 === 0 && index < 1150, "no-answer", 1);
  expect(blamed(log, { known: knownFrom(...deletions()) })).toBe(0);
  expect(blamed(failing(logOf(STEADY), (_, index) => index % 37 === 0, "no-answer", 1))).toBe(0);
});

test("a slow app's timeouts are no stop's, and clients that leave are no failures", () => {
  expect(blamed(failing(logOf(rollout()), (_, index) => index % 50 === 0 && index < 350, "timed-out", 3000))).toBe(0);
  expect(answerTo(failing(logOf(rollout()), (_, index) => index % 5 === 0, "abandoned", 300)).incident.failed).toBe(0);
});

test("a failure in the log's last moment does not show a stop", () => {
  const { incident } = answerTo([...logOf(STEADY, { slow: 0.02 }), requestAt(120.01, 1, "no-answer", 1)]);
  expect(incident.failures).toMatchObject([{ belongsTo: "neither", why: expect.stringContaining("ends too soon") }]);
});

test("a 503 while pods answer is not for want of a pod", () => {
  const limited = [30, 31, 32].map((at) => story.unroutedAt(at, "maybe-no-pod"));
  expect(answerTo([...logOf(rollout()), ...limited]).incident).toMatchObject({
    causes: { unexplained: 3 },
    failedAtStopOrStart: 0,
  });
});

test("clients that leave a stream are no failures, and a pod that cuts its streams is one", () => {
  const streamOf = (from, to) => requestAt(from, 1, "dropped-or-abandoned", (to - from) * 1000, 200);
  const left = [...logOf(rollout()), streamOf(5, 20), streamOf(10, 47), streamOf(12, 49)];
  expect(answerTo(left).incident.failed).toBe(0);
  expect(blamed([...left, streamOf(15, 55), streamOf(30, 55.01)])).toBe(2);
  expect(blamed([...logOf(rollout()), streamOf(15, 55)])).toBe(1);
});

test("from the log alone, errors that a new pod then replaced are not called a stop's", () => {
  const outage = failing(logOf(rollout()), (it) => secondsOf(it) > 32 && ipOf(it) < 10);
  const sick = failing(
    logOf([{ ip: 1 }, { ip: 2, routed: [0, 60] }, { ip: 3, routed: [63, Infinity] }]),
    (it) => ipOf(it) === 2 && secondsOf(it) > 52,
  );
  expect([blamed(outage), blamed(sick)]).toEqual([0, 0]);
});

test("addresses that never answer did not stop", () => {
  const { incident } = answerTo(logOf([1, 2, 3].map((ip) => ({ ip, closes: 0 }))));
  expect(incident).toMatchObject({
    failures: [{ belongsTo: "neither", why: expect.stringContaining("wrong port") }],
    routeLagSeconds: null,
  });
});

test.each([
  [
    "a failed liveness probe",
    [story.eventAt(40, story.podName(1), "Killing", "Container app failed liveness probe, will be restarted")],
  ],
  ["a back-off", [story.eventAt(44, story.podName(1), "BackOff", "Back-off restarting failed container app")]],
  ["a deletion that came only later", deletions([70])],
])("the events show a crash by %s", (_, events) => {
  expect(blamed(logOf([{ ip: 1 }, { ip: 2, routed: [0, 43], exits: 40 }]), { known: knownFrom(...events) })).toBe(0);
});

test("the last crash of a pod that keeps crashing is no stop", () => {
  expect(
    blamed(logOf([{ ip: 1 }, { ip: 2, routed: [0, 23], exits: 20 }, { ip: 2, routed: [50, 73], exits: 70 }])),
  ).toBe(0);
});

test.each(["no-answer", "timed-out", "abandoned"])(
  "a steady %s that falls on a pod's first or last request is no stop's or start's",
  (ending) => {
    const log = logOf(rollout({ lag: 2 }), { slow: 0.02 });
    const ends = [1, 2, 11, 12].flatMap((ip) => [
      log.findIndex((it) => ipOf(it) === ip),
      log.findLastIndex((it) => ipOf(it) === ip),
    ]);
    const noisy = failing(
      log,
      (_, index) => ends.includes(index) || index % 23 === 0,
      ending,
      ending === "no-answer" ? 1 : 5000,
    );
    expect([blamed(noisy), blamed(noisy, { known: knownFrom(...deletions()) })]).toEqual([0, 0]);
  },
);
