import { expect, test } from "vitest";
import { cleanRollout, hugeLog, logOnly, rollout, steadyErrors } from "../testing/incidents.js";
import { chartOf } from "./chart.js";

const ROOMY = { pods: 60, marks: 600 };
const chart = ({ episodes, incident }, most = ROOMY, fields = {}) =>
  chartOf({ ...episodes[0], ...fields }, incident, most);
const sum = (marks, kind) => marks.reduce((all, mark) => all + mark[kind], 0);

test("lanes come in the order of their stops and starts, and then the requests to no pod", () => {
  expect(chart(rollout(2, { isMixed: true })).lanes.map(({ remark }) => remark)).toEqual([
    "started · 4 failed",
    "stopped · 9 failed, 2 rescued",
    "started · 3 failed",
    "stopped · 9 failed, 2 rescued",
    "2 failed",
  ]);
});

test.each([300, 1])("a limit of %i marks loses no request, and mixes no rescued one with a failed one", (most) => {
  const { lanes } = chart(hugeLog(), { pods: 20, marks: most });
  const marks = lanes.flatMap((lane) => lane.marks);
  const { failed, rescued } = hugeLog().episodes[0];
  expect(lanes.slice(20).map(({ name }) => name)).toEqual(["230 other pods", "no pod"]);
  expect([sum(marks, "failed"), sum(marks, "rescued")]).toEqual([failed, rescued]);
  expect(marks.filter((mark) => mark.failed > 0 && mark.rescued > 0)).toEqual([]);
  expect(marks.length).toBeLessThanOrEqual(Math.max(most, 66));
});

test("a crowded lane does not cost the others their marks", () => {
  expect(chart(hugeLog(), { pods: 20, marks: 300 }).lanes[0].marks).toHaveLength(9);
});

test("a clean rollout has no band, though a first answer comes after the first request", () => {
  expect(chart(cleanRollout()).lanes.flatMap(({ unanswered }) => unanswered)).toEqual([]);
});

test("a pod that never answered has only a band", () => {
  const diagnosed = steadyErrors();
  Object.assign(diagnosed.incident.pods[0], { firstAnswerAt: null, lastAnswerAt: null });
  expect(chart(diagnosed).lanes[0]).toMatchObject({ answering: undefined, unanswered: [expect.anything()] });
});

test("without a deletion, the lag ends at the last request and is a lower bound", () => {
  const { lag, unanswered } = chart(logOnly()).lanes[1];
  expect(lag).toEqual({ ...unanswered[0], isMeasured: false, text: "≥ 1.7 s" });
});

test("a pod that stops in a later episode stayed in this one", () => {
  const diagnosed = rollout();
  const { lanes } = chart(diagnosed, ROOMY, { pods: [1], marks: [], toMs: diagnosed.episodes[0].fromMs + 10_000 });
  expect(lanes).toMatchObject([{ remark: "stayed", zoom: undefined }]);
});

test("an episode of one instant still has an axis", () => {
  const diagnosed = steadyErrors();
  const [mark] = diagnosed.episodes[0].marks;
  const { fromMs, toMs } = chart(diagnosed, ROOMY, { fromMs: mark.atMs, toMs: mark.atMs, marks: [mark] });
  expect(toMs - fromMs).toBe(2000);
});
