import { expect, test } from "vitest";
import { examine, insert, judge, record, without, type Written } from "../testing/record.js";
import { AT, timeOf, under } from "../testing/script.js";
import { fail, inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

const POD = "b-1";
const state = (changes = {}, container = {}) => ({
  type: "pod",
  pod: POD,
  name: "app-b",
  graceSeconds: 30,
  ready: true,
  deleting: false,
  gone: false,
  phase: "Running",
  containers: [{ name: "app", restarts: 0, ...container }],
  ...changes,
});
const exit = (code: number, reason = "Error") => ({ exit: { code, reason, finishedAt: "" } });
const ended = (code: number, reason?: string) =>
  state({ ready: false, phase: code === 0 ? "Succeeded" : "Failed", reason: "Terminated" }, exit(code, reason));
const killing = (message = "Stopping container app") => ({ type: "event", object: POD, reason: "Killing", message });
const endpoints = (...ready: boolean[]) => ({
  type: "endpoints",
  endpoints: ready.map((it) => ({ pod: POD, ready: it })),
});

/** A command under which pod `a` is deleted and stops well. Pod `b` gets requests until 10 s, and `story` says what happens to it. */
function watched(...story: [atMs: number, entry: object][]): Written {
  const written = without(record(under("command", { trial: { app: "user", repeat: 1 } })), "own", "app", () => true);
  for (const entry of written.own.harness) if (entry.type === "injected") entry.step = "command";
  const start: typeof story = [
    [0, state({ pod: "a-1", containers: [] })],
    [0, state()],
    [0, endpoints(true)],
  ];
  return [...start, ...story].reduce((all, [atMs, entry]) => insert(all, "own", "kubernetes", atMs, entry), written);
}

const stopOf = (written: Written) => examine(written).examined.repeats[0].terminations.find(({ pod }) => pod === POD);
const NO_EXIT_CODE = inconclusive("1 pod (app-b) went with no exit code");

test("a pod that its node's shutdown stops well is counted, from the kubelet's first word", () => {
  const written = watched([AT.deletion, killing()], [14_000, ended(0)]);
  expect(judge(written)).toMatchObject({ verdict: "pass", terminations: 2 });
  expect(stopOf(written)).toMatchObject({ fromMs: timeOf(1, AT.deletion), toMs: timeOf(1, 14_000) });
});

test("one that it kills fails, and the node's budget is named", () => {
  const written = watched([AT.deletion, killing()], [14_000, ended(137)]);
  expect(summaryOf(written)).toEqual(fail(["sigkill"]));
  expect(judge(written).findings[0].message).toContain("the node's shutdown budget had run out");
});

test("it is timed from its node's stopping, not from its turn or from the later removal of its object", () => {
  const written = watched(
    [AT.deletion, state({ ready: false })],
    [17_000, killing()],
    [19_000, ended(0)],
    [24_000, { ...ended(0), deleting: true, gone: true }],
  );
  expect(summaryOf(written)).toEqual(PASS);
  expect(stopOf(written)).toMatchObject({ fromMs: timeOf(1, AT.deletion), graceFromMs: timeOf(1, 17_000) });
});

test.each([
  ["never reported", []],
  ["reported once it was back that it had lost the container", [[20_000, ended(137, "ContainerStatusUnknown")]]],
  ["started it again", [[20_000, state({}, { restarts: 1 })]]],
])("a pod whose node went off and %s leaves a doubt", (_, rest) => {
  expect(summaryOf(watched([AT.deletion, killing()], ...(rest as [number, object][])))).toEqual(NO_EXIT_CODE);
});

test.each([
  ["a restart after a failed probe", [AT.deletion, killing("Container app failed liveness probe, will be restarted")]],
  ["a pod that had ended before the command", [1000, ended(137)]],
])("%s is no termination", (_, step) => {
  expect(judge(watched(step as [number, object]))).toMatchObject({ verdict: "pass", terminations: 1 });
});

const deletedAt = (atMs: number, code: number): [number, object][] => [
  [atMs - 100, killing()],
  [atMs, state({ deleting: true })],
  [atMs + 1000, { ...ended(code), deleting: true, gone: true }],
];

test("an old pod that stops long after the selector has left it is judged by that stopping", () => {
  const left = (code: number) => watched([AT.deletion, endpoints()], ...deletedAt(22_000, code));
  expect(judge(left(0))).toMatchObject({ verdict: "pass", terminations: 2 });
  expect(stopOf(left(0)).byNodeShutdown).toBeUndefined();
  expect(summaryOf(left(137))).toEqual(fail(["sigkill"]));
});

test("one that only got no traffic still proves nothing", () => {
  expect(summaryOf(watched([AT.deletion, endpoints(false)], ...deletedAt(22_000, 0)))).toEqual(
    inconclusive("1 pod (app-b) had no traffic"),
  );
});
