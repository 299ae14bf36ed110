import fc from "fast-check";
import { expect, it } from "vitest";
import { HEAD, plan, problemsOf, withVariants } from "../scenario/testing/scenario-folder.js";

it("reports every kind of problem together, in line order", async () => {
  const text = `${HEAD}variants:
  - name: a
    extends: gracefull
    set:
      grace: thirty
  - name: graceful
    patches: [gone.yaml]
  - name: a
repeet: 2
`;
  expect(await problemsOf(plan(text))).toEqual([
    's.yaml:5  variants[0].extends: there is no variant "gracefull" in this scenario; did you mean "graceful"?',
    's.yaml:7  variants[0].set.grace: expected seconds such as 30 or "30s", got "thirty"',
    "s.yaml:9  variants[1].patches[0]: cannot read gone.yaml: there is no such file",
    's.yaml:10  variants[2].name: there is already a variant "a", at s.yaml:4',
    's.yaml:11  repeet: unknown key; did you mean "repeat"?',
  ]);
});

it.each([
  ["set: { terminationGracePeriodSeconds: 5 }", 'unknown key; did you mean "grace"?'],
  ["gracePeriod: 5", 'write it as "grace" under "set"'],
  ["proxyMode: nftables", `under the scenario's "cluster"`],
  ["set: { prestop: 3s }", 'did you mean "preStop"?'],
  ["set: { strategy: Recreate }", `go in a variant's "patches"`],
  ["set: { grace:5s }", "put a space after the colon"],
  ["set: { grace: 1.5 }", "expected whole seconds"],
  ["set: { grace: 61m }", 'expected 0 to 3600 seconds, got "61m"'],
  ["set: { grace: -1 }", "expected 0 to 3600 seconds, got -1"],
  ["set: { replicas: 21 }", "expected a whole number from 1 to 20, got 21"],
  ["set: { pid1: shel }", 'did you mean "shell"?'],
  ["set: { preStop: { exec: { command: [a] } } }", "preStop.exec: expected the command itself as a list"],
  ["set: { preStop: { exec: [] } }", "got an empty list"],
  ["set: { preStop: { exec: [a], sleep: 1 } }", "exactly one of"],
  ["set: { preStop: { slep: 1 } }", 'did you mean "sleep"?'],
  ["set: { preStop: { httpGet: { path: stop } } }", "starts with /"],
  ["set: { preStop: { sleep: 31 } }", "sleep action (31s) that is longer than grace (30s)"],
  ["set: { preStop: { sleep: 9 } }, axes: { grace: [20, 8] }", "(9s) that is longer than grace (8s)"],
  ["set: { preStop: { sleep: 40 }, grace: sixty }", 'got "sixty"'],
  ["axes: { grace: [3, 3s] }", "axes.grace[1]: is already in the list"],
  ["axes: { grace: [] }", "got an empty list"],
  ["expect: fial", 'did you mean "fail"?'],
  ["expect: { verdit: fail }", 'did you mean "verdict"?'],
  ["expect: { because: [sigkill] }", "expect.verdict: is missing"],
  ["expect: { verdict: any, because: [sigkill] }", "goes only with verdict: fail"],
  ["expect: { verdict: fail, because: [sigkil] }", 'did you mean "sigkill"?'],
  ["expect: { verdict: fail, rollout: any }", "but not both"],
])("gives one message for %s", async (keys, message) => {
  expect(await problemsOf(plan(withVariants(`{ name: a, ${keys} }`)))).toEqual([expect.stringContaining(message)]);
});

it.each(["a b", "a/b", "..", "é", "a".repeat(64), ""])("refuses the name %j", async (name) => {
  expect(await problemsOf(plan(withVariants(`name: "${name}"`)))).toEqual([
    expect.stringContaining("up to 63 letters"),
  ]);
});

it.each([
  ["name: s\nvariants: [{ name: a }]", "s.yaml:1  formatVersion: is missing"],
  ["formatVersion: 2\nsomethingNew: 1", "s.yaml:1  formatVersion: 2 is newer than this drainlab reads (1)"],
  ["apiVersion: apps/v1\nkind: Deployment", "a Kubernetes manifest or patch, not a scenario"],
  ["- a", "expected a scenario"],
  [`${HEAD}variants: []`, "expected a list of variants"],
  [withVariants("name: a", "name: A"), "names must differ in more than case"],
  [withVariants("name: a.grace-1s", "{ name: a, axes: { grace: [1] } }"), 'already a variant "a.grace-1s"'],
  [`${withVariants("name: a")}---\n${withVariants("name: b")}`, 's.yaml:7  name: there is already a scenario "s"'],
])("refuses %j", async (text, message) => {
  expect(await problemsOf(plan(text))).toEqual([expect.stringContaining(message)]);
});

it("words every problem itself, with a line and no control characters, whatever the values are", async () => {
  const keys = `name about extends set patches axes disruptions expect grace preStop exec sleep httpGet path verdict
    because default rollout streams via connection app replicas drain+poweroff budget minAvailable priorityClass
    kubernetes workers setup shutdownGraceCritical __proto__ \u001b[2J`.split(/\s+/);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 0, -1, 2.5, "", "a", "3s", "fail", "\u009b2J\u202e\n"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...keys), tie("value"), { maxKeys: 3 }),
    ),
  }));
  const some = (...names: string[]) => fc.dictionary(fc.constantFrom(...names), value, { maxKeys: 3 });
  const scenario = fc.tuple(
    some("defaults", "cluster", "traffic", "workload", "repeat", "about"),
    some(...keys.slice(0, 8)),
  );
  await fc.assert(
    fc.asyncProperty(scenario, async ([head, variant]) => {
      const text = JSON.stringify({ formatVersion: 1, name: "s", ...head, variants: [{ name: "v", ...variant }] });
      for (const problem of await problemsOf(plan(text))) {
        expect(problem).toMatch(/^s\.yaml:1 {2}\S/);
        expect(problem).not.toMatch(/[\p{Cc}\p{Cf}]|Invalid|Unrecognized|Too (small|big)|undefined/u);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});
