import { describe, expect, test } from "vitest";
import { judge, record, without } from "../testing/record.js";
import { KILLED, type Script } from "../testing/script.js";
import { fail, PASS, summaryOf } from "../testing/verdicts.js";

const DEAF = { signalAfterMs: null, ...KILLED };
const LONG_HOOK = { graceSeconds: 5, preStop: { exec: ["sleep", "15"] } };

function textOf(id: string, script: Script): string {
  const finding = judge(record(script)).findings.find((found) => found.id === id);
  return `${finding?.message} Fix: ${finding?.fix}`;
}

describe("signal-ignored", () => {
  test.each<[string, Script]>([
    ["PID 1 is `sh -c`", { settings: { pid1: "shell" }, pod: { ...DEAF, pid: 7 } }],
    ["PID 1 is `sh -c`", { settings: { pid1: "shell" }, pod: { ...DEAF, pid: 7, hasHandler: false } }],
    ["it has no handler", { pod: { ...DEAF, hasHandler: false } }],
    ["though it has a handler", { pod: DEAF }],
  ])("comes before the SIGKILL that it leads to: %s", (why, script) => {
    expect(summaryOf(record(script))).toEqual(fail(["signal-ignored", "sigkill"]));
    expect(textOf("signal-ignored", script)).toContain(why);
    expect(textOf("sigkill", script).split("Fix: ")[1]).toBe(textOf("signal-ignored", script).split("Fix: ")[1]);
  });

  test("does not fail a trial by itself", () => {
    const script: Script = { settings: { pid1: "npm" }, pod: { pid: 18, signalAfterMs: null, exits: [{ code: 1 }] } };
    expect(summaryOf(record(script))).toEqual({ ...PASS, findings: ["signal-ignored"] });
    expect(textOf("signal-ignored", script)).toContain("1 of 4 pods: PID 1 is npm");
  });

  test("is not a server that has no handler, is not PID 1, and dies of the signal", () => {
    const pod = { pid: 7, hasHandler: false, signalAfterMs: null };
    expect(summaryOf(record({ pod: { ...pod, exits: [{ code: 143 }] } }))).toEqual(PASS);
    expect(summaryOf(record({ pod: { ...pod, exits: [{ code: 143 }, { code: 137 }] } }))).toEqual(fail(["sigkill"]));
  });

  test("is not read from an incomplete log", () => {
    const written = without(record({ pod: DEAF }), "own", "app", ({ pod }) => pod === "a-1");
    expect(summaryOf(written)).toEqual(fail(["sigkill"], "incomplete log"));
    expect(judge(written).findings[0]?.fix).toMatch(/^Check that SIGTERM/);
  });
});

describe("sigkill", () => {
  test.each<[string, Script]>([
    [
      "1 of 4 pods got SIGKILL (exit 137) when the grace period of 8 s had run out, with the server still draining",
      { pod: KILLED },
    ],
    ["close() waits for kept-alive connections", { settings: { onSignal: "close" }, pod: KILLED }],
    [
      "the preStop hook spent it, and SIGTERM came only after 5.2 s",
      { settings: LONG_HOOK, pod: { ...KILLED, signalAfterMs: 5200 } },
    ],
    ["still draining", { settings: { graceSeconds: 1 }, pod: { ...KILLED, signalAfterMs: 100 } }],
    ["out of memory", { pod: { signalAfterMs: null, exits: [{ code: 137, reason: "OOMKilled" }] } }],
  ])("fails a trial that lost nothing: %s", (why, script) => {
    expect(summaryOf(record(script))).toEqual(fail(["sigkill"]));
    expect(textOf("sigkill", script)).toContain(why);
  });
});

describe("hook-failed", () => {
  const preStop = { exec: ["/opt/wait"] };

  test("fails a trial that lost nothing", () => {
    const script = { settings: { preStop }, pod: { signalAfterMs: 300, hookFailedAfterMs: 400 } };
    expect(summaryOf(record(script))).toEqual(fail(["hook-failed"]));
    expect(textOf("hook-failed", script)).toMatch(/`\/opt\/wait` failed in 1 of 4 pods.* can run in the image/);
  });

  test.each<[string, Script]>([
    [
      "by its late signal",
      { settings: { graceSeconds: 5, preStop }, pod: { ...KILLED, signalAfterMs: 5200, hookFailedAfterMs: 7300 } },
    ],
    ["by its length, where no signal is logged", { settings: LONG_HOOK, pod: { ...DEAF, hookFailedAfterMs: 7300 } }],
  ])("knows a hook that outlasted the grace period %s", (_, script) => {
    const text = textOf("hook-failed", script);
    expect(text).toContain("it was still running when the grace period of 5 s ran out. Fix: Leave time for the hook");
    expect(text).not.toMatch(/image|program/);
  });

  test.each<[string, Script]>([
    ["only its event was late", { settings: LONG_HOOK, pod: { signalAfterMs: 300, hookFailedAfterMs: 7300 } }],
    ["a long sleep failed at once", { settings: LONG_HOOK, pod: { ...DEAF, hookFailedAfterMs: 300 } }],
    [
      "nothing shows how long it ran",
      { settings: { graceSeconds: 5, preStop }, pod: { ...DEAF, hookFailedAfterMs: 7300 } },
    ],
  ])("does not blame the grace period when %s", (_, script) => {
    expect(textOf("hook-failed", script)).toContain("events. Fix: Check that the hook can run in the image");
  });

  test("keeps a script of several lines on one", () => {
    const settings = { preStop: { exec: ["sh", "-c", "deregister\nsleep 3\n"] } };
    expect(textOf("hook-failed", { settings, pod: { hookFailedAfterMs: 300 } })).toContain(
      "`sh -c deregister sleep 3` failed",
    );
  });
});

test("rollout-stalled fails a trial, and says why", () => {
  const script: Script = { pod: null, settlement: { outcome: "stalled", detail: "Pod app-1 crashed." } };
  expect(summaryOf(record(script))).toEqual(fail(["rollout-stalled"], "No pod was replaced"));
  expect(textOf("rollout-stalled", script)).toContain("The rollout did not finish. Pod app-1 crashed.");
});
