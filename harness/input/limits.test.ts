import { expect, it } from "vitest";
import { plan, problemsOf, withVariants, planTrials } from "../scenario/testing/scenario-folder.js";
import { LIMITS } from "./limits.js";

const times = (count: number, item: (index: number) => string | number) =>
  Array.from({ length: count }, (_, index) => String(item(index)));
const upTo = (count: number) => `[${times(count, (index) => index + 1).join(", ")}]`;
const inPatch = (keys: string) => withVariants(`{ name: a, patches: [{ ${keys} }] }`);

it("reads a file of exactly the size limit, and no byte more", async () => {
  const full = `${withVariants("name: a")}#`.padEnd(LIMITS.fileBytes, "x");
  expect(await plan(full)).toHaveLength(1);
  expect(await problemsOf(plan(`${full}x`))).toEqual(["s.yaml: cannot be read: it is larger than the limit of 1 MiB"]);
});

it("stops reading a device that never ends", async () => {
  expect(await problemsOf(planTrials(["/dev/zero"], {}))).toEqual([expect.stringContaining("1 MiB")]);
});

it("follows 100 aliases", async () => {
  expect(await plan(inPatch(`a: &a 1, b: [${times(100, () => "*a").join(", ")}]`))).toHaveLength(1);
});

it.each([
  ["101 aliases", inPatch(`a: &a 1, b: [${times(101, () => "*a").join(", ")}]`), "100 YAML aliases"],
  [
    "aliases that double 30 times",
    inPatch(`a0: &a0 1, ${times(30, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join(", ")}`),
    "100 YAML aliases",
  ],
  ["an alias inside its own anchor", inPatch("a: &a [*a]"), "64 levels"],
  ["a map that merges itself", inPatch("a: &a { <<: *a }"), "100 YAML aliases"],
  ["aliases of a long list", inPatch(`a: &a ${upTo(2000)}, b: [${times(60, () => "*a").join(", ")}]`), "100000 values"],
  ["very deep lists", inPatch(`a: ${"[".repeat(20_000)}${"]".repeat(20_000)}`), "64 levels"],
  ["1001 variants", withVariants(...times(1001, (n) => `name: v${n}`)), "1000 variants"],
  ["201 trials", withVariants(...times(201, (n) => `name: v${n}`)), "201 trials, and the limit is 200"],
  ["101 patches", withVariants(`{ name: a, patches: [${times(101, () => "{}").join(", ")}] }`), "100 patches"],
  [
    "a long chain of extends",
    withVariants("name: v0", ...times(21, (n) => `{ name: v${n + 1}, extends: v${n} }`)),
    "20 variants",
  ],
])("refuses %s", async (_, text, message) => {
  expect(await problemsOf(plan(text))).toEqual([expect.stringContaining(message)]);
});

it("counts trials without expanding axes, and after --variant", async () => {
  const axes = `grace: ${upTo(1000)}, lameDuck: ${upTo(1000)}, preStop: ${upTo(1000)}`;
  const text = withVariants(`{ name: huge, axes: { ${axes} } }`, `{ name: most, axes: { grace: ${upTo(200)} } }`);
  expect(await problemsOf(plan(text))).toEqual([
    "s.yaml:4  variants[0].axes: the run would have 1,000,000,200 trials, and the limit is 200; these axes make 1,000,000,000 of them",
  ]);
  expect(await plan(text, { variants: ["most"] })).toHaveLength(200);
  expect(await plan(text, { variants: ["huge.grace-7s.lameDuck-8s.preStop-9s"] })).toHaveLength(1);
});
