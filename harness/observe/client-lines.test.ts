import fc from "fast-check";
import { expect, test } from "vitest";
import { parseEntry } from "../record/parse-entry.js";
import { clientEntryOf } from "./client-lines.js";

const AT = Date.parse("2027-01-02T10:00:00.500Z");
const read = (text: string) => clientEntryOf(`2027-01-02T10:00:00.500123456Z ${text}`, 7);

test.each([
  ['{"ok":true}', { type: "attempt", startMs: AT, error: undefined }],
  ['\uFEFF {"ok":true,"ms":250,"pod":"web-1","id":4,"more":[]}\r', { startMs: AT - 250, podName: "web-1", id: "4" }],
  ['{"ok":false}', { error: "FAILED" }],
  ['{"ok":false,"error":"reset","pod":null}', { error: "reset", podName: undefined }],
  ['{"ok":false,"class":"refused","t":"2027-01-02T11:00:00+01:00"}', { error: "refused", startMs: AT - 500 }],
  ['{"event":"begin","id":"a"}', { type: "begun", id: "a" }],
  [
    `{"event":"started","job":1,"pod":"w","t":${AT - 40}}`,
    { type: "job", job: "1", happenedMs: AT - 40, podName: "w" },
  ],
  ['{"event":"settled"}', { type: "settled" }],
])("reads %s", (text, entry) => expect(read(text)).toMatchObject({ ...entry, atMs: AT }));

test.each([
  ["Connecting with the password hunter2", "is not JSON"],
  ["[true]", "is not a JSON object"],
  ['{"ok":"false"}', 'has a wrong value for "ok"'],
  ['{"level":"info"}', 'has neither "ok" nor "event"'],
  ['{"event":"finished"}', 'has no "job"'],
  ['{"event":"done","job":1}', 'has a wrong value for "event"'],
  ['{"ok":false,"event":"finished","job":1}', 'has "ok" beside "event" or "job"'],
  [`{"ok":true,"t":${AT / 1000}}`, 'has a "t" that is no recent time in milliseconds'],
])("%s is a bad line, whose text is not kept", (text, problem) => {
  expect(read(text)).toEqual({ type: "bad-line", line: 7, problem, atMs: AT });
});

test("an empty line is passed over", () => expect(read("  ")).toBeUndefined());

test("any line gives an entry that the record reads back, and a failure is never a success", () => {
  const keys = fc.constantFrom("ok", "event", "id", "job", "pod", "ms", "t", "error", "class");
  const line = fc.dictionary(
    keys,
    fc.oneof(fc.boolean(), fc.constantFrom("started", ""), fc.jsonValue({ maxDepth: 1 })),
  );
  const property = fc.property(line, (fields) => {
    const entry = read(JSON.stringify(fields));
    expect(parseEntry("client", JSON.stringify(entry))).toBeDefined();
    if (entry.type === "attempt") expect(entry.error === undefined).toBe(fields.ok);
  });
  fc.assert(property, { seed: 36, numRuns: 500 });
});
