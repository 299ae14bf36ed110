import { expect, test } from "vitest";
import { tell, type Story } from "../causes/testing/story.js";

const GRACEFUL: Story = {
  hook: { kind: "exec", fromMs: 100, toMs: 3100 },
  signalMs: 3150,
  closedMs: 6150,
  exit: { ms: 7000, code: 0 },
  requests: [
    { atMs: 899, got: "answer" },
    { on: "kept", atMs: 2900, tookMs: 4000, got: "answer", routedAtMs: -2000 },
  ],
};

const shutdownOf = (story: Story, blind = false) => tell(story, { blind }).result.shutdowns[0];

test("every step of a shutdown is timed from the delete", () => {
  expect(shutdownOf(GRACEFUL)).toEqual({
    pod: "old",
    node: "node-old",
    repeat: 1,
    step: "rollout",
    startedAt: "1970-01-01T00:16:40.500Z",
    endpointWithdrawnMs: 50,
    routeLagMs: 900,
    hookStartMs: 100,
    hookEndMs: 3100,
    signalMs: 3150,
    listenerClosedMs: 6150,
    lastAnswerMs: 6900,
    exitMs: 7000,
    exitCode: 0,
    goneMs: 7700,
    preStopMs: 3050,
    drainMs: 3850,
    graceMs: 8000,
    slackMs: 1000,
    toTheSecond: [],
  });
});

test("with the API alone, what is missing is null and what is rough is named", () => {
  expect(shutdownOf(GRACEFUL, true)).toMatchObject({
    signalMs: null,
    listenerClosedMs: null,
    preStopMs: null,
    drainMs: null,
    exitMs: 6500,
    slackMs: 1500,
    toTheSecond: ["hookStartMs", "exitMs", "slackMs"],
  });
});

test("a hook that is no process is timed by the kubelet's event and the signal", () => {
  expect(shutdownOf({ ...GRACEFUL, hook: { kind: "sleep" } })).toMatchObject({
    hookStartMs: 80,
    hookEndMs: 3150,
    preStopMs: 3070,
    toTheSecond: ["hookStartMs", "preStopMs"],
  });
});

test("a hook that outlasts the grace period counts up to the signal, and leaves no slack", () => {
  const story = { hook: { kind: "exec", fromMs: 100, toMs: 10_000 }, signalMs: 8000, exit: { ms: 10_000, code: 137 } };
  expect(shutdownOf(story)).toMatchObject({ preStopMs: 7900, drainMs: 2000, slackMs: -2000, exitCode: 137 });
});

test("where the kubelet acted before we saw the deletion, times count from its first sign", () => {
  expect(shutdownOf({ signalMs: -200, exit: { ms: 1000, code: 0 } })).toMatchObject({ signalMs: 0, exitMs: 1200 });
});

test("a node's shutdown budget caps the grace period, and nothing waits after a force delete", () => {
  const settings = { graceSeconds: 30 };
  expect(shutdownOf({ ...GRACEFUL, settings, step: "poweroff", offMs: 12_000 })).toMatchObject({
    graceMs: 15_000,
    slackMs: 8000,
  });
  expect(shutdownOf({ ...GRACEFUL, settings, step: "force-delete" })).toMatchObject({ graceMs: null, slackMs: null });
});
