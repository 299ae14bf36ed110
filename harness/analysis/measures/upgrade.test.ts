import { describe, expect, test } from "vitest";
import { trialNotes } from "../../report/content/trial-notes.js";
import { insert, judge, without, type Written } from "../testing/record.js";
import { KILLED, STREAM, type RequestScript, type Script } from "../testing/script.js";
import { KEPT_ALIVE, unsigned, withStraight, type StraightScript } from "../testing/users.js";

const ROLLBACK_MS = 9000;

// The old pod `a` has no hook, and so is signalled at 10 s. The new pod `b` sleeps, and is signalled at 13 s.
const TESTED: StraightScript[] = [
  KEPT_ALIVE,
  { ...KEPT_ALIVE, pod: "b" },
  { kind: "head", atMs: 9500, endMs: 12_500 },
  { pod: "b", kind: "head", atMs: 12_000, endMs: 16_000 },
];

/** The upgrade stops `a`, and the rollback `b`. */
function thereAndBack(script: Script = {}, straight = TESTED): Written {
  const written = withStraight(unsigned(script), straight);
  const { trial, own } = written;
  Object.assign(trial, { disruption: "upgrade+rollback", oldSettings: { ...trial.settings, preStop: null } });
  Object.assign(
    own.harness.find(({ type }) => type === "injected"),
    { step: "upgrade", victims: ["a-1"] },
  );
  for (const entry of own.kubernetes.filter((it) => it.type === "pod"))
    Object.assign(entry, entry.pod === "a-1" ? { revision: "one", hook: undefined } : { revision: "two" });
  const settled = insert(written, "own", "harness", ROLLBACK_MS - 1, { type: "settlement", outcome: "settled" });
  return insert(settled, "own", "harness", ROLLBACK_MS, { type: "injected", step: "rollback", victims: ["b-1"] });
}

function thereOnly(script: Script = {}): Written {
  const written = thereAndBack(script);
  written.trial.disruption = "upgrade";
  return without(written, "own", "harness", (it) => it.type === "injected" && it.step === "rollback");
}

const answer = (pod: "a" | "b", atMs: number): RequestScript => ({ stream: STREAM.ingress, pod, atMs, error: "503" });
const notesOf = (result) => trialNotes(result).join("\n");

test("an upgrade and a rollback that lose nothing pass", () => {
  const result = judge(thereAndBack());
  expect(result).toMatchObject({ verdict: "pass", terminations: 2, config: { preStop: { exec: ["sleep", "3"] } } });
  expect(result.upgrade).toEqual({
    oldConfig: { ...result.config, preStop: null },
    lostByVersion: { old: 0, new: 0, unknown: 0 },
    lostByStep: { upgrade: 0, rollback: 0 },
  });
  expect(notesOf(result)).not.toContain("version");
});

test.each([
  ["old", TESTED.filter(({ kind, pod }) => !kind || pod === "b")],
  ["new", TESTED.map((it) => (it.kind && it.pod === "b" ? { ...it, atMs: 9500, endMs: 12_500 } : it))],
])("the other version's drain does not stand in for the %s one's, whose own hook counts", (version, straight) => {
  expect(judge(thereAndBack({}, straight))).toMatchObject({
    verdict: "inconclusive",
    inconclusiveReasons: [expect.stringMatching(`did not test the drain.*\\(${version} version\\)`)],
  });
});

describe("old pods that lose requests as they stop", () => {
  const broken = { requests: [answer("a", 10_300)] };

  test("fail the upgrade, and a clean rollback shows that the fix is only in the new version", () => {
    const result = judge(thereAndBack(broken));
    expect(result).toMatchObject({
      verdict: "fail",
      findings: [{ id: "error-while-stopping", step: "upgrade" }],
      upgrade: { lostByVersion: { old: 1, new: 0 }, lostByStep: { upgrade: 1, rollback: 0 }, newVersion: "fixed" },
    });
    expect(notesOf(result)).toContain(
      "Lost by the old version: 1, by the new: 0. The upgrade lost 1, and the rollback 0.\nThe fix is only in the new version",
    );
    expect(notesOf(result)).toContain("error-while-stopping in the upgrade: ");
  });

  test("say nothing of the new version without a rollback, or if that left the drain untested", () => {
    const result = judge(thereOnly(broken));
    expect(result.upgrade).toMatchObject({ newVersion: "untested" });
    expect(result.upgrade.lostByStep).toEqual({ upgrade: 1 });
    expect(notesOf(result)).toMatch(/This deploy will still lose requests.*--disruption upgrade\+rollback/);
    expect(judge(thereAndBack(broken, TESTED.slice(0, 3))).upgrade.newVersion).toBe("untested");
  });

  test("are not said to be fixed if the new ones lose requests too", () => {
    expect(judge(thereAndBack({ requests: [...broken.requests, answer("b", 14_000)] }))).toMatchObject({
      findings: [{ step: "upgrade" }, { step: "rollback" }],
      upgrade: { lostByVersion: { old: 1, new: 1 }, lostByStep: { upgrade: 1, rollback: 1 }, newVersion: "not-fixed" },
    });
  });
});

test.each<[string, RequestScript, string]>([
  ["an old pod's error while a hook runs", answer("a", 6000), "old"],
  ["a new pod's error", answer("b", 7000), "new"],
  ["an error from a pod that is not known", { atMs: 10_300, error: "500" }, "unknown"],
])("%s is put down to that version, and is no fault of a stop", (_, request, version) => {
  const { upgrade } = judge(thereAndBack({ requests: [request] }));
  expect(upgrade.lostByVersion).toEqual({ old: 0, new: 0, unknown: 0, [version]: 1 });
  expect(upgrade.newVersion).toBeUndefined();
});

test("a finding with no loss names its step too", () => {
  expect(judge(thereAndBack({ pod: KILLED })).findings).toContainEqual(
    expect.objectContaining({ id: "sigkill", step: "upgrade" }),
  );
});
