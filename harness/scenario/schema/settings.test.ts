import { expect, it } from "vitest";
import { DEFAULT_SETTINGS } from "../defaults.js";
import { plan, problemsOf, withVariants } from "../testing/scenario-folder.js";

const ASPNET = "workload: { app: aspnet }\n";

it.each([
  ["budget: { minAvailable: 50% }", { budget: { minAvailable: "50%" }, priorityClass: "high" }],
  ['budget: { maxUnavailable: "0" }, priorityClass: none', { budget: { maxUnavailable: 0 } }],
  ["budget: none, priorityClass: none, shutdownTimeout: 0s", { shutdownTimeoutSeconds: 0 }],
])("puts %s over the defaults", async (keys, settings) => {
  const defaults = "defaults: { budget: { minAvailable: 1 }, priorityClass: high }";
  const [trial] = await plan(withVariants(`{ name: a, set: { ${keys} } }`) + ASPNET + defaults);
  expect([trial.app, trial.settings]).toEqual(["aspnet", { ...DEFAULT_SETTINGS, ...settings }]);
});

it("lets --variant pick a priority class that has dots in its name", async () => {
  const text = withVariants("{ name: a, axes: { priorityClass: [none, high.example.com], grace: [1] } }");
  expect(await plan(text, { variants: ["a.priorityClass-high_example_com.grace-1s"] })).toMatchObject([
    { settings: { priorityClass: "high.example.com" } },
  ]);
});

it.each([
  ["budget: 1", "expected none, or a map such as { minAvailable: 1 }, got 1"],
  ["budget: 50%", 'expected none, or a map such as { minAvailable: 1 }, got "50%"'],
  ["budget: {}", "either minAvailable or maxUnavailable"],
  ["budget: { minAvailable: 1, maxUnavailable: 1 }", "either minAvailable or maxUnavailable"],
  ["budget: { minAvailble: 1 }", 'did you mean "minAvailable"?'],
  ["budget: { minAvailable: 101% }", "a number of pods, or a percentage"],
  ["priorityClass: High", "the name of a PriorityClass"],
  ["priorityClass: a..b", "the name of a PriorityClass"],
  ["shutdownTimeout: 5s", "set.shutdownTimeout: the node app has no setting shutdownTimeout"],
])("gives one message for %s", async (keys, message) => {
  const text = withVariants(`{ name: a, set: { ${keys} } }`);
  expect(await problemsOf(plan(text))).toEqual([expect.stringContaining(message)]);
});

it("blames a setting that the app lacks where it was written", async () => {
  const variants = withVariants("{ name: a, axes: { lameDuck: [1] } }", "{ name: b, extends: other.yaml#c }");
  const files = {
    "s.yaml": `${variants}${ASPNET}defaults: { pid1: shell }`,
    "other.yaml": withVariants("{ name: c, set: { onSignal: exit } }"),
  };
  expect(await problemsOf(plan(files))).toEqual([
    "s.yaml:4  variants[0].axes.lameDuck: the aspnet app has no setting lameDuck",
    "s.yaml:5  variants[1].extends: the aspnet app has no setting onSignal",
    "s.yaml:7  defaults.pid1: the aspnet app has no setting pid1",
  ]);
});

it("does not hold settings against the default app when the app is mistyped", async () => {
  const text = `${withVariants("{ name: a, set: { shutdownTimeout: 1 } }")}workload: { app: asp.net }`;
  expect(await problemsOf(plan(text))).toEqual([expect.stringContaining('did you mean "aspnet"?')]);
});
