import { describe, expect, test } from "vitest";
import { CLIENT_STREAM } from "../../../model/streams.js";
import { proofNotes } from "../../../report/content/proof-notes.js";
import { insert, judge, without } from "../../testing/record.js";
import { AT, KILLED, timeOf, trialOf, type Script } from "../../testing/script.js";
import { exitedAt, unsigned } from "../../testing/users.js";

const SIGNAL = AT.deletion + 3000;
const EXIT = AT.gone - 500;
const SECONDS = Array.from({ length: 24 }, (_, second) => second * 1000 + 700);

/** A rollout of the user's pods, to which the probe sends nothing. */
function unsent(streams, script: Script = {}) {
  const all = unsigned({ ...script, trial: { traffic: { ...trialOf().traffic, streams }, ...script.trial } });
  let written = without(all, "own", "probe", ({ type }) => type !== "phase");
  written = without(written, "own", "nginx", () => true);
  const endpoints = ["a-1", "b-1"].map((pod) => ({ pod, address: "", ready: true, serving: true, terminating: false }));
  written = insert(written, "own", "kubernetes", 0, { type: "endpoints", endpoints });
  return insert(written, "own", "probe", AT.end, { type: "totals", started: 0 });
}

function withLines(lines: [number, object][], { script = {}, end = {}, allowsRestarts = false } = {}) {
  const frame = [
    [0, { type: "launched", stream: 0, allowsRestarts }],
    [AT.end, { type: "stopping" }],
    [AT.end + 9000, { type: "ended", isEarly: false, ...end }],
  ];
  const base = exitedAt(unsent([CLIENT_STREAM], script), "a", EXIT);
  return [...frame, ...lines].reduce((written, [atMs, entry]) => insert(written, "own", "client", atMs, entry), base);
}

const attempt = (atMs: number, fields = {}) => [atMs, { type: "attempt", startMs: timeOf(1, atMs - 5), ...fields }];
const QUICK_ATTEMPTS = SECONDS.map((atMs) => attempt(atMs));
const DRAINED = attempt(SIGNAL + 2000, { startMs: timeOf(1, AT.deletion - 100), podName: "app-a-1" });
const ATTEMPTS = [...QUICK_ATTEMPTS, DRAINED];

describe("a workload with no port", () => {
  test("passes for how it stops, and claims nothing about jobs", () => {
    const result = judge(exitedAt(unsent([]), "a", EXIT));
    expect(result).toMatchObject({ verdict: "pass", terminations: 2, proof: { covers: [], lossChanceBelow: 1 } });
    expect(result.shutdowns[0]).toMatchObject({ graceMs: 8000, slackMs: 500 });
    expect(proofNotes(result)).toEqual([
      "Covers: only that the pods stop on their signal, within the grace period.",
      expect.stringMatching(/^Not tested: whether any job or request is lost/),
    ]);
  });

  test("fails if it does not stop", () => {
    expect(judge(unsent([], { pod: KILLED }))).toMatchObject({ verdict: "fail", findings: [{ id: "sigkill" }] });
  });
});

describe("a client's attempts", () => {
  test("pass if all succeed, and those of the warm-up are not counted", () => {
    const result = judge(withLines([attempt(100, { error: "starting" }), ...ATTEMPTS]));
    expect(result).toMatchObject({ verdict: "pass", streams: [{ via: "client", sent: 23, errors: {} }] });
    expect(result.proof.untested).toEqual([]);
  });

  test.each([
    ["are all quick", []],
    ["do not name the pod", [[DRAINED[0], { ...DRAINED[1], podName: undefined }]]],
    ["were slow only on a pod that stays", [[DRAINED[0], { ...DRAINED[1], podName: "app-new-1" }]]],
    ["end before the signal", [[SIGNAL - 500, DRAINED[1]]]],
  ])("that %s do not show the drain, and pass only with a waiver", (_, more) => {
    const lines = [...QUICK_ATTEMPTS, ...more];
    expect(judge(withLines(lines))).toMatchObject({
      verdict: "inconclusive",
      inconclusiveReasons: [expect.stringMatching(/no attempt of the client .* --allow-untested drain/)],
    });
    const waived = judge(withLines(lines, { script: { trial: { allowUntested: ["drain"] } } }));
    expect(waived).toMatchObject({ verdict: "pass", proof: { untested: [expect.stringMatching(/^the drain/)] } });
  });

  test("keep their own errors, and get a cause", () => {
    const cut = attempt(EXIT, { error: "server closed the connection", startMs: timeOf(1, 1000) });
    const result = judge(withLines([...ATTEMPTS, cut]));
    expect(result).toMatchObject({
      verdict: "fail",
      causes: { "cut-in-flight": 1 },
      streams: [{ errors: { "server closed the connection": 1 } }],
    });
  });

  test.each([
    ["silence", /was silent for 13/, ATTEMPTS.filter(([atMs]) => atMs < 8000 || atMs > 20_000), {}],
    [
      "an early exit",
      /ended early.*It exited with 0/,
      ATTEMPTS,
      { end: { isEarly: true, detail: "It exited with 0." } },
    ],
    [
      "a bad line",
      /its line 4 is not JSON/,
      [...ATTEMPTS, [9000, { type: "bad-line", line: 4, problem: "is not JSON" }]],
      {},
    ],
    ["an attempt with no end", /began 1 attempt.*never ended/, [...ATTEMPTS, [9000, { type: "begun", id: "x" }]], {}],
    ["no success in the baseline", /no success in the baseline/, ATTEMPTS.filter(([atMs]) => atMs > AT.disruption), {}],
    [
      "no sign of the stopped pod",
      /Nothing shows that the client used/,
      QUICK_ATTEMPTS,
      { script: { trial: { disruption: "delete" } } },
    ],
  ])("with %s are inconclusive, and the reason says so", (_, reason, lines, options) => {
    expect(judge(withLines(lines, options))).toMatchObject({
      verdict: "inconclusive",
      inconclusiveReasons: [expect.stringMatching(reason)],
    });
  });

  test("are inconclusive if the end of the log is missing", () => {
    const { inconclusiveReasons } = judge(
      without(withLines(ATTEMPTS), "own", "client", ({ type }) => type === "ended"),
    );
    expect(inconclusiveReasons).toEqual([expect.stringContaining("the end of the client's log")]);
  });
});

describe("a ledger of jobs", () => {
  const line = (job, event, atMs, pod?) => [
    atMs,
    { type: "job", job, event, happenedMs: timeOf(1, atMs), podName: pod && `app-${pod}-1` },
  ];
  const job = (id, enqueuedMs, ...events) => [line(id, "enqueued", enqueuedMs), ...events.map((it) => line(id, ...it))];
  const QUICK = SECONDS.flatMap((atMs) => job(`q${atMs}`, atMs, ["started", atMs + 1, "new"], ["finished", atMs + 9]));
  const SETTLED = [AT.end + 5000, { type: "settled" }];
  const begunOnA = (...more) => job("j", SIGNAL - 1000, ["started", SIGNAL - 900, "a"], ...more);
  const again = [
    ["started", 20_000, "new"],
    ["finished", 22_000],
  ];

  test("passes if a stopping pod held a job and finished it", () => {
    const result = judge(withLines([...QUICK, ...begunOnA(["finished", SIGNAL + 2000]), SETTLED]));
    expect(result).toMatchObject({ verdict: "pass", proof: { covers: ["the client's jobs"] } });
    expect(result.jobs).toEqual({ enqueued: 25, lost: 0, restarted: 0, doneTwice: 0, unsettled: 0, heldAtSignal: 1 });
  });

  test.each([
    ["lost", "JOB_LOST", []],
    ["restarted", "JOB_RESTARTED", again],
    ["doneTwice", "JOB_DONE_TWICE", [["finished", SIGNAL + 2000], ...again]],
  ])("counts a job as %s, and fails", (count, error, events) => {
    const result = judge(withLines([...QUICK, ...begunOnA(...events), SETTLED]));
    expect(result).toMatchObject({ verdict: "fail", jobs: { [count]: 1 }, streams: [{ errors: { [error]: 1 } }] });
    expect(result.findings).toMatchObject([
      {
        id: "cut-in-flight",
        message: expect.stringContaining("left 1 job"),
        fix: expect.stringContaining("take no more jobs"),
      },
    ]);
  });

  test("a job that the client did not enqueue counts too", () => {
    expect(judge(withLines([...QUICK, ...begunOnA().slice(1), SETTLED]))).toMatchObject({
      verdict: "fail",
      jobs: { lost: 1 },
    });
  });

  test("a restart that the user allows is reported", () => {
    const result = judge(withLines([...QUICK, ...begunOnA(...again), SETTLED], { allowsRestarts: true }));
    expect(result).toMatchObject({
      verdict: "pass",
      jobs: { restarted: 1 },
      streams: [{ notLost: { JOB_RESTARTED: 1 } }],
    });
  });

  test("a job that may still be queued is neither lost nor a pass", () => {
    const result = judge(withLines([...QUICK, ...begunOnA()]));
    expect(result).toMatchObject({ verdict: "inconclusive", jobs: { lost: 0, unsettled: 1 } });
    expect(result.inconclusiveReasons[0]).toMatch(/1 job unfinished/);
  });

  test("is inconclusive if no stopping pod held a job", () => {
    expect(judge(withLines([...QUICK, SETTLED])).inconclusiveReasons).toEqual([
      expect.stringContaining("No pod is known to have held a job"),
    ]);
  });
});
