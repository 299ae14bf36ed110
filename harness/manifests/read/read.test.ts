import { symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { Problems } from "../../input/problems.js";
import { Budget, YAML_LIMITS } from "../../input/yaml/budget.js";
import { parseYaml } from "../../input/yaml/documents.js";
import { asKubectl } from "../../input/yaml/scalars.js";
import { within } from "../../model/place.js";
import { folderWith } from "../../scenario/testing/scenario-folder.js";
import { inventoryOf } from "./inventory.js";
import { readManifests } from "./read.js";

const object = (name: string, fields = {}) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, ...fields });
const [A, B] = [stringify(object("a")), stringify(object("b"))];
const json = (name: string, indent?: number) => JSON.stringify(object(name), null, indent);

async function readAll(sources: string[]) {
  const problems = new Problems();
  const manifests = await readManifests(sources, problems);
  problems.throwIfAny();
  return manifests;
}
const read = (text: string) => readAll([join(folderWith({ "a.yaml": text }), "a.yaml")]);

/** Each object's name, and the line that has it. */
const namesIn = async (text: string) =>
  (await read(text)).map(
    ({ value, place }) => `${value.metadata.name}:${within(place, "metadata", "name").lines.line}`,
  );

const RELEASE = "NAME: r\nLAST DEPLOYED: Tue Mar  4 10:00:00 2025\nSTATUS: pending-install\n";
const NOTES = `NOTES:\n1. Run this:\n  a: b: c\n---\n${stringify(object("example"))}`;

test.each<[string, string, string[]]>([
  ["JSON objects one after another", `${json("a", 2)}\n${json("b", 2)}\n`, ["a:5", "b:12"]],
  ["JSON objects with nothing between", `${json("a")}${json("b")}[${json("c")}]`, ["a:1", "b:1", "c:1"]],
  ["two files from Windows, joined", `\ufeff${A}---\n\ufeff${B}`.replaceAll("\n", "\r\n"), ["a:4", "b:9"]],
  ["Helm's lines from a registry", `Pulled: r.test/c:1\nDigest: sha256:0\n---\n${A}`, ["a:7"]],
  [
    "Helm's warnings",
    `WARNING: a. Location: b\nwalk.go:74: found: a\n---\n${A}WARNING: a: b\n---\n${B}`,
    ["a:7", "b:13"],
  ],
  ["a dry run of Helm", `${RELEASE}HOOKS:\n---\n${A}MANIFEST:\n---\n${B}\n${NOTES}`, ["a:9", "b:15"]],
  ["one with --debug", `${RELEASE}COMPUTED VALUES:\nkind: a\n\nHOOKS:\nMANIFEST:\n---\n${A}`, ["a:13"]],
  [
    "two dry runs",
    `${RELEASE}HOOKS:\nMANIFEST:\n---\n${A}NOTES:\nhi\n${RELEASE}HOOKS:\nMANIFEST:\n---\n${B}`,
    ["a:10", "b:22"],
  ],
  [
    "a List",
    stringify({ apiVersion: "v1", items: [..."abc"].map((it) => object(it)), kind: "List" }),
    ["a:6", "b:10", "c:14"],
  ],
  [
    "a List with anchors",
    `kind: List\nitems:\n- ${json("a")}\n- &b ${json("b")}\n- { <<: *b, metadata: { name: c } }\n- *b\n`,
    ["a:3", "b:4", "c:5", "b:4"],
  ],
])("reads %s, and keeps the lines", async (_, text, names) => {
  expect(await namesIn(text)).toEqual(names);
});

test.each([
  [`${A}${B}`, "a.yaml:6  kind: is given twice; the first is on line 2; put a line of --- between two objects"],
  [`// a note\n${json("a", 2)}`, "a.yaml:1  not valid YAML: it has a comment with slashes"],
  [`${A}Error: template: c/templates/a.yaml:3: nil pointer\n`, "a.yaml:5  this line says that the command which wrote"],
  [`${json("a")}\n${json("b").slice(0, -1)}`, "a.yaml:2  not valid YAML"],
  [`kind: List\nitems:\n- ${json("a")}\n- a: b: c\n- ${json("b")}\n- ${json("c")}\n`, "a.yaml:4  not valid YAML"],
])("names the cause in %j", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});

test("in a folder, neither a mistyped apiVersion nor a linked folder is passed over", async () => {
  const mistyped = folderWith({ "a.yaml": A.replace("apiVersion", "apiversion").replace("kind", "Kind") });
  await expect(readAll([mistyped])).rejects.toThrow('is "Kind" meant for it?');
  const [folder, linked] = [folderWith({ "a.yaml": A }), folderWith({ "b.yaml": B })];
  symlinkSync(linked, join(folder, "linked"));
  symlinkSync(folder, join(linked, "back"));
  expect(await readAll([folder])).toHaveLength(2);
});

test("a List that is read an item at a time has the values that the library gives", () => {
  const FEW = { maxLength: 3 };
  const word = fc.constantFrom("a", "items", "~", "a: b", "{", "- a", "two\nlines\n", "", "&a");
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      word,
      fc.constantFrom(1, null),
      fc.array(tie("value"), FEW),
      fc.dictionary(word, tie("value"), { maxKeys: 3 }),
    ),
  }));
  const styles = [
    (it) => stringify(it, { aliasDuplicateObjects: false }),
    (it) => stringify(it, { indentSeq: false }).replaceAll("\n- ", "\n# a comment\n\n- "),
    (it) => stringify(it, { collectionStyle: "flow" }),
    (it) => JSON.stringify(it),
    (it) => JSON.stringify(it, null, 2),
  ];
  const property = fc.property(fc.array(value), fc.boolean(), fc.constantFrom(...styles), (items, isBare, write) => {
    const text = write(isBare ? items : { before: [{}], items, after: [{}] });
    const { documents } = parseYaml("a", text, () => asKubectl, new Problems());
    expect(documents.map((it) => it.value)).toEqual([parse(text)]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

describe("limits", { timeout: 120_000 }, () => {
  const { object: ofObject, input } = YAML_LIMITS;
  const text = "a".repeat(2 ** 20);

  test("a List may be larger than one object", async () => {
    const items = [..."abcde"].map((name) => object(name, { data: { text } }));
    expect(await read(JSON.stringify({ kind: "List", items }))).toHaveLength(5);
  });

  test.each([
    [`${ofObject.tokens} YAML tokens`, `${A}#\n${"\n".repeat(ofObject.tokens)}`],
    ["4 MiB of text", `${A}data: "${text.repeat(4)}"`],
    [`${input.lines} lines`, `${A}data: |\n a${"\n".repeat(input.lines)}`],
    [`${input.characters} characters`, `${A}data: [&a ${text}${", *a".repeat(64)}]`],
    [`${input.values} values`, `${A}a: &a [${"1,".repeat(1100)}]\nb: [${"*a,".repeat(1000)}]`],
    ["128 levels", "[".repeat(100_000)],
    ["after 100 mistakes", "\ta: b\n---\n".repeat(200)],
    ["after 100 mistakes", `[${"1,".repeat(200)}]`],
  ])("refuses what is past %s", async (limit, content) => {
    await expect(read(content)).rejects.toThrow(limit);
  });

  test.each(Object.entries(input))("the limit on %s is for all files together", (unit, most) => {
    const [budget, problems] = [new Budget(), new Problems()];
    budget.spend(unit, most - 1, () => undefined);
    const reads = (file: string) => parseYaml(file, "a", () => asKubectl, problems, undefined, budget).complete;
    expect([reads("first"), reads("second")]).toEqual([true, false]);
    expect(() => problems.throwIfAny()).toThrow(`second:1  the input has more than the limit of ${most} `);
  });

  test("no more objects are compared with each other than is quick", async () => {
    const [[manifest], problems] = [await read(A), new Problems()];
    inventoryOf(Array(10_001).fill(manifest), problems);
    expect(() => problems.throwIfAny()).toThrow("more than the limit of 10000 objects");
  });
});
