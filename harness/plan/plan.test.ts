import { describe, expect, it } from "vitest";
import { STEPS } from "../model/disruptions.js";
import { HEAD, plan, problemsOf, withVariants } from "../scenario/testing/scenario-folder.js";
import { planRun } from "./plan.js";

describe("a trial", () => {
  it("has a default for everything but the names", async () => {
    expect(await plan(withVariants("name: a"))).toEqual([
      {
        id: "s/a/rollout",
        scenario: "s",
        variant: "a",
        about: null,
        disruption: "rollout",
        app: "node",
        settings: { replicas: 2, graceSeconds: 30, pid1: "node", onSignal: "drain", lameDuckSeconds: 3, preStop: null },
        patches: [],
        traffic: {
          streams: [
            { via: "service", connection: "fresh" },
            { via: "service", connection: "keep-alive" },
            { via: "proxy", connection: "keep-alive" },
            { via: "ingress", connection: "fresh" },
          ],
          rate: 5,
          baselineSeconds: 3,
        },
        repeat: 2,
        maxErrors: 0,
        readyTimeoutSeconds: 120,
        expect: { verdict: "pass", because: [] },
      },
    ]);
  });

  it("takes the file's values, and the flags' over those", async () => {
    const text = `${withVariants("name: a")}repeat: 4\nmaxErrors: 2\nreadyTimeout: 2m\ntraffic: { rate: 9, baseline: 1500ms }`;
    const fromFile = { repeat: 4, maxErrors: 2, readyTimeoutSeconds: 120, traffic: { rate: 9, baselineSeconds: 1.5 } };
    expect(await plan(text)).toMatchObject([fromFile]);
    expect(await plan(text, { repeat: 1, maxErrors: 0, rate: 20, disruptions: ["rollout", "rollout"] })).toMatchObject([
      { repeat: 1, maxErrors: 0, traffic: { rate: 20 } },
    ]);
  });

  it("has a rate that rises with its own replicas", async () => {
    const trials = await plan(withVariants("{ name: a, axes: { replicas: [1, 3, 20] } }"));
    expect(trials.map((trial) => trial.traffic.rate)).toEqual([5, 8, 50]);
  });

  it("keeps a grace period of 0, and lets none take a default hook away", async () => {
    const text = `${withVariants("{ name: a, set: { grace: 0, preStop: none } }")}defaults: { grace: 9, preStop: 3s }`;
    expect(await plan(text)).toMatchObject([{ settings: { graceSeconds: 0, preStop: null } }]);
  });

  it.each([
    ["3s", { exec: ["sleep", "3"] }],
    ["3", { exec: ["sleep", "3"] }],
    ["500ms", { exec: ["sleep", "0.5"] }],
    ["null", null],
    ["{ exec: [true, 3, 1.10, 007, no] }", { exec: ["true", "3", "1.10", "007", "no"] }],
    ["{ sleep: 30s }", { sleep: 30 }],
    ["{ httpGet: { path: /stop } }", { httpGet: { path: "/stop" } }],
    ['{ httpGet: { path: /stop, port: "81" } }', { httpGet: { path: "/stop", port: 81 } }],
  ])("reads preStop: %s", async (text, preStop) => {
    const [trial] = await plan(withVariants(`{ name: a, set: { preStop: ${text} } }`));
    expect(trial?.settings.preStop).toEqual(preStop);
  });

  it.each([
    ["any", "any", []],
    ["{ verdict: fail, because: [sigkill] }", "fail", ["sigkill"]],
    ["{ default: any }", "any", []],
    ["{ default: any, rollout: { verdict: fail, because: [hook-failed] } }", "fail", ["hook-failed"]],
  ])("reads expect: %s", async (text, verdict, because) => {
    const [trial] = await plan(withVariants(`{ name: a, expect: ${text} }`));
    expect(trial?.expect).toEqual({ verdict, because });
  });

  it("keeps a name that looks like a number as it was typed", async () => {
    const trials = await plan(withVariants("name: 1.10", "name: 2", "name: no"));
    expect(trials.map((trial) => trial.variant)).toEqual(["1.10", "2", "no"]);
  });

  it("has an about that is one line and safe to print", async () => {
    expect(await plan(withVariants('{ name: a, about: "one\\n two \\e[2J" }'))).toMatchObject([
      { about: "one two \\u001b[2J" },
    ]);
  });
});

describe("--variant", () => {
  const text = withVariants("name: graceful", "{ name: sweep, axes: { grace: [8s, 20s] } }", "name: last");
  const pick = async (...variants: string[]) => (await plan(text, { variants })).map((trial) => trial.variant);

  it("picks in the order of the file, each once", async () => {
    expect(await pick("last", "sweep", "sweep.grace-8s", "last")).toEqual([
      "sweep.grace-8s",
      "sweep.grace-20s",
      "last",
    ]);
    expect(await pick("sweep.grace-20s")).toEqual(["sweep.grace-20s"]);
  });

  it("offers the nearest name, or all of them", async () => {
    expect(await problemsOf(plan(text, { variants: ["gracefull", "sweep.grace-9s", "other"] }))).toEqual([
      '--variant: there is no variant "gracefull"; did you mean "graceful"?',
      '--variant: there is no variant "sweep.grace-9s"; did you mean "sweep.grace-8s"?',
      '--variant: there is no variant "other"; expected graceful, sweep or last',
    ]);
  });

  it("does not call a variant unknown when its file could not be read", async () => {
    expect(await problemsOf(plan(`${HEAD}variants: [{ name: a }`, { variants: ["a"] }))).toEqual([
      expect.stringContaining("not valid YAML"),
    ]);
  });
});

it("names each bad flag, along with the file's problems", async () => {
  const overrides = { disruptions: ["drian"], vias: ["proxi"], repeat: 1.5, rate: NaN, maxErrors: -1 };
  expect(await problemsOf(plan(`${withVariants("name: a")}repeat: 101`, overrides))).toEqual([
    '--disruption: expected rollout, delete, force-delete, scale-in, drain, poweroff, power-cut, gateway-restart, or a chain such as drain+poweroff, got "drian"; did you mean "drain"?',
    '--via: expected service, proxy, ingress or gateway, got "proxi"; did you mean "proxy"?',
    "--repeat: expected a whole number from 1 to 100, got 1.5",
    "--rate: expected a number from 1 to 200, got something that is not a number",
    "--max-errors: expected a whole number from 0 to 1000000, got -1",
    "s.yaml:5  repeat: expected a whole number from 1 to 100, got 101",
  ]);
});

it("refuses a rate at which kept-alive connections would go idle", async () => {
  const scenario = withVariants("{ name: a, set: { replicas: 3 } }");
  expect(await problemsOf(plan(scenario, { rate: 1 }))).toEqual([expect.stringContaining("raise the rate to 1.5")]);
  expect(await plan(scenario, { rate: 1, connections: ["fresh"] })).toHaveLength(1);
});

it.each(STEPS)("under %s, quick expects what shutdown-matrix does", async (name) => {
  const flags = { variants: ["exit-at-once", "shell-pid1", "graceful"], disruptions: [name] };
  const expectationsOf = async (source) => (await planRun([source], flags)).trials.map((trial) => trial.expect);
  expect(await expectationsOf("quick")).toEqual(await expectationsOf("shutdown-matrix"));
});

it("expects no variant of shutdown-matrix to be told of a power cut, or to survive one", async () => {
  const { trials } = await planRun(["shutdown-matrix"], { disruptions: ["power-cut"] });
  const withExpectation = trials.filter(({ variant }) => variant !== "close-with-prestop");
  expect(withExpectation.map((trial) => trial.expect)).toEqual(
    Array(10).fill({ verdict: "fail", because: ["node-unreachable"] }),
  );
});
