import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { planRun } from "../../plan/plan.js";
import { runFolder } from "../../testing/drainlab.js";
import { answerTo } from "../testing/answer.js";
import * as story from "../testing/story.js";
import { reproductionOf } from "./scenario.js";

const { deletions, knownFrom, logOf, rollout } = story;
const GAP = [
  { ip: 1, routed: [0, 40] },
  { ip: 2, routed: [50, Infinity] },
];
const SLOW_START = [{ ip: 1 }, { ip: 2, routed: [40, Infinity], listens: 45 }];

function scenarioOf(log, settings = undefined, given = {}) {
  const deployed = settings ? story.deployedFrom(story.manifestsOf(settings)) : [];
  const { groups } = answerTo(log, { known: knownFrom(...deletions()), deployed, ...given });
  const manifests = { paths: ["../k8s"], values: [], hasNoSecret: (text) => !text.includes("hunter2") };
  const written = reproductionOf(groups, "my incident/scenario.yaml", manifests);
  if (!written) return undefined;
  const { variants, ...scenario } = parse(written.text);
  return { ...written.reproduction, ...scenario, text: written.text, broken: variants[0], fixed: variants[1] };
}
const containerIn = ({ patches }) => patches[0].spec.template.spec.containers[0];

test("the sample closes when the pods did, and the fixed hook outlasts the measured lag", () => {
  const { traffic, broken, fixed, command } = scenarioOf(logOf(rollout({ lag: 12, closes: 5.05 })));
  expect(Number.parseFloat(traffic.routeLag)).toBeCloseTo(12, 0);
  expect(broken).toMatchObject({
    set: { onSignal: "finish", preStop: { sleep: "5s" } },
    expect: { verdict: "fail", because: ["routed-after-close"] },
  });
  expect(fixed.set).toMatchObject({ onSignal: "drain", preStop: { sleep: "14s" } });
  expect(command).toBe("npx drainlab run 'my incident/scenario.yaml'");
});

test("a failure that belongs to no stop gets no scenario", () => {
  expect(scenarioOf(logOf([{ ip: 1, rejects: 0 }]))).toBeUndefined();
});

test("a cause that the evidence leaves open is marked as a choice", () => {
  const { notes } = scenarioOf(logOf(rollout({ exits: 8.05 }), { slow: 12 }));
  expect(notes[0]).toBe("The scenario shows cut-in-flight, which the evidence cannot tell from killed.");
});

test.each([
  [{ command: ["sh", "-c", "node server.js"] }, { command: ["sh", "-c", "exec node server.js"] }],
  [
    { command: ["sh", "-c"], args: ["./migrate && node server.js\n"] },
    { args: ["./migrate && exec node server.js\n"] },
  ],
  [{ command: ["sh", "-c", "node server.js --password hunter2"] }, undefined],
  [{ command: ["sh", "-c", "node server.js | tee log"] }, undefined],
  [{ command: ["npm", "start"] }, undefined],
])("%j gets exec only where that is sure, and puts no secret in the file", (start, patch) => {
  const { fixed, notes, command, text } = scenarioOf(logOf(rollout({ exits: 8.05 }), { slow: 12 }), {
    grace: 8,
    ...start,
  });
  expect(fixed.patches && containerIn(fixed)).toEqual(patch && { name: "app", ...patch });
  expect(notes.join().includes("make the server PID 1")).toBe(!patch);
  expect(text).not.toContain("hunter2");
  expect(command).toContain("--slow-path");
});

test("a hook that does more than wait is not replaced", () => {
  const lifecycle = { preStop: { exec: { command: ["/deregister"] } } };
  const { fixed, notes } = scenarioOf(logOf(rollout({ closes: 0.1 })), { lifecycle });
  expect(fixed.set?.preStop).toBeUndefined();
  expect(notes.join()).toContain("have your preStop hook wait 5 s before it does anything else");
});

test("manifests with no readiness probe get one, and those that stop every pod first get a strategy", () => {
  expect(containerIn(scenarioOf(logOf(SLOW_START), {}).fixed).readinessProbe).toMatchObject({
    tcpSocket: { port: 8080 },
  });
  const { fixed } = scenarioOf(logOf(GAP), { spec: { strategy: { type: "Recreate" } } });
  expect(fixed.patches[0].spec.strategy.rollingUpdate.maxUnavailable).toBe(0);
});

test("a single replica whose rollout waits for the new pod was drained", () => {
  expect(scenarioOf(logOf(GAP), { spec: { replicas: 1 } })).toMatchObject({
    disruptions: ["drain"],
    fixed: { set: { replicas: 2 } },
  });
});

test("whatever the incident's times, the sample's scenario is one that run accepts", async () => {
  const { file, remove } = runFolder();
  onTestFinished(remove);
  const stop = fc.record({
    lag: fc.nat(125),
    how: fc.constantFrom("exits", "closes", "rejects"),
    after: fc.nat(200),
    slow: fc.nat(300),
    grace: fc.nat(200),
  });
  const stops = stop.map(({ lag, how, after, slow, grace }) => [
    logOf(rollout({ lag, [how]: after + 0.05 }), { seconds: 400, rate: 3, slow }),
    grace,
  ]);
  const others = fc.constantFrom(GAP, SLOW_START).map((pods) => [logOf(pods), 30]);
  let planned = 0;
  await fc.assert(
    fc.asyncProperty(fc.oneof(stops, stops, others), fc.boolean(), async ([log, grace], registersLate) => {
      const { groups } = answerTo(log, {
        known: knownFrom(...deletions()),
        deployed: story.deployedFrom(story.manifestsOf({ grace })),
        registersLate,
      });
      const written = reproductionOf(groups, file, undefined);
      if (!written) return;
      writeFileSync(file, written.text);
      expect((await planRun([file], {})).trials.map(({ variant }) => variant)).toEqual(["broken", "fixed"]);
      planned++;
    }),
    { seed: 38, numRuns: 80, endOnFailure: true },
  );
  expect(planned).toBeGreaterThan(40);
});

test("manifests that a scenario cannot name one workload of get the sample", () => {
  const inEach = ["shop", "staging"].flatMap((namespace) =>
    story.manifestsOf().map((it) => ({ ...it, metadata: { ...it.metadata, namespace } })),
  );
  const { workload, notes } = scenarioOf(logOf(rollout({ closes: 0.1 })), undefined, {
    deployed: story.deployedFrom(inEach),
  });
  expect([workload, notes[0]]).toEqual(["sample", expect.stringContaining("deployment/cart in several namespaces")]);
});

test("a DaemonSet gets no replicas", () => {
  const [workload, service] = story.manifestsOf({ spec: { replicas: undefined } });
  const { text } = scenarioOf(logOf(GAP), undefined, {
    deployed: story.deployedFrom([{ ...workload, kind: "DaemonSet" }, service]),
  });
  expect(text).toContain("name: daemonset/cart");
  expect(text).not.toContain("replicas");
});
