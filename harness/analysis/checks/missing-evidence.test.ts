import { describe, expect, test } from "vitest";
import { SOURCES } from "../../record/entries.js";
import { digestOf } from "../digest/digest.js";
import { append, damage, judge, record, without } from "../testing/record.js";
import { LOSS, STREAM } from "../testing/script.js";
import { inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

describe("the baseline", () => {
  test("with errors, makes the losses after it prove nothing", () => {
    const written = record({ requests: [{ atMs: 3000, error: "ECONNREFUSED" }, LOSS] });
    expect(summaryOf(written)).toEqual(
      inconclusive("repeat 1 had errors before anything was disrupted (1 × ECONNREFUSED)"),
    );
  });

  test("owns a request that hung before the disruption and timed out during it", () => {
    const written = record({ requests: [{ atMs: 2500, tookMs: 5000, error: "TIMEOUT" }] });
    expect(summaryOf(written)).toEqual(inconclusive("1 × TIMEOUT"));
  });

  test("needs an answer on every stream", () => {
    const { trial, ...rest } = record({ requests: [LOSS] });
    trial.traffic.streams.push({ via: "proxy", connection: "fresh" });
    expect(summaryOf({ trial, ...rest })).toEqual(
      inconclusive("proxy fresh stream carried too little in repeat 1", "in repeat 2"),
    );
  });
});

describe("a stopped pod", () => {
  test("with no traffic just before does not count", () => {
    const written = record({ pod: { servesUntilMs: 4000 } });
    expect(summaryOf(written)).toEqual(inconclusive("1 pod (app-a-1) had no traffic just before stopping"));
    expect(judge(written).terminations).toBe(3);
  });

  test("is not reached by a warm-up request", () => {
    const written = record({ pod: { servesUntilMs: 0 }, requests: [{ atMs: 1900, workMs: 4000, pod: "a" }] });
    expect(summaryOf(written)).toEqual(inconclusive("had no traffic"));
  });

  test("is not reached by a request that began after its deletion", () => {
    const written = record({
      pod: { servesUntilMs: 0 },
      requests: [{ atMs: 11_000, stream: STREAM.ingress, pod: "a" }],
    });
    expect(summaryOf(written)).toEqual(inconclusive("had no traffic"));
  });

  test.each([
    ["none", [null]],
    ["none for one of its containers", [{ code: 0 }, null]],
    ["one that the kubelet made up", [{ code: 137, reason: "ContainerStatusUnknown" }]],
  ])("needs an exit code, and has %s", (_, exits) => {
    expect(summaryOf(record({ pod: { exits } }))).toEqual(inconclusive("(app-a-1) went with no exit code"));
  });

  test("must be seen to go", () => {
    const written = without(record(), "own", "kubernetes", (entry) => entry.type === "pod" && entry.pod === "b-2");
    expect(summaryOf(written)).toEqual(inconclusive("not every pod of repeat 2 was seen to go"));
  });

  test.each([
    ["a hook", {}, false],
    ["patches, which can add a hook", { settings: { preStop: null }, trial: { patches: [{}] } }, false],
    ["no hook", { settings: { preStop: null } }, true],
  ])("whose events were lost, with %s", (_, script, passes) => {
    const written = without(
      record(script),
      "own",
      "kubernetes",
      (entry) => entry.type === "event" && entry.object === "a-1",
    );
    expect(summaryOf(written)).toEqual(passes ? PASS : inconclusive("a failed hook cannot be ruled out"));
  });
});

describe("a stopped pod's log", () => {
  const incomplete = inconclusive("1 pod (app-a-1) left an incomplete log");

  test.each([
    ["every line", () => true],
    ["its first line", (line: number) => line === 1],
    ["requests that the pod answered", (line: number) => line > 3],
  ])("lacks %s", (_, isLost) => {
    const written = without(
      record(),
      "own",
      "app",
      (entry) => entry.pod === "a-1" && "line" in entry && isLost(entry.line),
    );
    expect(summaryOf(written)).toEqual(incomplete);
  });

  test("stops just short of the signal, which was not ignored", () => {
    const written = without(
      record(),
      "own",
      "app",
      ({ pod, type }) => pod === "a-1" && (type === "signal" || type === "exit"),
    );
    expect(summaryOf(written)).toEqual(incomplete);
  });

  test("was not followed to its end", () => {
    const written = without(record(), "own", "harness", (entry) => entry.type === "log-ended" && entry.pod === "a-1");
    expect(summaryOf(written)).toEqual(incomplete);
  });

  test("may hold plain output", () => {
    expect(summaryOf(append(record(), "own", "app", { type: "output", pod: "a-1", text: "npm error" }))).toEqual(PASS);
  });
});

describe("the record", () => {
  test.each(SOURCES)("skips a sequence number in %s.ndjson", (source) => {
    const withLine = append(record(), "own", "gateway", { type: "attempt", pod: "traefik", id: "check" });
    const written = damage(append(withLine, "own", "client", { type: "settled" }), "own", source, (entries) =>
      entries.map((entry) => ({ ...entry, seq: entry.seq + Number(entry === entries.at(-1)) })),
    );
    expect(summaryOf(written)).toEqual(inconclusive(`lines of ${source}.ndjson are missing`));
  });

  test("has a request with no end", () => {
    expect(summaryOf(record({ requests: [{ atMs: 12_000, tookMs: null }] }))).toEqual(
      inconclusive("some requests of repeat 1 have no end"),
    );
  });

  test("lacks the last totals", () => {
    expect(summaryOf(damage(record(), "own", "probe", (entries) => entries.slice(0, -1)))).toEqual(
      inconclusive("some requests of repeat 2 have no end"),
    );
  });

  test("says that it has a gap", () => {
    const written = append(record(), "own", "harness", { type: "gap", detail: "The watch of pods broke off." });
    expect(summaryOf(written)).toEqual(inconclusive("The watch of pods broke off."));
  });
});

test("a file that is shorter than it was when the trial was done has a gap", () => {
  const { own } = record();
  const lines = { harness: 0, kubernetes: own.kubernetes.length, probe: 0, nginx: 0, app: 0 };
  own.harness.push({ type: "lengths", lines, seq: own.harness.length + 1, repeat: 1, atMs: 0 });
  expect(digestOf(own).holes).toEqual([]);
  own.kubernetes.pop();
  expect(digestOf(own).holes).toEqual([expect.stringContaining("lines of kubernetes.ndjson are missing")]);
});
