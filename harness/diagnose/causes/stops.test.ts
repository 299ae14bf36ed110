import { describe, expect, test } from "vitest";
import { answerTo } from "../testing/answer.js";
import * as story from "../testing/story.js";

const { deletions, deployedFrom, knownFrom, logOf, manifestsOf, podObject, requestAt, rollout } = story;

const withAll = (settings = {}) => ({
  known: knownFrom(...deletions()),
  deployed: deployedFrom(manifestsOf(settings)),
});
const causesOf = (log, given = {}) =>
  answerTo(log, given)
    .incident.failures.map(({ cause, candidates }) => candidates.join(" or ") || cause)
    .sort();

describe.each([
  ["exact times", (log) => log],
  ["whole seconds", (log) => log.map(story.inWholeSeconds)],
])("in a log with %s", (_, saved) => {
  const exitsAtOnce = saved(logOf(rollout({ exits: 0.1 })));
  const isKilled = saved(logOf(rollout({ exits: 8.05 }), { slow: 12 }));

  test("a pod that exits at once cuts its requests, and refuses those that still come", () => {
    expect(causesOf(exitsAtOnce, withAll())).toEqual(["cut-in-flight", "routed-after-close"]);
  });

  test.each([3, 6, 10])("a request that an exit cut after %d ms does not pass for a refused one", (tookMs) => {
    const log = saved([...logOf(rollout({ exits: 0.1 })), requestAt(40.1 - tookMs / 1000, 1, "no-answer", tookMs)]);
    const open = answerTo(log, withAll()).incident.failures.filter(({ candidates }) => candidates.length > 0);
    expect(open).toMatchObject([{ candidates: ["routed-after-close", "cut-in-flight", "killed"], failed: 1 }]);
  });

  test("no SIGKILL comes within 2 s of the deletion, so the events alone settle that", () => {
    expect(causesOf(exitsAtOnce, { known: withAll().known })).toEqual(["cut-in-flight", "routed-after-close"]);
  });

  test("the log alone shows the refusals, and cannot say who ended the pod", () => {
    expect(causesOf(exitsAtOnce)).toEqual(["cut-in-flight or killed", "routed-after-close"]);
  });

  test("a cut at the end of the grace period is a kill, and one before it is not", () => {
    expect(causesOf(isKilled, withAll({ grace: 8 }))).toEqual(["killed"]);
    expect(causesOf(isKilled, withAll({ grace: 30 }))).toEqual(["cut-in-flight"]);
  });

  test("without the grace period, a late cut is not guessed at", () => {
    const { incident } = answerTo(isKilled, { known: withAll().known });
    expect(incident.failures).toMatchObject([
      { cause: "unexplained", candidates: ["cut-in-flight", "killed"], belongsTo: "stop", fix: null },
    ]);
    expect(incident.wanted.map(({ settles }) => settles)).toContain(
      "The grace period tells cut-in-flight from killed.",
    );
  });

  test("a cut long after the manifests' deadline shows that they are not those that ran", () => {
    expect(causesOf(isKilled, withAll({ grace: 2 }))).toEqual(["cut-in-flight or killed"]);
  });

  test("a hook that uses up the grace period leaves the server 2 s", () => {
    const endingAt = (exits) => saved(logOf(rollout({ exits }), { slow: 12 }));
    const settings = withAll({ grace: 5, lifecycle: { preStop: { exec: { command: ["sleep", "15"] } } } });
    expect(causesOf(endingAt(5.05), settings)).toEqual(["cut-in-flight"]);
    expect(causesOf(endingAt(7.05), settings)).toEqual(["killed"]);
  });

  test("a pod that only closes its listener refuses requests, while it finishes others", () => {
    expect(causesOf(saved(logOf(rollout({ closes: 0.1 }))))).toEqual(["routed-after-close"]);
  });

  test("errors that begin with a pod's stop are the stop's", () => {
    const log = saved(logOf(rollout({ rejects: 0.1 })));
    expect(causesOf(log, withAll())).toEqual(["error-while-stopping"]);
    expect(causesOf(log)).toEqual(["error-while-stopping"]);
  });

  test("a new pod that refuses before its first answer was not listening yet", () => {
    const log = saved(logOf([{ ip: 1 }, { ip: 2, routed: [40, Infinity], listens: 45 }]));
    expect(answerTo(log).incident.failures).toMatchObject([
      { cause: "not-listening-yet", belongsTo: "start", failed: 25 },
    ]);
  });

  test("a clean rollout has its pods and its lag, and no failure", () => {
    const { incident } = answerTo(saved(logOf(rollout({ lag: 6 }))), withAll());
    expect(incident).toMatchObject({ failed: 0, causes: {}, failures: [], wanted: [], routeLagIs: "measured" });
    expect(Math.abs(incident.routeLagSeconds - 6)).toBeLessThan(1);
    expect(incident.pods.map(({ started, stopped }) => [started, stopped]).join(" ")).toBe(
      "false,true false,true true,false true,false",
    );
  });
});

test("an exit code settles it without the manifests", () => {
  const log = logOf(rollout({ exits: 8.05 }), { slow: 12 });
  const pods = (code) =>
    story.DELETED.map((at, index) => podObject(index + 1, index + 1, { deleted: at, exit: [at + 8, code] }));
  expect(causesOf(log, { known: knownFrom(...pods(137)) })).toEqual(["killed"]);
  expect(causesOf(log, { known: knownFrom(...pods(0)) })).toEqual(["cut-in-flight"]);
});

test("a quick request that ends with the slow ones was cut, and not refused", () => {
  const log = [...logOf(rollout({ exits: 0.1, lag: 0.1 })), requestAt(40.07, 1, "no-answer", 30)];
  expect(causesOf(log, withAll())).toEqual(["cut-in-flight"]);
});

test("requests that hang at the address of a pod that has gone came after its close", () => {
  const late = [41, 41.5].flatMap((at) => [
    requestAt(at, 1, "timed-out", 5000),
    requestAt(at + 0.1, 1, "no-answer", 3050),
    requestAt(at + 0.2, 1, "abandoned", 10_000),
  ]);
  const { incident } = answerTo([...logOf(rollout({ closes: 0.1, lag: 0.8 }), { slow: 0.02 }), ...late]);
  expect(incident.failures).toMatchObject([{ cause: "routed-after-close", statuses: { 499: 2, 504: 2 } }]);
});

describe("a pod that falls silent without a refusal", () => {
  const log = logOf([{ ip: 1, routed: [0, 80] }, { ip: 2 }], { slow: 0.02 }).map((request) =>
    request.attempts[0].address === story.addressOf(1) && request.startMs > story.msAt(40)
      ? requestAt((request.startMs - story.ZERO_MS) / 1000, 1, "timed-out", 5000)
      : request,
  );

  test("can have lost its node", () => {
    expect(causesOf(log)).toEqual(["routed-after-close or node-unreachable"]);
  });

  test("has, if the events say so", () => {
    const known = knownFrom(story.eventAt(80, story.podName(1), "NodeNotReady", "Node is not ready"));
    expect(causesOf(log, { known })).toEqual(["node-unreachable"]);
  });
});

test("a rescued request has a cause, and is not among the failed", () => {
  const retried = (request) =>
    request.status === 502
      ? { ...request, status: 200, attempts: [...request.attempts, ...requestAt(0, 11).attempts] }
      : request;
  const log = logOf(rollout({ closes: 0.1 }));
  const { incident } = answerTo(log.map(retried));
  expect(incident).toMatchObject({ failed: 0, causes: {}, rescued: log.filter(({ status }) => status === 502).length });
  expect(incident.failures).toMatchObject([{ cause: "routed-after-close", failed: 0 }]);
});

test("a request that fails at two pods counts once", () => {
  const twice = requestAt(51, 2, "no-answer", 1);
  twice.attempts.unshift(...requestAt(51, 1, "no-answer", 1).attempts);
  const log = logOf(rollout({ closes: 0.1 }));
  expect(answerTo([...log, twice]).incident.failed).toBe(answerTo(log).incident.failed + 1);
});

test("behind the addresses of nodes, failures belong to the deletions and get no cause", () => {
  const failures = story.DELETED.flatMap((at) =>
    [0.2, 0.6, 1.1].map((after) => requestAt(at + after, 1, "no-answer", 2)),
  );
  const { incident } = answerTo([...logOf([{ ip: 1 }, { ip: 2 }]), ...failures], withAll());
  expect(incident).toMatchObject({ failedAtStopOrStart: 6, causes: { unexplained: 6 }, routeLagSeconds: null });
  expect(incident.notes.join()).toContain("addresses of nodes");
});

describe("with no pod", () => {
  const pods = [
    { ip: 1, routed: [0, 40] },
    { ip: 2, routed: [50, Infinity] },
  ];

  test("a gateway in the cluster had no ready endpoint", () => {
    expect(answerTo(logOf(pods)).incident.failures).toMatchObject([
      { cause: "no-ready-endpoint", belongsTo: "stop", failed: 100 },
    ]);
  });

  test("Traefik's 404s count, but not those that go on all the time", () => {
    const ifNoPod = (at) => ({ ...story.unroutedAt(at, "no-route", 404), service: "" });
    const scans = [5, 25, 70, 90].map(ifNoPod);
    expect(answerTo([...logOf(pods, { ifNoPod }), ...scans]).incident.causes).toEqual({ "no-ready-endpoint": 100 });
    expect(answerTo([...logOf(rollout()), ...scans]).incident.failed).toBe(0);
  });

  test("a cloud's balancer may only have been late, which the new pod's state settles", () => {
    expect(causesOf(logOf(pods), { formats: ["alb"] })).toEqual(["not-registered-yet or no-ready-endpoint"]);
    const known = (ready) => knownFrom(podObject(2, 2, { created: 30, ready }));
    expect(causesOf(logOf(pods), { formats: ["alb"], known: known(38) })).toEqual(["not-registered-yet"]);
    expect(causesOf(logOf(pods), { formats: ["alb"], known: known(49) })).toEqual(["no-ready-endpoint"]);
  });
});

test("a 503 that can be a sidecar's is not called the app's", () => {
  const ofSidecar = (request) =>
    request.status === 502
      ? { ...request, status: 503, attempts: [{ ...request.attempts[0], ending: "app-error-or-dropped", status: 503 }] }
      : request;
  expect(causesOf(logOf(rollout({ closes: 0.1 })).map(ofSidecar), withAll())).toEqual([
    "routed-after-close or error-while-stopping",
  ]);
  expect(causesOf(logOf([{ ip: 1 }, { ip: 2, routed: [40, Infinity], listens: 45 }]).map(ofSidecar))).toEqual([
    "not-listening-yet or app-error",
  ]);
});
