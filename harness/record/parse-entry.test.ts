import fc from "fast-check";
import { expect, test } from "vitest";
import { SOURCES } from "./entries.js";
import { parseEntry } from "./parse-entry.js";

const lineOf = (entry: object): string => JSON.stringify({ seq: 1, repeat: 1, atMs: 5, ...entry });
const POD = { type: "pod", pod: "a", name: "app-1", ready: true, deleting: false, gone: false, containers: [] };

test.each([
  ["a pod with no optional field", "kubernetes", POD],
  ["a field from a later version", "kubernetes", { ...POD, zone: "a" }],
  ["a step from a later version", "harness", { type: "injected", victims: [], step: "upgrade" }],
  ["a request that came with no id", "app", { type: "request", pod: "a", line: 2 }],
  ["a request with a time that JSON turned into null", "probe", { type: "start", id: "a", workMs: null }],
] as const)("%s is read whole", (_, source, entry) => {
  expect(parseEntry(source, lineOf(entry))).toEqual(JSON.parse(lineOf(entry)));
});

test.each([
  ["a missing field", "kubernetes", { ...POD, containers: undefined }],
  ["a field of the wrong type", "probe", { type: "k6-failed", detail: 1 }],
  ["a blocked drain with no budgets", "harness", { type: "settlement", outcome: "blocked", detail: "" }],
  ["an empty explanation", "harness", { type: "overdue", explanation: {} }],
  ["a time that no date can hold", "nginx", { type: "request", atMs: 1e17 }],
  ["no type", "app", { pod: "a" }],
] as const)("a line with %s is damaged", (_, source, entry) => {
  expect(parseEntry(source, lineOf(entry))).toBeUndefined();
});

test.each(["from-the-future", "constructor", "__proto__"])("an entry of the unknown type %s is read", (type) => {
  for (const source of SOURCES) expect(parseEntry(source, lineOf({ type }))).toMatchObject({ type });
});

test("a line that is cut anywhere is damaged", () => {
  const property = fc.property(fc.string(), fc.nat(), (detail, at) => {
    const line = lineOf({ type: "gap", detail });
    expect(parseEntry("harness", line)).toMatchObject({ detail });
    expect(parseEntry("harness", line.slice(0, at % line.length))).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});
