import { describe, expect, it } from "vitest";
import { plan, problemsOf, withVariants } from "./testing/scenario-folder.js";

describe("extends", () => {
  it("copies set and patches, and nothing else", async () => {
    const [child] = await plan(
      withVariants(
        "{ name: child, extends: base, set: { grace: 5 }, patches: [{ b: 2 }] }",
        "{ name: base, about: x, expect: any, axes: { replicas: [3] }, set: { grace: 9, pid1: npm }, patches: [{ a: 1 }] }",
      ),
    );
    expect(child).toMatchObject({
      variant: "child",
      about: null,
      expect: { verdict: "pass" },
      settings: { graceSeconds: 5, pid1: "npm", replicas: 2 },
      patches: [{ a: 1 }, { b: 2 }],
    });
  });

  it("follows another file's own paths, and leaves its defaults behind", async () => {
    const trials = await plan({
      "s.yaml": withVariants("{ name: a, extends: lib/base.yaml#b }"),
      "lib/base.yaml": `${withVariants("{ name: b, extends: c, patches: [p.yaml] }", "{ name: c, set: { pid1: npm } }")}defaults: { replicas: 9 }`,
      "lib/p.yaml": "a: 1\n---\nb: 2\n",
    });
    expect(trials).toMatchObject([{ settings: { pid1: "npm", replicas: 2 }, patches: [{ a: 1 }, { b: 2 }] }]);
  });

  it("refuses a cycle that goes through another file", async () => {
    const files = {
      "s.yaml": withVariants("{ name: a, extends: t.yaml#b }"),
      "t.yaml": withVariants("{ name: b, extends: s.yaml#a }"),
    };
    expect(await problemsOf(plan(files))).toEqual(["s.yaml:4  variants[0].extends: goes round in a circle: a → b → a"]);
  });

  it.each([
    ["gone.yaml#b", "cannot read gone.yaml: there is no such file"],
    ["t.yaml", "FILE#VARIANT"],
    ["t.yaml#bas", 'there is no variant "bas" in t.yaml; did you mean "base"?'],
    ["t.yaml#base", '2 scenarios in t.yaml have a variant "base"'],
  ])("refuses %s", async (reference, message) => {
    const files = {
      "s.yaml": withVariants(`{ name: a, extends: ${reference} }`),
      "t.yaml": `${withVariants("name: base")}---\n${withVariants("name: base")}`,
    };
    expect(await problemsOf(plan(files))).toEqual([expect.stringContaining(message)]);
  });
});

describe("a patch", () => {
  const patch = '{ mode: 0644, flag: yes, text: "no", big: 1_000, day: 2024-01-02, at: 12:30, dir: ., gone: null }';
  const read = { mode: 420, flag: true, text: "no", big: 1000, day: "2024-01-02", at: "12:30", dir: ".", gone: null };

  it("is read as kubectl reads it, inline and in a file", async () => {
    const files = { "s.yaml": withVariants(`{ name: a, patches: [${patch}, p.yaml] }`), "p.yaml": patch };
    const [trial] = await plan(files);
    expect(trial?.patches).toEqual([read, read]);
  });

  it.each([
    ["# nothing\n", "p.yaml: there is no patch in it"],
    ["- op: add\n", "JSON patches (op, path, value) are not read"],
    ["a: 1\na: 2\n", "p.yaml:2  a: is given twice"],
  ])("is refused once, however many variants use it: %j", async (text, message) => {
    const files = {
      "s.yaml": withVariants("{ name: a, patches: [p.yaml] }", "{ name: b, extends: a }"),
      "p.yaml": text,
    };
    expect(await problemsOf(plan(files))).toEqual([expect.stringContaining(message)]);
  });
});
