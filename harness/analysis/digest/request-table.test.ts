import fc from "fast-check";
import { expect, test } from "vitest";
import { createRequestTable } from "./request-table.js";

const SEEDED = { seed: 1, numRuns: 100 };
const optional = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined });

test("any id finds its own request, and no other", () => {
  const id = fc.string({ unit: fc.constantFrom("0", "1", "9", "99999", ".", "t", "\n") });
  const property = fc.property(fc.uniqueArray(id, { minLength: 1, size: "medium" }), ([absent, ...ids]) => {
    const table = createRequestTable();
    const added = ids.map((text) => table.add(text));
    expect(added.map((request) => request.id)).toEqual(ids);
    expect(ids.every((text, index) => table.find(text) === added[index])).toBe(true);
    expect(table.find(absent)).toBeUndefined();
  });
  fc.assert(property, SEEDED);
});

test("every field gives back what it was set to, across blocks", () => {
  const time = fc.integer({ min: 0, max: 2 ** 45 });
  const fields = fc.record({
    startMs: time,
    endMs: time,
    arrivedMs: optional(time),
    port: optional(fc.integer({ min: 1, max: 65_535 })),
    repeat: fc.nat(100),
    stream: fc.integer({ min: -1, max: 5 }),
    lateMs: fc.nat(),
    workMs: fc.nat(),
    phase: fc.string(),
    error: optional(fc.string()),
    pod: optional(fc.string()),
    target: optional(fc.string()),
    answeredByPod: fc.boolean(),
    connected: optional(fc.boolean()),
  });
  const table = createRequestTable();
  const given = fc.sample(fields, { ...SEEDED, numRuns: 2500 });
  given.forEach((values, index) => Object.assign(table.add(`r${index}`), values, { previous: table.all[index - 2] }));
  const read = table.all.map((request) => Object.fromEntries(Object.keys(given[0]).map((key) => [key, request[key]])));
  expect(read).toEqual(given);
  expect(table.all.every(({ previous }, index) => previous === table.all[index - 2])).toBe(true);
});
