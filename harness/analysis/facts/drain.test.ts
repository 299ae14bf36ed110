import { describe, expect, test } from "vitest";
import { retriesOf } from "../attempts.js";
import { insert, judge, without } from "../testing/record.js";
import { STREAM, trialOf, under, type Script } from "../testing/script.js";
import { running, seeing } from "../testing/servers.js";
import { closedAt, exitedAt, KEPT_ALIVE, unsigned, withStraight, type StraightScript } from "../testing/users.js";
import { fail, inconclusive, PASS, summaryOf } from "../testing/verdicts.js";

// The pods are deleted at 10 s, and their hook sleeps until 13 s.
const PODS = ["a", "b"] as const;

/** Both pods of a rollout do the same. */
function copy(held: StraightScript[], ends: { closed?: number; exited?: number } = {}, script: Script = {}) {
  let written = withStraight(unsigned(script), [
    KEPT_ALIVE,
    ...PODS.flatMap((pod) => held.map((it) => ({ ...it, pod }))),
  ]);
  for (const pod of PODS) {
    if (ends.closed) written = closedAt(written, pod, ends.closed);
    if (ends.exited) written = exitedAt(written, pod, ends.exited);
  }
  return written;
}

const AT_ONCE = { closed: 13_300, exited: 13_250 };
const cut = (kind: StraightScript["kind"], atMs = 12_000, endMs = 13_200) => ({ kind, atMs, endMs, error: "CLOSED" });
const answered = (kind: StraightScript["kind"], atMs: number, endMs: number) => ({ kind, atMs, endMs });
const LOOK_ALIKE = inconclusive("uvicorn, which drains, and nginx on SIGTERM, which does not");

test.each([
  ["shop:1", "nginx", /This is nginx.*STOPSIGNAL SIGQUIT, or end its hook with `kill -QUIT 1/],
  ["shop:1-distroless", "nginx", /This is nginx.*STOPSIGNAL SIGQUIT\. /],
  ["shop:1", "launcher", /^(?!.*This is nginx)/],
])("nginx that cuts a head is told only a fix that can work in %s under %s", (image, first, reason) => {
  const nginx = { ...running("web", first, "nginx"), image };
  expect(judge(seeing(copy([cut("head")], AT_ONCE), [nginx])).inconclusiveReasons).toEqual([
    expect.stringMatching(reason),
  ]);
});

describe("the drain of a copy", () => {
  test("is untested with nothing in flight, which is no pass", () => {
    const result = judge(copy([]));
    expect(result).toMatchObject({ verdict: "inconclusive", untested: ["drain"], proof: null });
    expect(result.inconclusiveReasons).toEqual([expect.stringMatching(/--slow-path.*--allow-untested drain/)]);
  });

  test.each([
    ["a head is answered after the listener has closed", [answered("head", 12_000, 13_800)], { closed: 13_300 }, PASS],
    ["a body is", [answered("body", 12_000, 13_800)], { closed: 13_300 }, PASS],
    [
      "a slow request is, though a head is cut",
      [cut("head"), answered("slow", 12_300, 14_300)],
      { closed: 13_300 },
      PASS,
    ],
    [
      "a head is answered well after the hook, and the next is cut",
      [answered("head", 12_000, 16_000), cut("head", 16_001, 16_300)],
      { closed: 16_400 },
      PASS,
    ],
    ["a head is cut", [cut("head")], AT_ONCE, LOOK_ALIKE],
    [
      "a head gets a 503",
      [{ ...cut("head", 12_000, 13_800), error: "503", wasCompleted: true }],
      { closed: 13_300 },
      LOOK_ALIKE,
    ],
    [
      "a head is answered when the signal is due, but has not come",
      [answered("head", 10_000, 13_400), cut("head", 13_401, 13_900)],
      { closed: 14_000 },
      LOOK_ALIKE,
    ],
    [
      "a quick request happens to span that moment",
      [cut("head"), { atMs: 12_999, endMs: 13_001 }],
      AT_ONCE,
      LOOK_ALIKE,
    ],
    ["a body is cut", [cut("body")], AT_ONCE, fail()],
    ["a slow request is cut", [cut("head"), cut("slow")], AT_ONCE, fail()],
    [
      "a body gets a 500 once it is whole",
      [{ ...cut("body", 12_000, 13_800), error: "500", wasCompleted: true }],
      { closed: 13_300 },
      fail(),
    ],
    ["a body is cut that had only just come", [cut("body", 13_150)], AT_ONCE, inconclusive("did not test the drain")],
    [
      "a server tires of a body, and goes on listening",
      [cut("body", 10_000, 11_000), answered("body", 11_001, 13_800)],
      { closed: 13_300 },
      PASS,
    ],
    [
      "a body is cut that came long after the signal",
      [answered("body", 12_000, 16_000), cut("body", 16_001, 17_000)],
      { closed: 17_100 },
      PASS,
    ],
  ])("where %s", (_, held, ends, summary) => {
    expect(summaryOf(copy(held, ends))).toEqual(summary);
  });

  test("is not retried where it went untested, since luck alone could change that", () => {
    const trials = [copy([cut("head")], AT_ONCE), copy([], {}, { pod: { exits: [null] } })].map(judge);
    expect(trials.map((trial) => retriesOf({ trials: [trial], claims: [] }).length)).toEqual([0, 1]);
  });

  test("a cut body is a lost request with its cause, and a cut head is no request at all", () => {
    const [ofBody, ofHead] = (["body", "head"] as const).map((kind) => judge(copy([cut(kind)], AT_ONCE)));
    expect(ofBody).toMatchObject({ causes: { "cut-in-flight": 2 }, caveats: [], longestOutageMs: 0 });
    expect(ofBody.streams[2]).toMatchObject({ via: "pod", connection: "fresh", sent: 2, errors: { CLOSED: 2 } });
    expect(ofHead.streams[2]).toMatchObject({ sent: 0, errors: {} });
  });

  test("a pass counts the held requests, and does not take them for slow ones", () => {
    const { proof } = judge(copy([answered("head", 12_000, 13_800)], { closed: 13_300 }));
    expect(proof).toMatchObject({ inFlightAtSignal: 2, heldAtSignal: 2, longestRequestMs: 0 });
    expect(proof?.untested).toEqual(["your own ingress or load balancer"]);
  });

  test("is not shown by one pod whose signal came late, where the other cut its request", () => {
    const requests = [KEPT_ALIVE, answered("head", 12_000, 16_000), { ...cut("head"), pod: "b" as const }];
    expect(summaryOf(withStraight(unsigned(), requests))).toEqual(LOOK_ALIKE);
  });

  test("after a hook of unknown length, only the runtime's word or the listener dates the signal", () => {
    const script = { settings: { preStop: { exec: ["/drain.sh"] } } };
    const written = copy([answered("head", 12_000, 16_000)], {}, script);
    expect(summaryOf(written)).toEqual(inconclusive("no request is known to have been answered after the signal"));
    expect(summaryOf(closedAt(written, "a", 15_000))).toEqual(PASS);
  });

  test("is waived by --allow-untested, which the result says, but a loss is not", () => {
    const script = { trial: { allowUntested: ["drain" as const] } };
    expect(judge(copy([cut("head")], AT_ONCE, script))).toMatchObject({
      verdict: "pass",
      untested: ["drain"],
      warnings: [expect.stringContaining("only by --allow-untested drain")],
      proof: { untested: expect.arrayContaining([expect.stringContaining("the drain")]) },
    });
    expect(judge(copy([cut("body")], AT_ONCE, script)).verdict).toBe("fail");
  });

  test("is not asked of `watch`, which holds nothing", () => {
    expect(judge(unsigned(under("command"))).proof?.untested[0]).toContain("the drain");
  });

  test("a request that queued behind ours at a single worker is our doing", () => {
    const held = [{ ...answered("head", 12_000, 16_000), isSerial: true as const }];
    const lostAt = (atMs: number) => ({ requests: [{ atMs, tookMs: 16_200 - atMs, error: "ECONNRESET" }] });
    expect(summaryOf(copy(held, {}, lostAt(12_500)))).toEqual(inconclusive("took up its only worker"));
    // With nothing held, this one would have been refused.
    expect(summaryOf(copy(held, {}, lostAt(13_500)))).toEqual(fail());
  });

  test("requests straight to a pod do not show that the Service's traffic reached it", () => {
    const written = copy([answered("head", 12_000, 16_000)], {}, { pod: { servesUntilMs: 0 } });
    expect(summaryOf(written)).toEqual(inconclusive("had no traffic that is known of"));
  });
});

describe("a kept-alive connection to a copy", () => {
  const drained = (script?: Script) => withStraight(unsigned(script), [answered("head", 12_000, 16_000)]);

  test("must have been open to a stopping pod, unless that is waived", () => {
    expect(summaryOf(drained())).toEqual(inconclusive("--allow-untested keep-alive"));
    expect(summaryOf(drained({ trial: { allowUntested: ["keep-alive"] } }))).toEqual(PASS);
  });

  test("is not asked of a server that closes every connection", () => {
    expect(summaryOf(insert(drained(), "own", "probe", 500, { type: "not-kept-alive", pod: "a-1" }))).toEqual(PASS);
  });

  test("is not asked for where the user wants fresh connections alone", () => {
    const { traffic } = trialOf();
    const streams = traffic.streams.map(({ via }) => ({ via, connection: "fresh" as const }));
    const { proof } = judge(drained({ trial: { traffic: { ...traffic, streams } } }));
    expect(proof?.untested[0]).toContain("kept-alive connections");
  });

  test("that breaks under a request loses it", () => {
    const written = copy([answered("head", 12_000, 16_000), { atMs: 13_100, endMs: 13_101, error: "ECONNRESET" }]);
    expect(judge(written)).toMatchObject({ verdict: "fail", streams: { 3: { errors: { ECONNRESET: 2 } } } });
  });
});

test("a run that held nothing is inconclusive by today's rules, and stays whole", () => {
  const slow = { atMs: 9500, workMs: 8000, stream: STREAM.ingress, pod: "a" as const };
  expect(judge(unsigned())).toMatchObject({
    verdict: "inconclusive",
    untested: ["drain", "keep-alive"],
    recordIsWhole: true,
  });
  expect(judge(unsigned({ requests: [slow] })).untested).toEqual(["keep-alive"]);
  const unseen = without(unsigned({ requests: [slow] }), "own", "kubernetes", ({ type }) => type === "event");
  expect(judge(unseen).verdict).toBe("inconclusive");
});
