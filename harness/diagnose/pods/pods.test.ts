import { expect, test } from "vitest";
import { answerTo } from "../testing/answer.js";
import * as story from "../testing/story.js";

const { deletions, eventAt, knownFrom, logOf, podName, rollout } = story;
const stoppedIn = (log, ...objects) =>
  answerTo(log, { known: objects.length > 0 ? knownFrom(...objects) : undefined }).incident.pods.filter(
    (it) => it.stopped,
  );
const lagsIn = (log, ...objects) =>
  stoppedIn(log, ...objects).map(({ routeLag }) => routeLag && `${routeLag.is} ${Math.round(routeLag.seconds)}`);

test.each([0.4, 3, 25])("a lag of %d s is measured from each pod's own deletion", (lag) => {
  const pods = stoppedIn(logOf(rollout({ lag })), ...deletions());
  expect(pods.map(({ name }) => name)).toEqual([podName(1), podName(2)]);
  for (const { routeLag } of pods) {
    expect(routeLag.is).toBe("measured");
    expect(routeLag.seconds).toBeGreaterThanOrEqual(lag - 0.5);
    expect(routeLag.seconds).toBeLessThanOrEqual(lag);
  }
});

test("with no deletion, the lag counts from the first failure, and is unknown with none", () => {
  expect(lagsIn(logOf(rollout({ lag: 8, closes: 5 })))).toEqual(["lower-bound 3", "lower-bound 3"]);
  expect(lagsIn(logOf(rollout({ lag: 8 })))).toEqual([null, null]);
});

test("it is a lower bound if requests are few, or if the log ends during it", () => {
  expect(stoppedIn(logOf(rollout({ lag: 8 }), { rate: 1 }), ...deletions())).toMatchObject(
    [0, 1].map(() => ({ routeLag: { is: "lower-bound" } })),
  );
  expect(lagsIn(logOf(rollout({ lag: 8, closes: 0 }), { seconds: 55 }), ...deletions())).toEqual([
    "measured 8",
    "lower-bound 5",
  ]);
});

test("a deletion that the log cannot place leaves the lag a lower bound, and the pods unnamed", () => {
  const pods = stoppedIn(logOf([{ ip: 1, routed: [0, 50] }, { ip: 2 }]), ...deletions([40, 47]));
  expect(pods).toMatchObject([{ name: null, routeLag: { is: "lower-bound", seconds: expect.closeTo(3, 0) } }]);
});

test("a failed probe's address names its pod, whatever the order", () => {
  const probe = (index, ip) =>
    eventAt(52, podName(index), "Unhealthy", `Readiness probe failed: Get "http://10.244.0.${ip}:8080/": EOF`);
  const pods = stoppedIn(
    logOf([{ ip: 1, routed: [0, 53] }, { ip: 2, routed: [0, 54] }, { ip: 3 }]),
    ...deletions([50, 40]),
    probe(1, 1),
    probe(2, 2),
  );
  expect(pods.map(({ name, routeLag }) => [name, Math.round(routeLag.seconds)])).toEqual([
    [podName(1), 3],
    [podName(2), 14],
  ]);
});

test("a restart after a failed liveness probe is no deletion", () => {
  const restart = eventAt(40, podName(1), "Killing", "Container app failed liveness probe, will be restarted");
  expect(lagsIn(logOf(rollout()), restart)).toEqual([null, null]);
});

test("an address that a later pod gets is two pods", () => {
  const again = (at) =>
    logOf([{ ip: 1, routed: [0, 42], closes: 40 }, { ip: 2 }, { ip: 1, routed: [at, Infinity], listens: at + 3 }], {
      seconds: at + 30,
    });
  const causes = ["not-listening-yet", "routed-after-close"];
  expect(Object.keys(answerTo(again(400)).incident.causes).sort()).toEqual(causes);
  expect(Object.keys(answerTo(again(70), { known: knownFrom(...deletions([40])) }).incident.causes).sort()).toEqual(
    causes,
  );
});

test("the events of another workload, or of another day, are not used", () => {
  const log = logOf(rollout({ closes: 0.1 }));
  for (const events of [deletions([38, 41, 48, 90], "search"), deletions([86_440, 86_450])]) {
    const { incident } = answerTo(log, { known: knownFrom(...events) });
    expect(incident.pods.map(({ deletedAt }) => deletedAt)).toEqual([null, null, null, null]);
    expect(incident.notes.join()).toMatch(/no deletion/);
  }
});

test("a workload with another name than its Service is found by its times, and the answer says so", () => {
  const { incident } = answerTo(logOf(rollout()), {
    known: knownFrom(...deletions(story.DELETED, "frontend"), ...deletions([7], "search")),
  });
  expect(incident.routeLagIs).toBe("measured");
  expect(incident.notes.join()).toContain("The events of shop/frontend are taken to be those of shop-cart-80");
});

test("the manifests of another service of the log are not used", () => {
  const search = logOf([{ ip: 30 }]).map((request) => ({ ...request, service: "shop-search-80" }));
  const log = [...logOf(rollout({ exits: 8.05 }), { slow: 12 }), ...search];
  const given = (name) => ({
    known: knownFrom(...deletions()),
    deployed: story.deployedFrom(story.manifestsOf({ name, grace: 8 })),
  });
  expect(Object.keys(answerTo(log, given("cart")).incident.causes)).toEqual(["killed"]);
  expect(Object.keys(answerTo(log, given("search")).incident.causes)).toEqual(["unexplained"]);
});

test("--since and --until narrow what counts, and not the evidence", () => {
  const log = logOf(rollout({ closes: 0.1 }));
  const { incident } = answerTo(log, { sinceMs: story.msAt(49), untilMs: story.msAt(51) });
  const inside = log.filter(({ startMs }) => startMs >= story.msAt(49) && startMs <= story.msAt(51));
  expect(incident).toMatchObject({
    requests: 20,
    causes: { "routed-after-close": inside.filter(({ status }) => status === 502).length },
  });
});

test("a healthy pod that misses the log's last few requests takes no other pod's deletion", () => {
  const pods = stoppedIn(logOf([...rollout({ lag: 6 }), { ip: 20, routed: [0, 118.5] }], { rate: 20 }), ...deletions());
  expect(pods.map(({ name, routeLag }) => [name, routeLag.is, Math.round(routeLag.seconds)])).toEqual(
    [1, 2].map((index) => [podName(index), "measured", 6]),
  );
});

test("the events of the same name in another namespace are not used", () => {
  const inStaging = (event) => ({ ...event, involvedObject: { ...event.involvedObject, namespace: "staging" } });
  const given = {
    known: knownFrom(...deletions([5, 15]).map(inStaging)),
    deployed: story.deployedFrom(story.manifestsOf()),
  };
  expect(answerTo(logOf(rollout({ closes: 0.1 })), given).incident.routeLagIs).toBe("lower-bound");
});

test("a new pod that gets the address within seconds does not hide the old one's stop", () => {
  const log = logOf([{ ip: 1, routed: [0, 42], closes: 40 }, { ip: 2 }, { ip: 1, routed: [47, Infinity] }]);
  expect(Object.keys(answerTo(log, { known: knownFrom(...deletions([40])) }).incident.causes)).toEqual([
    "routed-after-close",
  ]);
});

test("a straggler from a slow replica of the gateway is the old pod's, and shows its lag", () => {
  const log = [...logOf(rollout({ closes: 0.1 })), story.requestAt(48, 1, "no-answer", 1)];
  const { incident } = answerTo(log, { known: knownFrom(...deletions()) });
  expect([Object.keys(incident.causes), incident.routeLagSeconds]).toEqual([["routed-after-close"], 8]);
});

test("a lag is not called measured where the gaps and the rounding together could hide a second", () => {
  const toTheSecond = (event) => ({ ...event, metadata: { ...event.metadata, name: "event" } });
  const log = logOf(rollout({ lag: 3 }), { rate: 8 }).map(story.inWholeSeconds);
  expect(stoppedIn(log, ...deletions())[1].routeLag.is).toBe("measured");
  expect(stoppedIn(log, ...deletions().map(toTheSecond))[1].routeLag.is).toBe("lower-bound");
});
