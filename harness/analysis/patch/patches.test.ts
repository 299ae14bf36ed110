import fc from "fast-check";
import { expect, test } from "vitest";
import { autoscaler, runs, workload } from "../../manifests/lint/testing/manifests.js";
import { adviceOnly } from "../../model/fixes/fix.js";
import { SERVICE, verify, WEB } from "../../plan/own-service/testing/verify.js";
import { REDACTED } from "../../secrets/redact.js";
import { patchesOf, withPatches } from "./patches.js";
import { documentsIn, failing, fixWith, patchesFor, patchFor, recorded } from "./testing/patched.js";

const WAIT = { kind: "wait", seconds: 7 } as const;
const GRACE = { kind: "grace", seconds: 45 } as const;
const podIn = ({ text }) => documentsIn(text)[0].spec.template.spec;

test("the trials of a variant share a patch, which leaves each of them its wait and its time to drain", async () => {
  const trials = recorded(await verify(WEB));
  const needs = fc.record({ wait: fc.integer({ min: 6, max: 60 }), drain: fc.integer({ min: 25, max: 90 }) });
  const check = fc.property(fc.tuple(needs, needs), (both) => {
    const fixes = both.map(({ wait, drain }) => [
      fixWith({ ...WAIT, seconds: wait }, { ...GRACE, seconds: wait + drain }),
    ]);
    const [rollout, drain] = patchesFor(trials, fixes);
    const { containers, terminationGracePeriodSeconds } = podIn(rollout);
    const [longestWait, longestDrain] = ["wait", "drain"].map((key) => Math.max(...both.map((it) => it[key])));
    expect(drain).toEqual(rollout);
    expect(containers[0].lifecycle.preStop.sleep.seconds).toBe(longestWait);
    expect(terminationGracePeriodSeconds).toBe(longestWait + longestDrain);
  });
  fc.assert(check, { seed: 39, numRuns: 40 });
});

test("a trial that passes has no patch, nor has one of tune or of an earlier release", async () => {
  const trials = recorded(await verify(WEB));
  const { result, fixables } = failing(trials, [[fixWith(WAIT)]]);
  fixables.set(trials[1].id, [{ fix: fixWith(GRACE) }]);
  const filesOf = (run) => withPatches(result, run, fixables).trials.map(({ patch }) => patch?.file);
  const earlier = trials.map((it) => ({ ...it, workload: { ...it.workload, outline: undefined } }));
  expect(filesOf({ trials })).toEqual(["patch.yaml", undefined]);
  expect(filesOf({ trials, command: { name: "tune" } })).toEqual([undefined, undefined]);
  expect(filesOf({ trials: earlier })).toEqual([undefined, undefined]);
});

test("each variant has a file of its own inside patches/, whatever its name", async () => {
  const [trial] = recorded(await verify(WEB));
  const names = fc.uniqueArray(fc.string({ unit: fc.constantFrom(..."aA./=\n"), maxLength: 3 }), { minLength: 2 });
  const check = fc.property(names, (variants) => {
    const trials = variants.map((variant) => ({ ...trial, id: variant, variant }));
    const patches = patchesFor(
      trials,
      variants.map(() => [fixWith(WAIT)]),
    );
    expect(new Set(patches.map(({ file }) => file.toLowerCase())).size).toBe(variants.length);
    for (const { file, text } of patches) {
      expect(file).toMatch(/^patches\/[\w.-]+\.yaml$/);
      expect(documentsIn(text)).toMatchObject([{ kind: "Deployment" }]);
    }
  });
  fc.assert(check, { seed: 39, numRuns: 25 });
});

test.each([
  ["is only advice", adviceOnly("Drain")],
  ["asks for more", { ...fixWith(GRACE), asksForMore: true }],
  ["has code", { advice: "Drain", changes: [...fixWith(GRACE).changes, { where: "in nginx.conf", code: "x;" }] }],
  ["is in the manifests already", fixWith({ kind: "grace", seconds: 20 })],
])("a patch is not enough beside a fix that %s", async (_, fix) => {
  const [patch] = patchesFor(recorded(await verify(WEB)), [[fixWith(WAIT), fix]]);
  expect(patch).toMatchObject({ isEnough: false, text: expect.stringContaining("# It is not enough") });
});

test.each([
  ["an httpGet", [workload({ container: { lifecycle: { preStop: { httpGet: { port: 80 } } } } })], WAIT],
  ["starts the server: -t 9", [workload()], { kind: "args", args: ["-t", "9"] }],
  ["autoscaler to 3", [workload(), autoscaler(2, 9)], { kind: "replicas", count: 3 }],
  ["cannot start a new pod first", [workload({ kind: "StatefulSet" })], { kind: "surge" }],
])("a change that no patch can make is named: %s", async (why, objects, edit) => {
  const patch = await patchFor(objects, [edit, GRACE]);
  expect(patch).toMatchObject({ isEnough: false, text: expect.stringMatching(`# Left out: .*${why}`) });
  expect(documentsIn(patch.text)[0].spec).toEqual({ template: { spec: { terminationGracePeriodSeconds: 45 } } });
  expect(await patchFor(objects, [edit])).toBeUndefined();
});

test.each([
  ["a hook", { lifecycle: runs("curl", "-u", "me:hunter2x", "localhost") }, WAIT],
  ["a script", { command: ["sh", "-c", "serve --password hunter2x"] }, { kind: "exec" }],
  ["the first argument", { command: ["serve", "--password"], args: ["hunter2x"] }, { kind: "args", args: ["-t"] }],
])("a secret in %s is in neither the record nor its patch, but in the plan's", async (_, container, edit) => {
  const plan = await verify([workload({ container }), SERVICE]);
  const fixes = [[fixWith(edit, GRACE)]];
  const [[shared], [whole]] = [patchesFor(recorded(plan), fixes), patchesFor(plan.trials, fixes)];
  expect(JSON.stringify([recorded(plan), shared])).not.toContain("hunter2x");
  expect(shared.text).not.toContain(REDACTED);
  expect(shared).toMatchObject({ isEnough: false, text: expect.stringMatching(/Left out: .* secret/) });
  expect(whole).toMatchObject({ isEnough: true, text: expect.stringContaining("hunter2x") });
});

test("the record has nothing of a variable", async () => {
  const plan = await verify([workload({ container: { env: [{ name: "OPTS", value: "-Dx=hunter2x" }] } }), SERVICE]);
  expect(JSON.stringify(recorded(plan))).not.toMatch(/OPTS|hunter2x/);
});

test("of an upgrade's fixes, the new version gets only those for the rollout", async () => {
  const trials = recorded(await verify(WEB));
  const { result } = failing(trials, [[]]);
  const fixables = [fixWith(WAIT), fixWith({ kind: "min-ready", seconds: 9 })].map((fix) => ({
    fix,
    under: "upgrade",
  }));
  const [patch] = patchesOf(result, trials, new Map([[trials[0].id, fixables]])).values();
  expect([patch.isEnough, documentsIn(patch.text)[0].spec]).toEqual([false, { minReadySeconds: 9 }]);
});
