import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import type { TrialResult } from "../model/result.js";
import { trialAfter } from "./attempts.js";
import { SECOND_ATTEMPT } from "./checks/second-attempt.js";
import { CHECKERS } from "./checks/table.js";
import { append, damage, judge, record, until, without, type Written } from "./testing/record.js";
import { AT, KILLED, LOSS, STREAM, type RepeatScript, type Script } from "./testing/script.js";
import { unsigned, users } from "./testing/users.js";

const IDS = CHECKERS.flatMap((row) => ("eachRepeat" in row ? row.eachRepeat : [row])).map(([id]) => id);

const notPassed = ({ checks }: Pick<TrialResult, "checks">) =>
  Object.fromEntries(checks.filter(({ answer }) => answer !== "pass").map(({ id, answer }) => [id, answer]));

const withEntry = (source: "harness" | "probe", entry: object) => append(record(), "own", source, entry);

test("docs/method.md lists every id once, in the table's order", () => {
  const section = /### Checks\n(.*?)\n### /s.exec(readFileSync(packageFile("docs/method.md"), "utf8"))?.[1] ?? "";
  const listed = [...section.matchAll(/^\| `([a-z\d-]+)`/gm)].map(([, id]) => id);
  expect(listed).toEqual([...new Set([...IDS, SECOND_ATTEMPT])]);
  expect(listed).toHaveLength(IDS.length + 1);
});

test("a clean trial of a copy passes every checker of the table that applies to plain HTTP with no gateway", () => {
  const applying = IDS.filter((id) => !["gateway-log", "client", "stream-open"].includes(id));
  expect(judge(users()).checks).toEqual(applying.map((id) => ({ id, answer: "pass", reasons: [] })));
});

test.each<[string, string, Written]>([
  ["lost-requests", "fail", record({ requests: [LOSS] })],
  ["blocking-findings", "fail", record({ pod: KILLED })],
  ["workload-ready", "unknown", withEntry("harness", { type: "not-ready", detail: "It crashed." })],
  ["uninterrupted", "unknown", withEntry("harness", { type: "gap", detail: "The probe died." })],
  ["k6", "unknown", withEntry("probe", { type: "replayable", method: "GET" })],
  [
    "record-files",
    "unknown",
    damage(record(), "own", "harness", (entries) => entries.map((it) => ({ ...it, seq: 0 }))),
  ],
  ["clean-baseline", "unknown", record({ requests: [{ ...LOSS, atMs: 3000 }] })],
  ["repeat-recorded", "unknown", record({ requests: [{ atMs: 12_000, tookMs: null }] })],
  ["pods-replaced", "unknown", record({ pod: null })],
  ["pod-traffic", "unknown", record({ pod: { servesUntilMs: 0 } })],
  ["pod-exits", "unknown", record({ pod: { exits: [null] } })],
  ["prestop-hook", "unknown", without(record(), "own", "kubernetes", ({ type }) => type === "event")],
  ["all-repeats", "unknown", until(record(), 2, AT.deletion)],
  ["overload", "unknown", record({ control: [{ atMs: 11_000, tookMs: 3000 }] })],
  ["rate-limit", "unknown", record({ requests: [{ ...LOSS, error: "429" }] })],
  ["shutdown-tested", "unknown", unsigned()],
])("%s answers %s, and the other checkers pass", (id, answer, written) => {
  expect(notPassed(judge(written))).toEqual({ [id]: answer });
});

test("a trial that never started is unknown to all-repeats", () => {
  expect(notPassed(judge(until(record(), 0, 0)))).toEqual({ "all-repeats": "unknown" });
});

test("the reasons about one repeat stay together, whichever checkers gave them", () => {
  const pod = { servesUntilMs: 0, exits: [null] };
  const { inconclusiveReasons } = judge(record({ pod, second: { pod } }));
  const kinds = inconclusiveReasons.map((reason) => /no traffic|no exit code/.exec(reason)?.[0]);
  expect(kinds).toEqual(["no traffic", "no exit code", "no traffic", "no exit code"]);
});

const anyRepeat = fc.constantFrom<RepeatScript>(
  {},
  { requests: [LOSS] },
  { requests: [{ ...LOSS, atMs: 3000 }] },
  { requests: [{ ...LOSS, stream: STREAM.ingress, error: "429" }] },
  { requests: [LOSS], control: [{ atMs: 11_000, tookMs: 3000 }] },
  { pod: KILLED },
  { pod: { servesUntilMs: 0, exits: [null] } },
  { pod: null, settlement: { outcome: "stalled", detail: "" } },
);
const anyScript = fc.oneof(
  fc.constant<Script>({}),
  fc.tuple(anyRepeat, anyRepeat).map(([first, second]) => ({ ...first, second })),
);
// Repeat 0 leaves an empty record, which is what a trial that never got a round has. Repeat 3 leaves all of it.
const anyAttempt = fc
  .tuple(fc.constantFrom(record, users, unsigned), anyScript, fc.constantFrom(0, 1, 2, 3, 3, 3), fc.nat(AT.end))
  .map(([write, script, repeat, atMs]) => ({ ...judge(until(write(script), repeat, atMs)), round: 1, command: "" }));
const anySuspicion = fc.constantFrom(
  undefined,
  ...[1, 6].map((repeatsToClear) => ({ lost: 1, badStops: 0, repeatsToClear })),
);

test("the verdict follows from the checks, and every sentence belongs to one, in a second attempt too", () => {
  const seen = new Set<string>();
  const property = fc.property(anyAttempt, anyAttempt, anySuspicion, (first, second, suspicion) => {
    for (const trial of [first, trialAfter({ ...first, suspicion }, second)]) {
      const answers = trial.checks.map(({ answer }) => answer);
      const unlessFailed = answers.includes("unknown") ? "inconclusive" : "pass";
      expect(trial.verdict).toBe(answers.includes("fail") ? "fail" : unlessFailed);
      const doubts = trial.checks.flatMap(({ answer, reasons }) => (answer === "unknown" ? reasons : []));
      expect([...trial.inconclusiveReasons, ...trial.caveats].sort()).toEqual(doubts.sort());
      for (const { id, answer, reasons } of trial.checks) {
        expect(reasons.length === 0).toBe(answer === "pass");
        seen.add(`${id} ${answer}`);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
  expect([...seen]).toEqual(expect.arrayContaining(["second-attempt pass", "second-attempt unknown"]));
});
