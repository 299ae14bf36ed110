import fc from "fast-check";
import { expect, test } from "vitest";
import { SOURCES } from "../record/entries.js";
import { damage, judge, record, until, without } from "./testing/record.js";
import { AT, KILLED, LOSS, STREAM, type RepeatScript, type Script } from "./testing/script.js";

const QUICK = { seed: 1, numRuns: 150 };

const request = fc.record({
  atMs: fc.nat(AT.end - 1000),
  stream: fc.constantFrom(...Object.values(STREAM)),
  tookMs: fc.option(fc.nat(3000), { freq: 20 }),
  lateMs: fc.constantFrom(0, 0, 0, 0, 900),
  error: fc.constantFrom(undefined, "502", "500", "429", "CLOSED", "EMFILE"),
});
const anyRepeat = { requests: fc.array(request), control: fc.array(request, { maxLength: 1 }) };
const anyRecord = fc
  .tuple(fc.record({ ...anyRepeat, second: fc.record(anyRepeat) }), fc.constantFrom(1, 2, 3), fc.nat(AT.end))
  .map(([script, repeat, atMs]) => until(record(script), repeat, atMs));

// Each fails on a single piece of evidence, in the first repeat or in the last.
const FAILURES: RepeatScript[] = [
  { requests: [LOSS] },
  { requests: [{ atMs: AT.end - 100, error: "CLOSED" }] },
  { requests: [{ ...LOSS, stream: STREAM.ingress, error: "500", pod: "new" }] },
  { pod: KILLED },
  { pod: { hookFailedAfterMs: 300 } },
  { pod: null, settlement: { outcome: "stalled", detail: "" } },
];
const failing = fc.constantFrom<Script>(...FAILURES, ...FAILURES.map((second) => ({ second }))).map(record);

const sum = (counts: number[]): number => counts.reduce((total, count) => total + count, 0);

test("sent is ok plus the errors, and the causes add up to the errors", () => {
  const property = fc.property(anyRecord, (written) => {
    const { streams, causes } = judge(written);
    for (const { sent, ok, errors } of streams) expect(sent).toBe(ok + sum(Object.values(errors)));
    expect(sum(Object.values(causes))).toBe(sum(streams.map(({ sent, ok }) => sent - ok)));
  });
  fc.assert(property, QUICK);
});

test("a trial that counted an error never passes, and an inconclusive one says why", () => {
  const property = fc.property(anyRecord, (written) => {
    const { verdict, causes, inconclusiveReasons } = judge(written);
    if (verdict === "pass") expect(causes).toEqual({});
    expect(inconclusiveReasons.length > 0).toBe(verdict === "inconclusive");
  });
  fc.assert(property, QUICK);
});

test("no probe entry can go missing so that a failure passes, even with no gap in the numbers", () => {
  const property = fc.property(failing, (written) => {
    expect(judge(written).verdict).toBe("fail");
    for (const lost of written.own.probe) {
      expect(judge(without(written, "own", "probe", (entry) => entry === lost)).verdict).not.toBe("pass");
    }
  });
  fc.assert(property, { ...QUICK, numRuns: 12 });
});

test("no file can be cut short so that a failure passes", () => {
  const folder = fc.constantFrom("own", "own", "own", "control", "round");
  const property = fc.property(
    failing,
    folder,
    fc.constantFrom(...SOURCES),
    fc.nat(),
    (written, name, source, place) => {
      const cut = damage(written, name, source, (entries) => entries.slice(0, place % entries.length));
      expect(judge(cut).verdict).not.toBe("pass");
    },
  );
  fc.assert(property, { ...QUICK, numRuns: 500 });
});
