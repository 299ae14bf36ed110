import { once } from "node:events";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import fc from "fast-check";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { sleepSecondsOf } from "../../model/hook-time.js";
import { readRun } from "../../record/run-reader.js";
import { plan } from "../../scenario/testing/scenario-folder.js";
import { EXAMPLE } from "../../testing/example.js";
import { SLOW_REQUEST_MS } from "../../traffic/probe/request-mix.js";
import { tell, type Sent, type Story } from "../causes/testing/story.js";
import { judgeRun } from "../run.js";
import { fixedVariant, readFixes, serverWith } from "../testing/as-printed.js";
import { judge, record } from "../testing/record.js";
import { KILLED, trialOf } from "../testing/script.js";

/** What any pass of the sample app takes, checked of the variant that the printed fixes make. */
function expectSound(trial, settings, routeLagMs = 0) {
  const { code, fields } = readFixes(trial);
  const variant = fixedVariant(trial, settings);
  const { preStop, grace } = variant.set;
  const hookSeconds = preStop === "none" ? 0 : sleepSecondsOf({ preStop });
  const timerMs = /, (\d+)\); \}\);$/m.exec(code.join("\n"))?.[1];
  const listenSeconds = timerMs ? Number(timerMs) / 1000 : settings.lameDuckSeconds;

  expect(fields.command ?? settings.pid1, "the server gets its signal").not.toBeOneOf(["shell", "npm"]);
  expect(code.length > 0 || settings.onSignal === "drain", "it drains").toBe(true);
  expect(hookSeconds + listenSeconds, "it outlasts the routes").toBeGreaterThanOrEqual(routeLagMs / 1000 + 2);
  expect(grace - hookSeconds - listenSeconds - SLOW_REQUEST_MS / 1000, "grace is left").toBeGreaterThanOrEqual(5);
}

describe("the fixes of a real run's rollouts", () => {
  let results, trials;
  beforeAll(async () => {
    const folder = join(EXAMPLE, "record");
    [results, { trials }] = [(await judgeRun(folder)).result.trials, await readRun(folder)];
  });
  const named = (all, variant: string) => all.find(({ id }) => id.endsWith(`/${variant}/rollout`));

  test.each(["exit-at-once", "shell-pid1", "close-only"])("hold together for %s", (variant) => {
    const result = named(results, variant);
    const routeLagMs = Math.max(...result.shutdowns.map((shutdown) => shutdown.routeLagMs));
    expectSound(result, named(trials, variant).settings, routeLagMs);
  });

  test("make a scenario that is valid", async () => {
    const variants = ["exit-at-once", "shell-pid1"].map((it) =>
      fixedVariant(named(results, it), named(trials, it).settings),
    );
    expect(
      await plan(JSON.stringify({ formatVersion: 1, name: "fixed", disruptions: ["rollout"], variants })),
    ).toMatchObject([
      { settings: { preStop: { sleep: 5 }, graceSeconds: 23 }, patches: [expect.anything()] },
      { settings: { preStop: null, graceSeconds: 18 }, patches: [expect.anything()] },
    ]);
  });

  test("give code with which the sample server ends its connections, finishes its requests and exits", async () => {
    const source = serverWith(readFixes(named(results, "exit-at-once")).code);
    const server = execa(process.execPath, ["-e", source], { env: { PORT: "0", ON_SIGNAL: "exit" }, reject: false });
    const agent = new Agent({ keepAlive: true });
    onTestFinished(() => void (agent.destroy(), server.kill("SIGKILL")));
    const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]();
    const logged = async () => JSON.parse((await lines.next()).value);
    const { port } = await logged();
    async function get(path: string) {
      const [response] = await once(request({ host: "127.0.0.1", port, path, agent }).end(), "response");
      return [response.resume().statusCode, response.headers.connection];
    }

    const held = get("/work?ms=3500");
    expect(await logged()).toMatchObject({ type: "request" });
    expect(await get("/")).toEqual([200, "keep-alive"]);
    server.kill("SIGTERM");
    expect(await logged()).toMatchObject({ type: "signal" });
    expect(await held).toEqual([200, "close"]);
    expect((await server).exitCode).toBe(0);
  });
});

const cut = (endMs: number): Sent => ({
  atMs: endMs - SLOW_REQUEST_MS,
  tookMs: SLOW_REQUEST_MS,
  error: "CLOSED",
  got: "app",
});
const killedAt = (ms: number) => ({ exit: { ms, code: 137 }, requests: [cut(ms)] });
const sleep = (seconds: number) => ({ exec: ["sleep", String(seconds)] });

const STORIES: Record<string, Story> = {
  "no-handler": { settings: { onSignal: "none" }, ...killedAt(8000) },
  "npm-start": { settings: { pid1: "npm" }, exit: { ms: 200, code: 1 }, requests: [cut(200)] },
  "exit-at-once": { settings: { onSignal: "exit" }, signalMs: 90, exit: { ms: 100, code: 0 }, requests: [cut(100)] },
  "close-with-prestop": { settings: { onSignal: "close", preStop: sleep(3) }, signalMs: 3100, ...killedAt(8000) },
  "prestop-exceeds-grace": { settings: { preStop: sleep(15), graceSeconds: 5 }, signalMs: 5100, ...killedAt(7100) },
  "grace-too-short": { settings: { graceSeconds: 2 }, signalMs: 100, ...killedAt(2100) },
};

test.each(Object.entries(STORIES))("the fixes of %s hold together, whenever its routes go", (_, story) => {
  const check = fc.property(fc.integer({ min: 100, max: 12_000 }), (lagMs) => {
    const last: Sent =
      lagMs < story.exit.ms - 600 ? { atMs: lagMs, got: "answer" } : { atMs: lagMs, error: "ECONNREFUSED" };
    const { result, examined } = tell({ ...story, requests: [...story.requests, last] });
    expectSound(result, examined.trial.settings, lagMs);
  });
  fc.assert(check, { seed: 8, numRuns: 15 });
});

const held = { atMs: 9000, workMs: SLOW_REQUEST_MS, tookMs: 1400, pod: "a", error: "CLOSED" } as const;

test("a hook that cannot run is replaced, and the server that counted on it is mended", () => {
  const settings = { onSignal: "exit", preStop: { exec: ["/opt/bin/wait-for-drain"] } } as const;
  const script = { settings, pod: { signalAfterMs: 300, hookFailedAfterMs: 400 }, requests: [held] } as never;
  expectSound(judge(record(script)), trialOf(script).settings);
});

test("a hook that does more than wait is kept, and gets its time", () => {
  const settings = { preStop: { exec: ["nginx", "-s", "quit"] } };
  const story = { settings, hook: { kind: "exec", fromMs: 0, toMs: 2000 }, signalMs: 2000, closedMs: 100 };
  const { findings } = tell({
    ...story,
    exit: { ms: 2500, code: 0 },
    requests: [{ atMs: 900, error: "ECONNREFUSED" }],
  }).result;
  expect(findings.map(({ fix }) => fix.split("\n").slice(1))).toEqual([
    ["sleep 5 # in the preStop hook, before it does anything else", expect.stringContaining("Seconds: 21 ")],
  ]);
});

test("a grace period that is long enough is left alone, and one that ran out is always raised", () => {
  const exits = STORIES["exit-at-once"];
  const { result } = tell({ ...exits, settings: { ...exits.settings, graceSeconds: 60 } });
  expect(readFixes(result).fields).not.toHaveProperty("terminationGracePeriodSeconds");
  const { fields } = readFixes(judge(record({ settings: { graceSeconds: 60 }, pod: KILLED })));
  expect(fields.terminationGracePeriodSeconds).toBeGreaterThan(60);
});
