import { Writable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { createProgress } from "./progress-display.js";

const TERMINAL = { isTTY: true, rows: 24, columns: 80 };

function setUp(properties: object = {}, options = { verbose: true }) {
  const writes: string[] = [];
  const stream = new Writable({
    write(chunk, _, done) {
      writes.push(String(chunk));
      done();
    },
  });
  const progress = createProgress(Object.assign(stream, properties) as NodeJS.WriteStream, options);
  const lastLines = () => stripVTControlCharacters(writes.at(-1)!).trimEnd().split("\n");
  return { progress, writes, lastLines };
}

beforeEach(() => {
  vi.useFakeTimers();
  vi.stubEnv("CI", undefined);
  vi.stubEnv("TERM", "xterm");
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

describe("without a terminal", () => {
  test("only notes and trials that give up are told, and a line after two minutes of silence", () => {
    const { progress, writes } = setUp({}, { verbose: false });
    progress.note("Round 1");
    progress.showTrials(["a", "b"]);
    for (const id of ["a", "b"]) progress.trialStep(id, "baseline", 1, 2);
    vi.advanceTimersByTime(100_000);
    progress.trialStep("a", "gave up", 1, 2);
    progress.trialStep("a", "gave up", 1, 2);
    progress.trialCounts("b", 1200, 6);
    vi.advanceTimersByTime(130_000);
    progress.trialStep("b", "done", 2, 2);
    progress.showTrials([]);
    expect(writes).toEqual([
      "[0s] Round 1\n",
      "[100s] a: gave up\n",
      "[220s] Still running, at repeat 1 of 2: baseline. 1,200 requests sent.\n",
    ]);
    expect(vi.getTimerCount()).toBe(0);
  });

  test("with --verbose, each step of a repeat is told once, and each trial's end", () => {
    const { progress, writes } = setUp();
    progress.note("Round 1");
    progress.showTrials(["a", "b"]);
    for (const id of ["a", "b"]) progress.trialStep(id, "deploying", 0, 2);
    vi.advanceTimersByTime(42_900);
    for (const id of ["a", "b"]) progress.trialStep(id, "baseline", 1, 2);
    progress.trialStep("b", "gave up", 1, 2);
    progress.trialStep("a", "waiting", 1, 2);
    progress.trialStep("a", "baseline", 2, 2);
    progress.trialCounts("a", 1200, 6);
    progress.trialStep("a", "done", 2, 2);
    progress.trialStep("a", "done", 2, 2);
    progress.showTrials(["c"]);
    progress.trialStep("c", "deploying", 0, 2);
    progress.showTrials([]);
    expect(writes).toEqual([
      "[0s] Round 1\n",
      "[0s] deploying\n",
      "[42s] repeat 1 of 2: baseline\n",
      "[42s] b: gave up, 0 sent, 0 failed\n",
      "[42s] repeat 2 of 2: baseline\n",
      "[42s] a: done, 1,200 sent, 6 failed\n",
      "[42s] deploying\n",
    ]);
  });

  test.each([
    ["in CI", { CI: "true" }, TERMINAL],
    ["on a dumb terminal", { TERM: "dumb" }, TERMINAL],
    ["on a terminal with no size", {}, { ...TERMINAL, rows: 0, columns: 0 }],
  ])("there are no escapes %s, not even a user's", (_, env, terminal) => {
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const { progress, writes } = setUp(terminal);
    progress.note("\x1b[2Jnote");
    progress.showTrials(["\x1b[31ma"]);
    progress.trialStep("\x1b[31ma", "done", 1, 1);
    vi.advanceTimersByTime(1000);
    expect(writes).toEqual(["[0s] note\n", "[0s] a: done, 0 sent, 0 failed\n"]);
  });
});

describe("on a terminal", () => {
  test("a line for each trial is redrawn at most 4 times a second", () => {
    const { progress, writes, lastLines } = setUp(TERMINAL);
    progress.showTrials(["a", "longer"]);
    progress.trialStep("a", "baseline", 1, 2);
    for (let sent = 1; sent <= 100; sent++) {
      progress.trialCounts("a", sent, 3);
      vi.advanceTimersByTime(10);
    }
    expect(writes).toHaveLength(4);
    expect(lastLines()).toEqual(["a       baseline    repeat 1 of 2  100 sent  3 failed", "longer  waiting"]);
  });

  test.each([
    [["s/a/rollout"], ["a"]],
    [
      ["s/a/rollout", "s/b/rollout"],
      ["a", "b"],
    ],
    [
      ["s/a/rollout", "t/b/rollout"],
      ["s/a", "t/b"],
    ],
  ])("%j are shown as %j", (ids, names) => {
    const { progress, lastLines } = setUp(TERMINAL);
    progress.showTrials(ids);
    vi.advanceTimersByTime(250);
    expect(lastLines().map((line) => line.split(" ")[0])).toEqual(names);
  });

  test("the block fits a small terminal", () => {
    const { progress, lastLines } = setUp({ ...TERMINAL, rows: 5, columns: 30 });
    progress.showTrials(Array.from({ length: 11 }, (_, index) => `${index}-${"x".repeat(60)}`));
    vi.advanceTimersByTime(250);
    expect(lastLines()).toEqual([...Array(3).fill(expect.stringMatching(/^.{29}$/)), "… and 8 more"]);
  });

  test("a note is written whole, and the block returns below it", () => {
    const { progress, lastLines } = setUp({ ...TERMINAL, rows: 3 });
    progress.showTrials(["a"]);
    vi.advanceTimersByTime(250);
    progress.note("1\n2\n3\n4");
    expect(lastLines()).toEqual(["[0s] 1", "2", "3", "4"]);
    vi.advanceTimersByTime(250);
    expect(lastLines()).toEqual([expect.stringMatching(/^a +waiting/)]);
  });

  test("closing erases the block and leaves no timer", () => {
    const { progress, lastLines } = setUp(TERMINAL);
    progress.showTrials(["a"]);
    vi.advanceTimersByTime(250);
    progress.showTrials([]);
    expect(lastLines()).toEqual([""]);
    expect(vi.getTimerCount()).toBe(0);
  });
});
