import { expect, inject, test } from "vitest";
import { parse } from "yaml";
import { run } from "../../api/index.js";
import { keptOnFailure } from "../../testing/kept-on-failure.js";
import { answerTo } from "../testing/answer.js";
import {
  DELETED,
  deletions,
  eventAt,
  knownFrom,
  logOf,
  podName,
  podObject,
  requestAt,
  rollout,
} from "../testing/story.js";
import { reproductionOf } from "./scenario.js";

const GAP = logOf([
  { ip: 1, routed: [0, 42] },
  { ip: 2, routed: [50, Infinity] },
]);
const exiting = (after, code) => ({
  known: knownFrom(
    ...DELETED.map((at, index) => podObject(index + 1, index + 1, { deleted: at, exit: [at + after, code] })),
  ),
});
const deleted = (times) => ({ known: knownFrom(...deletions(times)) });

const INCIDENTS = {
  "routed-after-close": [logOf(rollout({ lag: 9, closes: 5.05 })), deleted()],
  "cut-in-flight": [logOf(rollout({ exits: 0.1, lag: 0.6 }), { slow: 6 }), deleted()],
  killed: [logOf(rollout({ exits: 8.05 }), { slow: 12 }), exiting(8, 137)],
  "error-while-stopping": [logOf(rollout({ rejects: 0.1 })), deleted()],
  "not-listening-yet": [logOf([{ ip: 1 }, { ip: 2, routed: [40, Infinity], listens: 45 }]), {}],
  "no-ready-endpoint": [GAP, deleted([40])],
  "not-registered-yet": [GAP, { ...deleted([40]), formats: ["alb"] }],
  "node-unreachable": [
    [
      ...logOf([{ ip: 1, routed: [0, 40] }, { ip: 2 }], { slow: 0.02 }),
      ...[41, 42, 43].map((at) => requestAt(at, 1, "timed-out", 5000)),
    ],
    { known: knownFrom(eventAt(80, podName(1), "NodeNotReady", "Node is not ready")) },
  ],
};

test.skipIf(inject("noCluster"))(
  "for each cause, the sample loses most of its requests in that way, and none once it is fixed",
  async () => {
    const scenarios = Object.entries(INCIDENTS).map(([name, [log, given]]) => {
      return { ...parse(reproductionOf(answerTo(log, given).groups, "scenario.yaml", undefined).text), name };
    });
    const result = await run(scenarios, { out: keptOnFailure() });
    expect(result).toEndAsExpected();
    const broken = result.trials.filter(({ variant }) => variant === "broken");
    expect(broken.map(({ failures }) => failures[0].cause)).toEqual(Object.keys(INCIDENTS));
  },
);
