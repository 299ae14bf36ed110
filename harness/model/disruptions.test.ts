import fc from "fast-check";
import { expect, it } from "vitest";
import { parseDisruption } from "../scenario/schema/disruption.js";
import { plan, problemsOf, withVariants } from "../scenario/testing/scenario-folder.js";
import { STEPS, stepsOf } from "./disruptions.js";

it("takes a chain, however it is spaced, exactly if no step repeats and none follows a stopped node", () => {
  const chain = fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(chain, fc.constantFrom("+", " + ", "+ "), (steps, plus) => {
      const isValid = new Set(steps).size === steps.length && !/power/.test(steps.slice(0, -1).join());
      const { name } = parseDisruption(steps.join(plus));
      expect(name && stepsOf(name)).toEqual(isValid ? steps : undefined);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it("takes disruptions from the flag, the variant or the scenario, and expects of a chain only what names it", async () => {
  const text = `${withVariants(
    "{ name: a, expect: { poweroff: any } }",
    "{ name: b, disruptions: [drain + poweroff, delete], expect: { drain +poweroff: any, default: fail } }",
  )}disruptions: [poweroff, drain+poweroff]`;
  const expected = async (overrides) => (await plan(text, overrides)).map((it) => `${it.id} ${it.expect.verdict}`);
  expect(await expected({})).toEqual([
    "s/a/poweroff any",
    "s/a/drain+poweroff pass",
    "s/b/drain+poweroff any",
    "s/b/delete fail",
  ]);
  expect(await expected({ disruptions: ["drain + poweroff", "drain+poweroff"] })).toEqual([
    "s/a/drain+poweroff pass",
    "s/b/drain+poweroff any",
  ]);
});

it.each([
  ["disruptions: [drain+power-off]", 'did you mean "poweroff"?'],
  ["disruptions: [drain+]", 'a chain such as drain+poweroff, got "drain+"'],
  ["disruptions: [poweroff+drain]", "poweroff must come last"],
  ["disruptions: [drain+drain]", "drain is in this chain twice"],
  ["disruptions: [drain+poweroff, drain + poweroff]", "disruptions[1]: is already in the list"],
  ["disruptions: [rollout+scale-in], axes: { replicas: [2, 1] }", "needs replicas: 2 or more"],
  ["expect: { poweroff+drain: any }", "poweroff must come last"],
  ["expect: { drain+poweroff: any, drain + poweroff: fail }", "is given twice"],
  ["expect: { drain+poweroff: { verdict: fail, becuse: [sigkill] } }", 'did you mean "because"?'],
  ["expect: { drain+poweroff:any }", "put a space after the colon"],
  ["expect: { verdict: fail, drain+poweroff: any }", "but not both"],
])("gives one message for %s", async (keys, message) => {
  expect(await problemsOf(plan(withVariants(`{ name: a, ${keys} }`)))).toEqual([expect.stringContaining(message)]);
});

it("reports the mistakes of one variant together, each on its line", async () => {
  const variant = `name: a
    disruptions: [scale-in]
    set: { replicas: 1 }
    expect:
      drain: fial
      powerof: any
      drain+poweroff: 3`;
  expect(await problemsOf(plan(withVariants(variant)))).toEqual([
    expect.stringContaining("s.yaml:4  variants[0]: scale-in takes one replica away"),
    expect.stringContaining("s.yaml:8  variants[0].expect.drain: expected pass, fail or any"),
    's.yaml:9  variants[0].expect.powerof: unknown key; did you mean "poweroff"?',
    expect.stringContaining('s.yaml:10  variants[0].expect["drain+poweroff"]: expected pass'),
  ]);
});

it("puts a node out of service only after a power-cut, and refuses the flag where there is none", async () => {
  const text = withVariants("{ name: a, disruptions: [poweroff, drain+power-cut] }");
  const tainted = async (...input) => (await plan(...input)).map((trial) => trial.outOfService);
  expect(await tainted(text)).toEqual([undefined, undefined]);
  for (const on of ["true", "True", "yes"]) {
    expect(await tainted(`${text}outOfService: ${on}`)).toEqual([undefined, true]);
  }
  expect(await tainted(`${text}outOfService: false`, { outOfService: true })).toEqual([undefined, true]);
  expect(await problemsOf(plan(text, { outOfService: true, disruptions: ["drain"] }))).toEqual([
    expect.stringContaining("--out-of-service: follows a power-cut"),
  ]);
});
